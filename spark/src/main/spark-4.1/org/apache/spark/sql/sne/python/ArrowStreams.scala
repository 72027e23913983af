package org.apache.spark.sql.sne.python

import java.io.{ByteArrayOutputStream, DataOutputStream, OutputStream}
import java.nio.{ByteBuffer, ByteOrder}
import java.nio.channels.Channels
import java.util.ArrayList

import org.apache.arrow.memory.{ArrowBuf, ReferenceManager}
import org.apache.arrow.memory.util.MemoryUtil
import org.apache.arrow.vector.ipc.{ArrowStreamWriter, WriteChannel}
import org.apache.arrow.vector.ipc.message._
import org.apache.arrow.vector.types.pojo.Schema

import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.sne.proto.ArrowOutput.Piece
import org.apache.spark.unsafe.array.ByteArrayMethods.roundNumberOfBytesToNearestWord

/**
 * Writes the engine's batches (format/arrow/layout.h) as the Arrow streams that a worker reads: one
 * in all or, for groups, one after each 1 and then a 0.
 */
private[python] final class ArrowStreams(schema: Schema, isGrouped: Boolean, sendsStruct: Boolean) {

  private val schemaMessage = new ByteArrayOutputStream
  MessageSerializer.serialize(channel(schemaMessage), schema)

  private var isOpen = false

  /** Takes None after the last batch. */
  def write(batch: Option[NativeTask], out: DataOutputStream): Unit = {
    if (!isGrouped && !isOpen) open(out)
    if (batch.forall(isGrouped && _.partition == Piece.FIRST_BATCH_OF_GROUP_VALUE)) {
      if (isOpen) ArrowStreamWriter.writeEndOfStream(channel(out), IpcOption.DEFAULT)
      if (isGrouped) out.writeInt(batch.size)
      if (batch.nonEmpty) open(out)
    }
    batch.foreach(_.withBuffer(piece => MessageSerializer.serialize(channel(out), view(piece))))
  }

  private def open(out: OutputStream): Unit = {
    schemaMessage.writeTo(out)
    isOpen = true
  }

  /** Its buffers are the piece's own memory. */
  private def view(piece: ByteBuffer): ArrowRecordBatch = {
    val address = MemoryUtil.getByteBufferAddress(piece)
    val nodes = new ArrayList[ArrowFieldNode]
    val buffers = new ArrayList[ArrowBuf]
    def takeBuffer(size: Long): Unit = {
      val start = address + piece.position()
      buffers.add(new ArrowBuf(ReferenceManager.NO_OP, null, size, start).writerIndex(size))
      piece.position(piece.position() + roundNumberOfBytesToNearestWord(size.toInt))
    }
    val rowCount = piece.order(ByteOrder.LITTLE_ENDIAN).getLong()
    if (sendsStruct) {
      nodes.add(new ArrowFieldNode(rowCount, 0))
      takeBuffer(0)
    }
    while (piece.hasRemaining) {
      val (length, nullCount, bufferCount) = (piece.getInt(), piece.getInt(), piece.getInt())
      piece.getInt() // the width of offsets, which the schema has too
      nodes.add(new ArrowFieldNode(length.toLong, nullCount.toLong))
      for (_ <- 0 until bufferCount) takeBuffer(piece.getLong())
    }
    new ArrowRecordBatch(rowCount.toInt, nodes, buffers)
  }

  private def channel(out: OutputStream) = new WriteChannel(Channels.newChannel(out))
}
