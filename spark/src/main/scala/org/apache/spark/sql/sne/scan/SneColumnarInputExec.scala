package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{
  ColumnarToRowExec,
  DataSourceScanExec,
  SparkPlan,
  UnaryExecNode
}
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.sne.exchange.{SneBroadcastExchangeExec, SneShuffleExchangeExec}
import org.apache.spark.sql.sne.native.ColumnStream
import org.apache.spark.sql.sne.proto.StreamInput
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, SparkInputRDD, StageBuilder}

/** Takes in the batches of one of Spark's scans, such as ORC's, without making rows of them. */
case class SneColumnarInputExec(child: SparkPlan) extends UnaryExecNode with SneExec {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override def addTo(stage: StageBuilder): Fragment =
    stage.source(this, output, SparkInputRDD.ofBatches(child.executeColumnar(), output)) {
      (node, input) => node.setColumnInput(StreamInput.newBuilder().setInput(input))
    }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneColumnarInputExec {

  /** Replaces the conversions to rows that Spark has put between its scans and native nodes. */
  def insert(plan: SparkPlan): SparkPlan = plan.transformUp {
    case native @ (_: SneExec | _: SneShuffleExchangeExec | _: SneBroadcastExchangeExec) =>
      native.mapChildren {
        case rows: ColumnarToRowExec if isFlatScan(rows.child) => SneColumnarInputExec(rows.child)
        case other => other
      }
  }

  /** The engine holds a nested value as a row does, so those come in rows. */
  private def isFlatScan(plan: SparkPlan): Boolean = plan match {
    case _: DataSourceScanExec | _: BatchScanExec =>
      plan.output.forall(column => ColumnStream.carries(column.dataType))
    case _ => false
  }
}
