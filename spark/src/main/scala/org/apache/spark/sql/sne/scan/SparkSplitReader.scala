package org.apache.spark.sql.sne.scan

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection}
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, PartitionedFile}
import org.apache.spark.sql.sne.native.HostStream

/**
 * Has Spark read the splits that the engine cannot, with its errors and its ways of ignoring them.
 * Few tasks need that, so all it takes stays serialised until one does.
 *
 * @param columns the engine's columns, bound to a row of `files`
 */
private[scan] final class SparkSplitReader(
    files: FileScanRDD,
    columns: Seq[Expression],
    deletions: Option[DeletionVectors])
    extends Serializable {
  private val packed = new Packed((files, columns))

  /** The result serves one task. */
  def open(): PartitionedFile => HostStream = {
    val (rdd, bound) = packed.unpack()
    val project = UnsafeProjection.create(bound)
    split =>
      new HostStream {
        // The engine keeps the real task's metrics, and notices if it is killed.
        private val context = TaskContext.empty()
        private val all = rdd.compute(FilePartition(0, Array(split)), context)
        private val rows = HostStream.ofRows(
          deletions.fold(all)(vectors => all.filter(vectors.keeps)).map(project),
          bound.map(_.dataType).toArray)

        override def read(address: Long, capacity: Long): Long = rows.read(address, capacity)
        override def close(): Unit = context.markTaskCompleted(None)
      }
  }
}
