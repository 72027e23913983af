package org.apache.spark.sql.sne.scan

import java.io.Closeable
import java.nio.ByteBuffer

import org.apache.hadoop.io.IOUtils
import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.sne.proto.FileSplit
import org.apache.spark.sql.sne.stage.{SharedInput, TaskInput}
import org.apache.spark.util.Utils

/** A range of a file, on the executor that reads it. Closing it closes what `describe` opened. */
private[scan] trait Split extends Closeable {

  /** Opens the file, if the engine is to read it through [[readFully]]. */
  def describe(): FileSplit.Builder
  def readFully(offset: Long, buffer: Array[Byte], size: Int): Unit

  /** See [[TaskInput.openSplitRows]]. */
  def openRows(isResumed: Boolean): HostStream
}

/** What tasks need to find the splits in a scan's partitions. */
private[scan] trait SplitReader extends Serializable {
  def splitsOf(partitions: Iterator[Partition]): Iterator[Split]
}

/** @param rdd Spark's own, for its partitions and their locations */
private[scan] final class Splits(val rdd: RDD[_], val reader: SplitReader)

/** The splits of each of a scan's partitions, as an input of a native stage. */
private[scan] final class SplitRDD(context: SparkContext, @transient private val splits: Splits)
    extends RDD[TaskInput](context, Nil) {
  private val reader = splits.reader

  override protected def getPartitions: Array[Partition] = splits.rdd.partitions

  override protected def getPreferredLocations(split: Partition): Seq[String] =
    splits.rdd.preferredLocations(split)

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] =
    Iterator.single(new SplitInput(reader.splitsOf(Iterator.single(split))))
}

/** All the splits of a scan, as an input that every task has and few open. */
private[scan] final class AllSplits(splits: Splits) extends SharedInput {
  private val packed = new Packed((splits.reader, splits.rdd.partitions))

  override def open(): TaskInput = {
    val (reader, partitions) = packed.unpack()
    new SplitInput(reader.splitsOf(partitions.iterator))
  }
}

/**
 * Stays serialised in the tasks that do not need it.
 *
 * @param value also keeps the broadcasts that it refers to alive
 */
private[scan] final class Packed[T](@transient private val value: T) extends Serializable {
  private val bytes = Utils.serialize(value)

  def unpack(): T = Utils.deserialize[T](bytes, Utils.getContextOrSparkClassLoader)
}

private final class SplitInput(splits: Iterator[Split]) extends TaskInput {
  private var split: Split = _
  private var transfer = Array.emptyByteArray

  override def nextStream(): Option[HostStream] = {
    close()
    splits.nextOption().map { next =>
      split = next
      HostStream.ofBytes(split.describe().build().toByteArray)
    }
  }

  override def readFile(offset: Long, buffer: ByteBuffer): Unit = {
    val size = buffer.remaining
    if (transfer.length < size) transfer = new Array[Byte](size)
    split.readFully(offset, transfer, size)
    val _ = buffer.put(transfer, 0, size)
  }

  override def openSplitRows(isResumed: Boolean): HostStream = {
    close()
    split.openRows(isResumed)
  }

  override def close(): Unit = IOUtils.closeStream(split)
}
