package org.apache.spark.sql.sne.exchange

import org.apache.spark.{PartitionIdPassthrough, ShuffleDependency, SparkEnv}
import org.apache.spark.internal.config.SHUFFLE_IO_PLUGIN_CLASS
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO
import org.apache.spark.sql.execution.{
  CoalescedPartitionSpec,
  ShufflePartitionSpec,
  UnsafeRowSerializer
}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.sne.stage.NativeStage

/**
 * A shuffle of blocks, on the driver. Its files are laid out and registered as those of Spark's sort
 * shuffle, so Spark serves, fetches, migrates and deletes them; only their contents are ours.
 */
private[exchange] final class BlockShuffle(
    mapStage: NativeStage,
    partitionCount: Int,
    isOrderSensitive: Boolean,
    metrics: ShuffleMetrics) {

  val dependency: ShuffleDependency[_, _, _] = new ShuffleDependency[Int, NativeTask, NativeTask](
    mapStage.run(ShuffleWriter.WholeTask, isOrderSensitive),
    new PartitionIdPassthrough(partitionCount),
    new UnsafeRowSerializer(0), // never used, and small in a task's binary
    shuffleWriterProcessor = new ShuffleWriter(metrics))

  // Nothing pushes these files to mergers, which the scheduler would wait for.
  dependency.setShuffleMergeAllowed(false)

  def read(specs: Array[ShufflePartitionSpec]): ShuffledBlocksRDD =
    new ShuffledBlocksRDD(dependency, specs, SQLConf.get.fetchShuffleBlocksInBatch, metrics)

  def readAll(): ShuffledBlocksRDD =
    read(Array.tabulate(partitionCount)(i => CoalescedPartitionSpec(i, i + 1)))
}

private[exchange] object BlockShuffle {

  def refusal(conf: SQLConf): Option[String] = {
    val env = SparkEnv.get
    val plugin = env.conf.get(SHUFFLE_IO_PLUGIN_CLASS)
    if (env.shuffleManager.getClass != classOf[SortShuffleManager]) {
      Some(s"shuffle files belong to ${env.shuffleManager.getClass.getName}")
    } else if (plugin != classOf[LocalDiskShuffleDataIO].getName) {
      Some(s"shuffle files belong to $plugin")
    } else {
      Option.when(
        conf.shuffleOrderIndependentChecksumEnabled ||
          conf.shuffleChecksumMismatchFullRetryEnabled)(
        "order-independent shuffle checksums need Spark's rows")
    }
  }
}
