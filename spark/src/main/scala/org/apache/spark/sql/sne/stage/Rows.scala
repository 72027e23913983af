package org.apache.spark.sql.sne.stage

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}

import scala.collection.mutable
import scala.util.Using

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.io.CompressionCodec
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.sne.native.{NativeTask, RowCursor}

/** Turns the pieces of a stage that ends in a row output into Spark's rows. */
object Rows {

  /**
   * Gives one reused row. It points into a copy of the piece on the heap, since a consumer may
   * still hold it when the engine has freed the piece.
   */
  final class Reader(fieldCount: Int)
      extends (NativeTask => Iterator[InternalRow])
      with Serializable {
    override def apply(task: NativeTask): Iterator[InternalRow] = new Iterator[InternalRow] {
      private val row = new UnsafeRow(fieldCount)
      private var bytes = Array.emptyByteArray
      private var cursor = new RowCursor(bytes, 0)

      override def hasNext: Boolean = cursor.hasNext || task.next() && {
        if (bytes.length < task.size) bytes = new Array[Byte](task.size.max(2 * bytes.length))
        task.copyTo(bytes)
        cursor = new RowCursor(bytes, task.size)
        true
      }

      override def next(): InternalRow = if (hasNext) cursor.next(row) else Iterator.empty.next()
    }
  }

  /** Compresses each piece, as Spark does a result, which counts against the driver's limit. */
  private[stage] object Packer extends (NativeTask => Iterator[Array[Byte]]) with Serializable {
    override def apply(task: NativeTask): Iterator[Array[Byte]] = {
      lazy val codec = CompressionCodec.createCodec(SparkEnv.get.conf)
      task.pieces {
        val packed = new ByteArrayOutputStream
        Using.resource(codec.compressedOutputStream(packed))(_.write(task.copyBytes()))
        packed.toByteArray
      }
    }
  }

  private[stage] def collect(packed: RDD[Array[Byte]], fieldCount: Int): Array[InternalRow] = {
    val codec = CompressionCodec.createCodec(SparkEnv.get.conf)
    val rows = mutable.ArrayBuilder.make[InternalRow]
    for (piece <- collectPieces(packed)) {
      val stream = codec.compressedInputStream(new ByteArrayInputStream(piece))
      val bytes = Using.resource(stream)(_.readAllBytes())
      val cursor = new RowCursor(bytes, bytes.length)
      while (cursor.hasNext) rows += cursor.next(new UnsafeRow(fieldCount))
    }
    rows.result()
  }

  private[stage] def collectPieces(pieces: RDD[Array[Byte]]): Array[Array[Byte]] =
    pieces.context.runJob(pieces, AllPieces).flatten

  /** Not a lambda, which Spark would take milliseconds to clean. */
  private object AllPieces
      extends ((TaskContext, Iterator[Array[Byte]]) => Array[Array[Byte]])
      with Serializable {
    override def apply(task: TaskContext, pieces: Iterator[Array[Byte]]): Array[Array[Byte]] =
      pieces.toArray
  }
}
