package org.apache.spark.sql.sne.shims

import org.apache.spark.{Partition, Partitioner, ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.util.Utils

/** As Spark 4's, which says what each member is for. */
private[sne] object ShuffleShims {
  def checksumsRows: Boolean = false

  def dependency(
      tasks: RDD[(Int, NativeTask)],
      partitioner: Partitioner,
      serializer: Serializer,
      writer: MapOutputWriter,
      checksum: Option[SQLMetric]): ShuffleDependency[_, _, _] = {
    val shuffle = new ShuffleDependency[Int, NativeTask, NativeTask](
      tasks,
      partitioner,
      serializer,
      shuffleWriterProcessor = writer)
    // Only the writing of an RDD's own records pushes them to mergers.
    shuffle.setShuffleMergeAllowed(false)
    shuffle
  }

  def mapStatus(shuffle: ShuffleDependency[_, _, _], sizes: Array[Long], mapId: Long): MapStatus =
    MapStatus(SparkEnv.get.blockManager.shuffleServerId, sizes, mapId)
}

private[sne] abstract class MapOutputWriter extends ShuffleWriteProcessor {
  protected def writeTask(
      task: NativeTask,
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext,
      throughManager: Iterator[(Any, Any)] => MapStatus): MapStatus

  final override def write(
      tasks: RDD[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext,
      partition: Partition): MapStatus = {
    def throughManager(records: Iterator[(Any, Any)]): MapStatus = {
      val metrics = createMetricsReporter(context)
      val writer = MinorShims.shuffleManager
        .getWriter[Any, Any](dependency.shuffleHandle, mapId, context, metrics)
      Utils.tryWithSafeFinallyAndFailureCallbacks {
        writer.write(records)
        writer.stop(success = true).get
      }(catchBlock = writer.stop(success = false))
    }
    val task = tasks.iterator(partition, context).next().asInstanceOf[(Int, NativeTask)]._2
    writeTask(task, dependency, mapId, context, throughManager)
  }
}
