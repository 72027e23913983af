package org.apache.spark.sql.sne.exchange

import java.util.UUID

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastMode,
  BroadcastPartitioning,
  Partitioning
}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}

/**
 * Stands for a broadcast, but each executor gets the child's rows itself: from all of a native
 * shuffle, or from native nodes whose scans are whole.
 */
case class SneReplicateExec(mode: BroadcastMode, child: SparkPlan)
    extends UnaryExecNode
    with SneExec {
  private def shuffle: Option[SneShuffleExchangeExec] = SneReplicateExec.shuffleOf(child)

  private[exchange] lazy val dataId: String = shuffle.fold(UUID.randomUUID())(_.dataId).toString

  override lazy val metrics: Map[String, SQLMetric] = Map.empty
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)
  override def addTo(stage: StageBuilder): Fragment = shuffle.fold(stage.child(child)) { native =>
    stage.share(native.asOnePartition.addTo(stage, output))
  }

  override def stringArgs: Iterator[Any] = Iterator.empty

  override protected def doCanonicalize(): SparkPlan =
    SneReplicateExec(mode.canonicalized, child.canonicalized)
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneReplicateExec {
  def shuffleOf(plan: SparkPlan): Option[SneShuffleExchangeExec] =
    Some(plan).collect { case stage: ShuffleQueryStageExec => stage.shuffle }.collect {
      case native: SneShuffleExchangeExec => native
    }
}
