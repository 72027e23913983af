package org.apache.spark.sql.sne.rewrite

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.RightOuter
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{BinaryExecNode, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec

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
        result <- postpone(join, sides.isLeftSmall)
      } yield result
      postponed.getOrElse(join)
  }

  /** Undoes it in a stage that is about to run, should Spark have turned the new plan down. */
  def resume(stage: SparkPlan): SparkPlan = stage.transformUp { case waiting: WaitingJoinExec =>
    val small = waiting.left match {
      case read: AQEShuffleReadExec => read.child
      case whole => whole
    }
    val sides = Seq(small, ShuffleExchangeExec(waiting.largePartitioning, waiting.right))
    waiting.join().withNewChildren(if (waiting.isLeftSmall) sides else sides.reverse)
  }

  private def postpone(join: ShuffledHashJoinExec, isLeftSmall: Boolean): Option[SparkPlan] =
    (if (isLeftSmall) join.children else join.children.reverse) match {
      case Seq(small, ShuffleExchangeExec(partitioning, large, ENSURE_REQUIREMENTS, _))
          if isRunningOrToRun(small) =>
        val waiting = WaitingJoinExec(() => join, isLeftSmall, partitioning, small, large)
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
 * @param join the join as Spark planned it, in a form that tree walks do not enter
 */
private final case class WaitingJoinExec(
    join: () => ShuffledHashJoinExec,
    isLeftSmall: Boolean,
    largePartitioning: Partitioning,
    left: SparkPlan,
    right: SparkPlan)
    extends BinaryExecNode {

  override def output: Seq[Attribute] = join().output

  override def simpleString(maxFields: Int): String = s"$nodeName ${join().joinType}"

  override protected def doExecute(): RDD[InternalRow] = PostponeLargeShuffles.resume(this).execute()

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}
