package org.apache.spark.sql.sne.native

import java.io.InputStream

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.types.DataType
import org.apache.spark.unsafe.Platform

/** Bytes that the engine reads, straight into its own memory. */
trait HostStream {

  /** Writes up to `capacity` bytes at `address` and gives their count: fewer only at the end. */
  def read(address: Long, capacity: Long): Long

  def close(): Unit = ()
}

object HostStream {
  private val transferBuffer = ThreadLocal.withInitial(() => new Array[Byte](64 << 10))

  /** Closing it closes `in`. */
  def apply(in: InputStream): HostStream = new HostStream {
    override def read(address: Long, capacity: Long): Long = {
      val buffer = transferBuffer.get()
      var filled = 0L
      var count = 0
      while (filled < capacity && count >= 0) {
        count = in.read(buffer, 0, Math.min(buffer.length.toLong, capacity - filled).toInt)
        if (count > 0) {
          Platform.copyMemory(buffer, Platform.BYTE_ARRAY_OFFSET, null, address + filled, count)
          filled += count
        }
      }
      filled
    }

    override def close(): Unit = in.close()
  }

  def ofBytes(bytes: Array[Byte]): HostStream =
    ofMemory(bytes, Platform.BYTE_ARRAY_OFFSET.toLong, bytes.length.toLong)

  /** With a null `base`, `offset` is an address. */
  def ofMemory(base: AnyRef, offset: Long, size: Long): HostStream = new HostStream {
    private var position = 0L

    override def read(address: Long, capacity: Long): Long = {
      val count = Math.min(capacity, size - position)
      Platform.copyMemory(base, offset + position, null, address, count)
      position += count
      count
    }
  }

  /** The bytes of each part in turn. It closes none of them. */
  def concat(parts: Iterator[HostStream]): HostStream = new HostStream {
    private var part = ofBytes(Array.emptyByteArray)

    override def read(address: Long, capacity: Long): Long = {
      var filled = part.read(address, capacity)
      while (filled < capacity && parts.hasNext) {
        part = parts.next()
        filled += part.read(address + filled, capacity - filled)
      }
      filled
    }
  }

  /** Rows of `types` in the engine's format. They need not be UnsafeRows, and may be reused. */
  def ofRows(rows: Iterator[InternalRow], types: Array[DataType]): HostStream =
    new RowStream(rows, types)
}

/** Writes each row after its size. A read may end anywhere, even inside a size. */
private final class RowStream(rows: Iterator[InternalRow], types: Array[DataType])
    extends HostStream {
  private lazy val toUnsafe = UnsafeProjection.create(types)

  /** What the last read had no room for. */
  private var rest = HostStream.ofBytes(Array.emptyByteArray)

  override def read(address: Long, capacity: Long): Long = {
    var filled = rest.read(address, capacity)
    while (filled < capacity && rows.hasNext) {
      val row = rows.next() match {
        case unsafe: UnsafeRow => unsafe
        case other => toUnsafe(other)
      }
      val size = RowCursor.framedSize(row)
      if (size <= capacity - filled) {
        RowCursor.frame(row, null, address + filled)
        filled += size
      } else {
        rest = HostStream.ofBytes(RowCursor.framed(row))
        filled += rest.read(address + filled, capacity - filled)
      }
    }
    filled
  }
}
