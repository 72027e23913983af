package org.apache.spark.sql.sne.exec

import java.io.ByteArrayOutputStream

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection
import org.apache.spark.sql.execution.{LeafExecNode, LocalTableScanExec, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.RowCursor
import org.apache.spark.sql.sne.proto.StreamInput
import org.apache.spark.sql.sne.stage.{Fragment, InlineInputRDD, StageBuilder}

/**
 * Rows that the driver holds, in Spark's partitions. Each task gets its own as one array of bytes,
 * which costs far less to serialise than an object for each row.
 */
case class SneLocalTableScanExec(table: LocalTableScanExec) extends LeafExecNode with MirrorsSpark {

  override protected def asSpark: SparkPlan = table
  override protected def extraMetrics: Map[String, SQLMetric] = table.metrics

  @transient private lazy val input: InlineInputRDD = {
    lazy val toUnsafe = UnsafeProjection.create(output, output)
    val rows = table.rows.toIndexedSeq
    val count = rows.length.min(session.leafNodeDefaultParallelism)
    def start(slice: Int): Int = (slice.toLong * rows.length / count).toInt
    val slices = Vector.tabulate(count) { slice =>
      val bytes = new ByteArrayOutputStream
      for (row <- start(slice) until start(slice + 1)) {
        bytes.writeBytes(RowCursor.framed(toUnsafe(rows(row))))
      }
      bytes.toByteArray
    }
    new InlineInputRDD(sparkContext, slices)
  }

  override def addTo(stage: StageBuilder): Fragment =
    stage.source(this, output, input) { (node, index) =>
      node.setRowInput(StreamInput.newBuilder().setInput(index))
    }

  // Where nothing is computed, the rows need neither the engine nor a job.
  override def executeCollect(): Array[InternalRow] = table.executeCollect()
  override def executeTake(count: Int): Array[InternalRow] = table.executeTake(count)
  override def executeTail(count: Int): Array[InternalRow] = table.executeTail(count)
  override protected def doExecute(): RDD[InternalRow] = table.execute()

  override def simpleString(maxFields: Int): String = s"Sne${table.simpleString(maxFields)}"

  override protected def doCanonicalize(): SparkPlan =
    SneLocalTableScanExec(table.canonicalized.asInstanceOf[LocalTableScanExec])
}
