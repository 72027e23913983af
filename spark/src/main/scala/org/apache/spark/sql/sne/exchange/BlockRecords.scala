package org.apache.spark.sql.sne.exchange

import org.apache.spark.{ShuffleDependency, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.ShuffleReadMetricsReporter
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.execution.UnsafeRowSerializer
import org.apache.spark.sql.sne.native.{HostStream, NativeTask}
import org.apache.spark.sql.sne.shims.{MapOutputWriter, MinorShims}
import org.apache.spark.sql.sne.stage.TaskInput

/**
 * Blocks as the records of an ordinary shuffle, for a shuffle manager or I/O plugin that is not
 * Spark's. Each piece is a row of one binary field, so the manager sees what any SQL shuffle gives it.
 */
private[exchange] object BlockRecords {

  /** Where a row's bytes start: after a word of null bits and the field's slot. */
  private final val HeaderSize = 16

  def serializer: Serializer = new UnsafeRowSerializer(1)

  final class Writer(metrics: ShuffleMetrics) extends MapOutputWriter {
    override protected def writeTask(
        task: NativeTask,
        dependency: ShuffleDependency[_, _, _],
        mapId: Long,
        context: TaskContext,
        throughManager: Iterator[(Any, Any)] => MapStatus): MapStatus = {
      var rowCount = 0L
      val records = task.pieces {
        rowCount += task.rowCount
        (task.partition, wrap(task.copyBytes()))
      }
      val status = throughManager(records)
      metrics.reportWrite(context, rowCount)
      status
    }
  }

  def reader(
      dependency: ShuffleDependency[_, _, _],
      slice: ShuffleSlice,
      task: TaskContext,
      metrics: ShuffleReadMetricsReporter): TaskInput = {
    val records = MinorShims.shuffleManager.getReader[Int, UnsafeRow](
      dependency.shuffleHandle,
      slice.startMap,
      slice.endMap,
      slice.startPartition,
      slice.endPartition,
      task,
      metrics)
    TaskInput(records.read().map(record => HostStream.ofBytes(unwrap(record._2))))
  }

  /** A new row each time, since a manager may keep it. */
  private def wrap(piece: Array[Byte]): UnsafeRow = {
    val writer = new UnsafeRowWriter(1, piece.length + java.lang.Long.BYTES)
    writer.reset()
    writer.write(0, piece)
    writer.getRow
  }

  /** Not `getBinary`, which would follow a damaged offset. The engine checks what is left. */
  private def unwrap(row: UnsafeRow): Array[Byte] =
    row.getBytes.slice(HeaderSize, HeaderSize + row.getInt(0).max(1))
}
