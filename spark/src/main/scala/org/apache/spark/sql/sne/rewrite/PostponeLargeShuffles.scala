package org.apache.spark.sql.sne.rewrite

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BindReferences}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight}
import org.apache.spark.sql.catalyst.plans.RightOuter
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{BinaryExecNode, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.{
  BroadcastExchangeExec,
  ENSURE_REQUIREMENTS,
  ShuffleExchangeExec
}
import org.apache.spark.sql.execution.joins._

/**
 * Holds back the shuffle of a join's large side until the small side's has finished.
 *
 * Adaptive execution starts every shuffle whose inputs are ready, and accepts no new plan with more
 * shuffles than the current one. So the large side's shuffle is moved above the join, where it
 * still counts but has to wait. When the small side finishes, the join is planned afresh.
 */
private[sne] object PostponeLargeShuffles {

  def apply(session: SparkSession, plan: SparkPlan): SparkPlan = plan.transformUp {
    case join: ShuffledHashJoinExec if !join.isSkewJoin =>
      val postponed = for {
        logical <- join.logicalLink
        sides <- SmallSideFirst.of(session, logical) if sides.isPromising
        result <- postpone(join, sides)
      } yield result
      postponed.getOrElse(join)
  }

  /**
   * Makes a real join of one that is about to run without a new plan: because Spark turned that
   * down, or because an earlier shuffle could be reused for the small side.
   */
  def resume(stage: SparkPlan): SparkPlan = stage.transformUp { case waiting: WaitingJoinExec =>
    val (join, sides) = waiting.planned()
    val small = waiting.left match {
      case read: AQEShuffleReadExec => read.child
      case whole => whole
    }
    def inOrder(small: SparkPlan, large: SparkPlan) =
      if (sides.isLeftSmall) (small, large) else (large, small)
    small match {
      case finished: ShuffleQueryStageExec if sides.canSend(finished.getRuntimeStatistics) =>
        val keys = HashJoin.rewriteKeyExpr(if (sides.isLeftSmall) join.leftKeys else join.rightKeys)
        val mode = HashedRelationBroadcastMode(BindReferences.bindReferences(keys, small.output))
        val (left, right) =
          inOrder(HiddenBroadcastExec(BroadcastExchangeExec(mode, small)), waiting.right)
        val build = if (sides.isLeftSmall) BuildLeft else BuildRight
        val broadcast = BroadcastHashJoinExec(
          join.leftKeys,
          join.rightKeys,
          join.joinType,
          build,
          join.condition,
          left,
          right)
        broadcast.copyTagsFrom(waiting)
        Rewritten.mark(broadcast)
      case _ =>
        val (left, right) =
          inOrder(small, ShuffleExchangeExec(waiting.largePartitioning, waiting.right))
        join.copy(left = left, right = right)
    }
  }

  private def postpone(join: ShuffledHashJoinExec, sides: SmallSideFirst): Option[SparkPlan] =
    (if (sides.isLeftSmall) join.children else join.children.reverse) match {
      case Seq(small, large: ShuffleExchangeExec)
          if large.shuffleOrigin == ENSURE_REQUIREMENTS && isRunningOrToRun(small) =>
        val waiting =
          WaitingJoinExec(() => (join, sides), large.outputPartitioning, small, large.child)
        waiting.copyTagsFrom(join)
        val kept = if (join.joinType == RightOuter) join.right else join.left
        Some(ShuffleExchangeExec(kept.outputPartitioning, waiting))
      case _ => None
    }

  private def isRunningOrToRun(side: SparkPlan): Boolean = side match {
    case stage: ShuffleQueryStageExec => !stage.isMaterialized
    case _ => side.isInstanceOf[ShuffleExchangeExec]
  }
}

/**
 * A join whose left child, the small side, is shuffled and whose right child is not yet. It only
 * stands in a plan between stages.
 *
 * @param planned the join as Spark planned it, in a form that tree walks do not enter
 */
private final case class WaitingJoinExec(
    planned: () => (ShuffledHashJoinExec, SmallSideFirst),
    largePartitioning: Partitioning,
    left: SparkPlan,
    right: SparkPlan)
    extends BinaryExecNode {

  override def output: Seq[Attribute] = planned()._1.output

  override def simpleString(maxFields: Int): String = s"$nodeName ${planned()._1.joinType}"

  override protected def doExecute(): RDD[InternalRow] =
    throw SparkException.internalError(s"$nodeName was not resumed")

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}
