package org.apache.spark.sql.sne.cache

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.sne.stage.TaskInput

/**
 * Some columns of a cached table, as the streams that engine/src/operator/cache_scan.c reads.
 *
 * @param prune Spark's own test of each batch's statistics
 */
private[cache] final class CachedBatchRDD(
    cached: RDD[CachedBatch],
    columns: Array[Int],
    prune: Option[(Int, Iterator[CachedBatch]) => Iterator[CachedBatch]],
    prunedRows: SQLMetric)
    extends RDD[TaskInput](cached) {

  override protected def getPartitions: Array[Partition] = firstParent[CachedBatch].partitions

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] = {
    var rowsNotRead = 0L
    val all = firstParent[CachedBatch].iterator(split, task).map { batch =>
      rowsNotRead += batch.numRows
      batch
    }
    val streams = prune.fold(all)(_(split.index, all)).flatMap { batch =>
      rowsNotRead -= batch.numRows
      buffersOf(batch.asInstanceOf[DefaultCachedBatch])
    }
    Iterator.single(new TaskInput {
      override def nextStream(): Option[HostStream] = streams.nextOption().map(HostStream.ofBytes)
      override def close(): Unit = prunedRows.add(rowsNotRead)
    })
  }

  private def buffersOf(batch: DefaultCachedBatch): Iterator[Array[Byte]] = {
    val buffers = columns.map(batch.buffers(_))
    val header = ByteBuffer.allocate((1 + buffers.length) * Integer.BYTES)
    header.order(ByteOrder.LITTLE_ENDIAN).putInt(batch.numRows)
    buffers.foreach(buffer => header.putInt(buffer.length))
    Iterator.single(header.array()) ++ buffers
  }
}
