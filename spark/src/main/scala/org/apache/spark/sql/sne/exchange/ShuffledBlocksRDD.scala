package org.apache.spark.sql.sne.exchange

import org.apache.spark._
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution._
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto.StreamInput
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder, TaskInput}

/** What one task reads: a range of partitions from a range of map outputs. Ends are exclusive. */
private[exchange] final class ShuffleSlice(
    override val index: Int,
    val startMap: Int,
    val endMap: Int,
    val startPartition: Int,
    val endPartition: Int)
    extends Partition

private object ShuffleSlice {
  val AllMaps: Int = Int.MaxValue

  def apply(index: Int, spec: ShufflePartitionSpec): ShuffleSlice = spec match {
    case CoalescedPartitionSpec(start, end, _) => new ShuffleSlice(index, 0, AllMaps, start, end)
    case PartialReducerPartitionSpec(partition, startMap, endMap, _) =>
      new ShuffleSlice(index, startMap, endMap, partition, partition + 1)
    case PartialMapperPartitionSpec(map, start, end) =>
      new ShuffleSlice(index, map, map + 1, start, end)
    case CoalescedMapperPartitionSpec(startMap, endMap, count) =>
      new ShuffleSlice(index, startMap, endMap, 0, count)
  }
}

/** A shuffle's blocks, cut into tasks as adaptive execution says. */
private[exchange] final class ShuffledBlocksRDD(
    private var dependency: ShuffleDependency[_, _, _],
    @transient private val specs: Array[ShufflePartitionSpec],
    ownsFiles: Boolean,
    fetchesInBatch: Boolean,
    metrics: ShuffleMetrics)
    extends RDD[TaskInput](dependency.rdd.context, Nil) {

  def addTo(stage: StageBuilder, output: Seq[Attribute]): Fragment = {
    val blocks = stage.source(null, output, this) { (node, input) =>
      node.setBlockInput(StreamInput.newBuilder().setInput(input))
    }
    blocks
      .counting(Counter.Rows, metrics.recordsRead)
      .counting(Counter.KeyFilteredRows, metrics.recordsRead)
  }

  override protected def getDependencies: Seq[Dependency[_]] = List(dependency)

  override protected def getPartitions: Array[Partition] =
    Array.tabulate[Partition](specs.length)(i => ShuffleSlice(i, specs(i)))

  override protected def getPreferredLocations(split: Partition): Seq[String] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    val slice = split.asInstanceOf[ShuffleSlice]
    if (specs.length == 1 && slice.endPartition - slice.startPartition > 1) {
      Nil // all of the shuffle is nowhere in particular
    } else if (slice.endMap == ShuffleSlice.AllMaps) {
      val partitions = slice.startPartition until slice.endPartition
      partitions.flatMap(tracker.getPreferredLocationsForShuffle(dependency, _)).distinct
    } else {
      tracker.getMapLocation(dependency, slice.startMap, slice.endMap)
    }
  }

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] = {
    val slice = split.asInstanceOf[ShuffleSlice]
    val fetches = metrics.readBy(task)
    Iterator.single(
      if (ownsFiles) new ShuffleReader(dependency.shuffleId, slice, fetchesInBatch, task, fetches)
      else BlockRecords.reader(dependency, slice, task, fetches))
  }

  override protected def clearDependencies(): Unit = {
    super.clearDependencies()
    dependency = null
  }
}

/** The same as rows. A native consumer takes `blocks` instead, and no stage is built for these. */
private[exchange] final class ShuffledRowsRDD(
    @transient val blocks: ShuffledBlocksRDD,
    @transient private val output: Seq[Attribute])
    extends RDD[InternalRow](blocks.context, Nil) {

  override protected def getDependencies: Seq[Dependency[_]] = {
    val stage = new StageBuilder
    List(new OneToOneDependency(RowStages.run(stage, blocks.addTo(stage, output))))
  }

  override protected def getPartitions: Array[Partition] = firstParent[InternalRow].partitions

  override def compute(split: Partition, task: TaskContext): Iterator[InternalRow] =
    firstParent[InternalRow].iterator(split, task)
}
