package org.apache.spark.sql.sne.exchange

import org.apache.spark.{PartitionIdPassthrough, ShuffleDependency, SparkContext}
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.shims.ShuffleShims
import org.apache.spark.sql.sne.stage.{Fragment, NativeStage, StageBuilder}

/**
 * A shuffle of blocks, on the driver. Under Spark's own shuffle manager its files are laid out and
 * registered as those of the sort shuffle, so Spark serves, fetches, migrates and deletes them; only
 * their contents are ours. Any other manager gets the blocks as [[BlockRecords]].
 */
private[exchange] final class BlockShuffle private (
    mapStage: NativeStage,
    partitionCount: Int,
    isOrderSensitive: Boolean,
    checksum: Option[SQLMetric],
    metrics: ShuffleMetrics) {

  private val ownsFiles = Exchanges.ownsShuffleFiles

  val dependency: ShuffleDependency[_, _, _] = ShuffleShims.dependency(
    mapStage.run(ShuffleWriter.WholeTask, isOrderSensitive),
    new PartitionIdPassthrough(partitionCount),
    BlockRecords.serializer,
    if (ownsFiles) new ShuffleWriter(metrics) else new BlockRecords.Writer(metrics),
    checksum)

  // Nothing pushes our files to mergers, which the scheduler would wait for.
  if (ownsFiles) dependency.setShuffleMergeAllowed(false)

  def read(specs: Array[ShufflePartitionSpec]): ShuffledBlocksRDD = {
    val fetchesInBatch = SQLConf.get.fetchShuffleBlocksInBatch
    if (fetchesInBatch && !ownsFiles) {
      val key = SortShuffleManager.FETCH_SHUFFLE_BLOCKS_IN_BATCH_ENABLED_KEY
      dependency.rdd.context.setLocalProperty(key, "true")
    }
    new ShuffledBlocksRDD(dependency, specs, ownsFiles, fetchesInBatch, metrics)
  }

  def readAll(): ShuffledBlocksRDD =
    read(Array.tabulate(partitionCount)(i => CoalescedPartitionSpec(i, i + 1)))
}

private[exchange] object BlockShuffle {

  /** Ends `stage` with a shuffle of `input`. `owner` may be null, unless it partitions by range. */
  def apply(
      stage: StageBuilder,
      owner: SparkPlan,
      input: Fragment,
      partitioning: Partitioning,
      metrics: ShuffleMetrics): BlockShuffle = {
    val checksum = Option.when(Exchanges.checksumsRows) {
      Counter.RowChecksum.createMetric(SparkContext.getActive.get)
    }
    val (root, count) = ShuffleRoot(stage, owner, input, partitioning, checksum.isDefined)
    val mapStage = stage.build(checksum.fold(root)(root.counting(Counter.RowChecksum, _)))
    new BlockShuffle(mapStage, count, ShuffleRoot.isOrderSensitive(partitioning), checksum, metrics)
  }
}
