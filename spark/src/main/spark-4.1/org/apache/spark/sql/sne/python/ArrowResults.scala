package org.apache.spark.sql.sne.python

import java.nio.{ByteBuffer, ByteOrder}

import scala.jdk.CollectionConverters._

import org.apache.arrow.memory.ArrowBuf
import org.apache.arrow.vector.{BaseLargeVariableWidthVector, DecimalVector, FieldVector}
import org.apache.arrow.vector.types.pojo.Field

import org.apache.spark.SparkException
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.execution.arrow.ArrowWriter
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.util.ArrowUtils
import org.apache.spark.sql.vectorized.{ArrowColumnVector, ColumnarBatch}
import org.apache.spark.unsafe.array.ByteArrayMethods.roundNumberOfBytesToNearestWord

/** Hands a worker's batches to the engine, framed as format/arrow/layout.h says. */
private[python] final class ArrowResults(schema: StructType) extends AutoCloseable {

  /** A timestamp's zone is only a label. */
  private val Zone = "UTC"
  private val declared = ArrowUtils.toArrowSchema(schema, Zone, false, true).getFields.asScala.toSeq
  private var current: Seq[FieldVector] = Nil

  private lazy val asDeclared = {
    val columns = DataTypeUtils.toAttributes(schema)
    UnsafeProjection.create(columns, columns)
  }
  private var rewriter: Option[ArrowWriter] = None

  /** The stream reads the batch's own memory. */
  def stream(batch: ColumnarBatch): HostStream = {
    val returned = Seq.tabulate(batch.numCols()) { i =>
      batch.column(i).asInstanceOf[ArrowColumnVector].getValueVector.asInstanceOf[FieldVector]
    }
    current = if (returned.corresponds(declared)(fits)) returned else rewritten(batch)
    val header = bytes(8)(_.putLong(batch.numRows().toLong))
    HostStream.concat(Iterator.single(header) ++ depthFirst(current).flatMap(framed))
  }

  /** For the latest batch, which the engine has refused. Spark has an error for a long decimal. */
  def reportDamage(cause: String): Nothing = {
    for (decimals <- depthFirst(current).collect { case vector: DecimalVector => vector }) {
      val column = new ArrowColumnVector(decimals)
      for (row <- 0 until decimals.getValueCount) {
        column.getDecimal(row, decimals.getPrecision, decimals.getScale)
      }
    }
    throw new SparkException(s"A Python function returned an invalid Arrow batch: $cause")
  }

  override def close(): Unit = rewriter.foreach(_.root.close())

  private def fits(vector: FieldVector, field: Field): Boolean = {
    val (actual, wanted) = (vector.getField.getType, field.getType)
    val hasType =
      if (actual.isComplex || wanted.isComplex) actual.getTypeID == wanted.getTypeID
      else ArrowUtils.fromArrowType(actual) == ArrowUtils.fromArrowType(wanted)
    hasType && (field.isNullable || vector.getNullCount == 0) &&
    vector.getChildrenFromFields.asScala.corresponds(field.getChildren.asScala)(fits)
  }

  /**
   * Spark reads some results that are not as declared, such as integers for dates, and fails on
   * others. Only its own code tells which, so such a batch goes through its rows.
   */
  private def rewritten(batch: ColumnarBatch): Seq[FieldVector] = {
    val writer = rewriter.getOrElse(ArrowWriter.create(schema, Zone, false, true))
    rewriter = Some(writer)
    writer.reset()
    batch.rowIterator().forEachRemaining(row => writer.write(asDeclared(row)))
    writer.finish()
    writer.root.getFieldVectors.asScala.toSeq
  }

  private def depthFirst(vectors: Iterable[FieldVector]): Iterator[FieldVector] =
    vectors.iterator.flatMap { vector =>
      Iterator.single(vector) ++ depthFirst(vector.getChildrenFromFields.asScala)
    }

  private def framed(vector: FieldVector): Iterator[HostStream] = {
    val buffers = vector.getFieldBuffers.asScala
    val hasLargeOffsets = if (vector.isInstanceOf[BaseLargeVariableWidthVector]) 1 else 0
    val node = List(vector.getValueCount, vector.getNullCount, buffers.length, hasLargeOffsets)
    Iterator.single(bytes(16)(out => node.foreach(out.putInt))) ++ buffers.flatMap(framed)
  }

  private def framed(buffer: ArrowBuf): Seq[HostStream] = {
    val size = buffer.writerIndex()
    val padding = new Array[Byte]((roundNumberOfBytesToNearestWord(size) - size).toInt)
    val content = HostStream.ofMemory(null, buffer.memoryAddress(), size)
    List(bytes(8)(_.putLong(size)), content, HostStream.ofBytes(padding))
  }

  private def bytes(size: Int)(fill: ByteBuffer => Any): HostStream = {
    val buffer = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN)
    fill(buffer)
    HostStream.ofBytes(buffer.array())
  }
}
