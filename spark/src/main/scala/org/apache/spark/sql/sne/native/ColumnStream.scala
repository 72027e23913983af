package org.apache.spark.sql.sne.native

import java.util.Arrays

import org.apache.spark.sql.sne.translate.Types
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnarBatch, ColumnVector}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET
import org.apache.spark.unsafe.types.UTF8String

/** Spark's batches, cut into the pieces that the engine's format/host_columns.h describes. */
private[sne] final class ColumnStream(batches: Iterator[ColumnarBatch], types: Array[DataType])
    extends HostStream {
  import ColumnStream._

  private var batch = new ColumnarBatch(Array.empty[ColumnVector], 0)

  /** The batch's rows that the latest piece has. */
  private var first = 0
  private var count = 0
  private var maxCount = MaxRows

  private var piece = Array.emptyByteArray
  private var size = 0
  private var sent = 0

  override def read(address: Long, capacity: Long): Long = {
    var filled = 0L
    while (filled < capacity && (sent < size || nextPiece())) {
      val length = Math.min(capacity - filled, (size - sent).toLong).toInt
      Platform.copyMemory(piece, BYTE_ARRAY_OFFSET.toLong + sent, null, address + filled, length)
      sent += length
      filled += length
    }
    filled
  }

  private def nextPiece(): Boolean = {
    first += count
    count = 0
    while (first == batch.numRows && batches.hasNext) {
      batch = batches.next()
      first = 0
    }
    first < batch.numRows && {
      while (!writePiece()) maxCount = count / 2
      if (size < MaxSize / 4) maxCount = Math.min(2 * maxCount, MaxRows)
      sent = 0
      true
    }
  }

  /** Gives false if so many rows are too large. */
  private def writePiece(): Boolean = {
    count = Math.min(batch.numRows - first, maxCount)
    size = 0
    val frame = reserve(FrameSize)
    types.indices.foreach(i => if (fits) writeColumn(batch.column(i), types(i)))
    Platform.putInt(piece, frame, size - FrameSize)
    Platform.putInt(piece, frame + 4, count)
    fits
  }

  private def fits: Boolean = size <= MaxSize || count == 1

  /** Adds zeros to the piece, and gives their offset as `Platform` takes it. */
  private def reserve(length: Int): Long = {
    val start = size
    extend(length)
    Arrays.fill(piece, start, size, 0: Byte)
    BYTE_ARRAY_OFFSET.toLong + start
  }

  private def extend(length: Int): Unit = {
    size = Math.addExact(size, length)
    if (size > piece.length) piece = Arrays.copyOf(piece, Math.max(size, 2 * piece.length))
  }

  private def writeColumn(column: ColumnVector, dataType: DataType): Unit = {
    val nulls = reserve(count)
    val width = widthOf(dataType)
    val values = reserve(count * width)
    val writer = writerOf(column, dataType)
    var i = 0
    while (i < count && fits) {
      if (column.isNullAt(first + i)) Platform.putByte(piece, nulls + i, 1)
      else writer.write(first + i, values + i * width)
      i += 1
    }
  }

  private def writerOf(column: ColumnVector, dataType: DataType): Writer = dataType match {
    case BooleanType => (row, at) => Platform.putBoolean(piece, at, column.getBoolean(row))
    case ByteType => (row, at) => Platform.putByte(piece, at, column.getByte(row))
    case ShortType => (row, at) => Platform.putShort(piece, at, column.getShort(row))
    case FloatType => (row, at) => Platform.putFloat(piece, at, column.getFloat(row))
    case DoubleType => (row, at) => Platform.putDouble(piece, at, column.getDouble(row))
    case BinaryType => (row, at) => writeString(UTF8String.fromBytes(column.getBinary(row)), at)
    case _: StringType => (row, at) => writeString(column.getUTF8String(row), at)
    case decimal: DecimalType => decimalWriter(column, decimal)
    case _ if widthOf(dataType) == 4 => (row, at) => Platform.putInt(piece, at, column.getInt(row))
    case _ => (row, at) => Platform.putLong(piece, at, column.getLong(row))
  }

  private def writeString(value: UTF8String, lengthAt: Long): Unit = {
    val start = size
    extend(value.numBytes)
    value.writeToMemory(piece, BYTE_ARRAY_OFFSET.toLong + start)
    Platform.putInt(piece, lengthAt, value.numBytes)
  }

  private def decimalWriter(column: ColumnVector, dataType: DecimalType): Writer = (row, at) => {
    val value = column.getDecimal(row, dataType.precision, dataType.scale)
    value.changePrecision(dataType.precision, dataType.scale)
    if (Types.isNarrow(dataType)) {
      Platform.putLong(piece, at, value.toUnscaledLong)
    } else {
      val unscaled = value.toJavaBigDecimal.unscaledValue
      Platform.putLong(piece, at, unscaled.longValue)
      Platform.putLong(piece, at + 8, unscaled.shiftRight(64).longValue)
    }
  }
}

private[sne] object ColumnStream {
  private val FrameSize = 8
  private val MaxRows = 2048
  private val MaxSize = 4 << 20

  private trait Writer {
    def write(row: Int, offset: Long): Unit
  }

  def carries(dataType: DataType): Boolean = Types.isScalarKey(dataType) && dataType != NullType

  /** A string's is that of its length. */
  private def widthOf(dataType: DataType): Int = dataType match {
    case _: StringType | BinaryType => 4
    case _ => dataType.defaultSize
  }
}
