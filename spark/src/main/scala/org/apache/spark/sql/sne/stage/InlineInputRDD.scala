package org.apache.spark.sql.sne.stage

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.sne.native.HostStream

/** An input that the driver makes: for each partition one stream, which travels with its task. */
final class InlineInputRDD(context: SparkContext, @transient private val streams: Seq[Array[Byte]])
    extends RDD[TaskInput](context, Nil) {

  override protected def getPartitions: Array[Partition] =
    streams.zipWithIndex.map { case (bytes, index) => new InlinePartition(index, bytes) }.toArray

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] = {
    val stream = HostStream.ofBytes(split.asInstanceOf[InlinePartition].bytes)
    Iterator.single(TaskInput(Iterator.single(stream)))
  }
}

private final class InlinePartition(override val index: Int, val bytes: Array[Byte])
    extends Partition
