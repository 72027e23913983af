package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern.JOIN
import org.apache.spark.sql.sne.rules.Policy

/**
 * Between stages, broadcasts a join's side that proved small, so that the other is never shuffled.
 * Where the kind of join or the size of the rows forbids that, it broadcasts the keys, and only the
 * rows that match one are shuffled. Either way the keys reach the other side's scan.
 */
final class UseSmallSides(session: SparkSession) extends Rule[LogicalPlan] {

  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!Policy.of(session, plan.isStreaming).exists(_.rewrites)) {
      plan
    } else {
      plan.transformUpWithPruning(_.containsPattern(JOIN)) {
        case join: Join if join.children.exists(Estimate.measuredRows(_).nonEmpty) =>
          SmallSideFirst.of(session, join).flatMap(_.improved).getOrElse(join)
      }
    }
}
