package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Ascending, Expression, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, JoinSelectionHelper}
import org.apache.spark.sql.catalyst.plans.RightOuter
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, Sample}
import org.apache.spark.sql.execution.{PlanLater, SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.adaptive.LogicalQueryStageStrategy
import org.apache.spark.sql.execution.joins.{ShuffledHashJoinExec, SortMergeJoinExec}
import org.apache.spark.sql.sne.rewrite.SampledJoins

/**
 * Plans a shuffled hash join where Spark would sort and merge, if the join will be native: the
 * engine's hash join spills, which Spark's does not.
 *
 * This is a strategy because later is too late: by then Spark has dropped the sorts that the
 * merge's order made redundant. The node is Spark's own, so that adaptive execution still splits
 * skewed partitions; its build side is a placeholder for the choice made at run time.
 */
final class PreferHashJoin(session: SparkSession) extends SparkStrategy with JoinSelectionHelper {

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case sample: Sample =>
      SampledJoins.markBelow(sample)
      Nil
    case join: Join if !hintToSortMergeJoin(join.hint) && !SampledJoins.isMarked(join) =>
      for {
        policy <- Policy.of(session, join.isStreaming).toSeq
        merge <- sparkChoice(join).collect { case merge: SortMergeJoinExec => merge }
        if !(isSorted(join.left, merge.leftKeys) && isSorted(join.right, merge.rightKeys))
        if Operators.refusal(merge).isEmpty
        hash = asHashJoin(merge, join)
        if policy.refusal(hash).isEmpty
      } yield hash
    case _ => Nil
  }

  private def sparkChoice(join: Join): Option[SparkPlan] =
    LogicalQueryStageStrategy(join).headOption
      .orElse(session.sessionState.planner.JoinSelection(join).headOption)

  private def isSorted(side: LogicalPlan, keys: Seq[Expression]): Boolean =
    SortOrder.orderingSatisfies(side.outputOrdering, keys.map(SortOrder(_, Ascending)))

  private def asHashJoin(merge: SortMergeJoinExec, join: Join): SparkPlan =
    ShuffledHashJoinExec(
      merge.leftKeys,
      merge.rightKeys,
      merge.joinType,
      if (merge.joinType == RightOuter) BuildLeft else BuildRight,
      merge.condition,
      PlanLater(join.left),
      PlanLater(join.right))
}
