package org.apache.spark.sql.sne.scan

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection}
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, PartitionedFile}
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.util.Utils

/**
 * Has Spark read the splits that the engine cannot, with its errors and its ways of ignoring them.
 * Few tasks need that, so all it takes stays serialised until one does.
 *
 * @param files also keeps the broadcasts that it refers to alive
 * @param columns the engine's columns, bound to a row of `files`
 */
private[scan] final class SparkSplitReader(
    @transient private val files: FileScanRDD,
    @transient private val columns: Seq[Expression])
    extends Serializable {
  private val serialised = Utils.serialize((files, columns))

  /** The result serves one task. */
  def open(): PartitionedFile => HostStream = {
    val (rdd, bound) = Utils
      .deserialize[(FileScanRDD, Seq[Expression])](serialised, Utils.getContextOrSparkClassLoader)
    val project = UnsafeProjection.create(bound)
    split =>
      new HostStream {
        // The engine keeps the real task's metrics, and notices if it is killed.
        private val context = TaskContext.empty()
        private val rows = HostStream.ofRows(
          rdd.compute(FilePartition(0, Array(split)), context).map(project),
          bound.map(_.dataType).toArray)

        override def read(address: Long, capacity: Long): Long = rows.read(address, capacity)
        override def close(): Unit = context.markTaskCompleted(None)
      }
  }
}
