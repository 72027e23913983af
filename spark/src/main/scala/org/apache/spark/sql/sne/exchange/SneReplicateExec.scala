package org.apache.spark.sql.sne.exchange

import java.util.UUID

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.{BroadcastMode, BroadcastPartitioning, Partitioning}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}

/** Stands for a broadcast, but each executor computes the child itself, whose scans are whole. */
case class SneReplicateExec(mode: BroadcastMode, child: SparkPlan) extends UnaryExecNode with SneExec {
  private[exchange] lazy val dataId: String = UUID.randomUUID().toString

  override lazy val metrics: Map[String, SQLMetric] = Map.empty
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)
  override def addTo(stage: StageBuilder): Fragment = stage.child(child)
  override def stringArgs: Iterator[Any] = Iterator.empty

  override protected def doCanonicalize(): SparkPlan = SneReplicateExec(mode.canonicalized, child.canonicalized)
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
