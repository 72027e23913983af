package org.apache.spark.sql.sne.native

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.unsafe.Platform

/** Walks the first `size` bytes of the engine's row format: each UnsafeRow after its int64 size. */
final class RowCursor(bytes: Array[Byte], size: Int) {
  private var offset: Long = Platform.BYTE_ARRAY_OFFSET
  private val end = offset + size

  def hasNext: Boolean = offset < end

  /** Points `row` at the next row. */
  def next(row: UnsafeRow): UnsafeRow = {
    val rowSize = Platform.getLong(bytes, offset).toInt
    row.pointTo(bytes, offset + RowCursor.PrefixSize, rowSize)
    offset += RowCursor.PrefixSize + rowSize
    row
  }
}

object RowCursor {
  private final val PrefixSize = 8

  /** One row in the engine's format. */
  def framed(row: UnsafeRow): Array[Byte] = {
    val bytes = new Array[Byte](framedSize(row))
    frame(row, bytes, Platform.BYTE_ARRAY_OFFSET)
    bytes
  }

  private[native] def framedSize(row: UnsafeRow): Int = PrefixSize + row.getSizeInBytes

  private[native] def frame(row: UnsafeRow, base: AnyRef, offset: Long): Unit = {
    Platform.putLong(base, offset, row.getSizeInBytes)
    row.writeToMemory(base, offset + PrefixSize)
  }
}
