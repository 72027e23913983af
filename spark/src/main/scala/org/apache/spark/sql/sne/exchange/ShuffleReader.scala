package org.apache.spark.sql.sne.exchange

import java.io.{EOFException, FilterInputStream, InputStream, IOException}

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.internal.config._
import org.apache.spark.shuffle.ShuffleReadMetricsReporter
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.sne.stage.TaskInput
import org.apache.spark.storage.ShuffleBlockFetcherIterator

/** Fetches some map outputs' parts of a range of partitions, each as a stream of blocks. */
private[exchange] final class ShuffleReader(
    shuffleId: Int,
    slice: ShuffleSlice,
    fetchesInBatch: Boolean,
    task: TaskContext,
    metrics: ShuffleReadMetricsReporter)
    extends TaskInput {

  /** The current stream, before and after Spark wrapped it. */
  private var inner: FailableStream = _
  private var outer: InputStream = _

  private val fetcher = {
    val env = SparkEnv.get
    val conf = env.conf
    new ShuffleBlockFetcherIterator(
      task,
      env.blockManager.blockStoreClient,
      env.blockManager,
      env.mapOutputTracker,
      env.mapOutputTracker.getMapSizesByExecutorId(
        shuffleId,
        slice.startMap,
        slice.endMap,
        slice.startPartition,
        slice.endPartition),
      (_, fetched) => {
        inner = new FailableStream(
          env.serializerManager.wrapForEncryption(new WholeSegment(fetched)))
        inner
      },
      conf.get(REDUCER_MAX_SIZE_IN_FLIGHT) << 20,
      conf.get(REDUCER_MAX_REQS_IN_FLIGHT),
      conf.get(REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS),
      conf.get(MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM),
      conf.get(SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM),
      detectCorrupt = true,
      detectCorruptUseExtraMemory = false,
      checksumEnabled = false, // blocks carry their own
      conf.get(SHUFFLE_CHECKSUM_ALGORITHM),
      metrics,
      doBatchFetch = fetchesInBatch && slice.endPartition - slice.startPartition > 1 &&
        !env.serializerManager.encryptionEnabled && !conf.get(SHUFFLE_USE_OLD_FETCH_PROTOCOL))
  }.toCompletionIterator

  override def nextStream(): Option[HostStream] = fetcher.nextOption().map { case (_, stream) =>
    outer = stream
    HostStream(stream)
  }

  /** Spark makes a fetch failure, and recomputes the map output, of an error under its wrapper. */
  override def reportDamage(cause: String): Nothing = {
    inner.failure = Some(new IOException(cause))
    outer.read()
    super.reportDamage(cause)
  }
}

/**
 * Spark reads a segment of a local file that has been cut short as if it were whole, and a cut
 * between blocks leaves no damaged one. But a file can be skipped past its end, and a segment not.
 */
private final class WholeSegment(source: InputStream) extends FilterInputStream(source) {
  override def read(bytes: Array[Byte], offset: Int, length: Int): Int = {
    val count = super.read(bytes, offset, length)
    if (count < 0 && skip(1) > 0) throw new EOFException("A shuffle file has been cut short")
    count
  }
}

private final class FailableStream(source: InputStream) extends FilterInputStream(source) {
  var failure: Option[IOException] = None

  override def read(): Int = failure.fold(super.read())(throw _)
}
