package org.apache.spark.sql.sne.shims

import org.apache.spark.{Partitioner, ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.shuffle.checksum.RowBasedChecksum
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.NativeTask

/** Shuffles with checksums of their rows, which Spark 3 lacks. */
private[sne] object ShuffleShims {
  def checksumsRows: Boolean =
    SQLConf.get.shuffleOrderIndependentChecksumEnabled ||
      SQLConf.get.shuffleChecksumMismatchFullRetryEnabled

  def dependency(
      tasks: RDD[(Int, NativeTask)],
      partitioner: Partitioner,
      serializer: Serializer,
      writer: MapOutputWriter,
      checksum: Option[SQLMetric]): ShuffleDependency[_, _, _] = {
    val checksums = checksum.fold(Array.empty[RowBasedChecksum]) { sum =>
      val ofTask = new TaskChecksum(sum)
      Array.fill(partitioner.numPartitions)(ofTask)
    }
    MinorShims.dependency(tasks, partitioner, serializer, writer, checksums)
  }

  def mapStatus(shuffle: ShuffleDependency[_, _, _], sizes: Array[Long], mapId: Long): MapStatus = {
    val checksum = RowBasedChecksum.getAggregatedChecksumValue(shuffle.rowBasedChecksums)
    MapStatus(SparkEnv.get.blockManager.shuffleServerId, sizes, mapId, checksum)
  }
}

/** Writes the output of a map task, whose only "record" is its native task. */
private[sne] abstract class MapOutputWriter extends ShuffleWriteProcessor {

  /** @param throughManager has the shuffle manager write the given records */
  protected def writeTask(
      task: NativeTask,
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext,
      throughManager: Iterator[(Any, Any)] => MapStatus): MapStatus

  final override def write(
      inputs: Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      mapIndex: Int,
      context: TaskContext): MapStatus = {
    val task = inputs.next().asInstanceOf[(Int, NativeTask)]._2
    def stock(records: Iterator[_]) = super.write(records, dependency, mapId, mapIndex, context)
    writeTask(task, dependency, mapId, context, stock)
  }
}

/**
 * Gives Spark's shuffle writers the checksum that the engine took of a map task's rows. One of the
 * blocks would change with the order of the rows, so the writers' own updates are ignored.
 */
private final class TaskChecksum(sum: SQLMetric) extends RowBasedChecksum {
  override def getValue: Long = sum.value
  override protected def calculateRowChecksum(key: Any, value: Any): Long = 0L
}
