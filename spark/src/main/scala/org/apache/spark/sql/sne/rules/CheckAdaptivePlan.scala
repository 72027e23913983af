package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.sne.exec.PreviewExec
import org.apache.spark.sql.sne.rewrite.{PostponeLargeShuffles, ReadSmallTablesInPlace}

/**
 * Adaptive execution converts a stage at a time, after earlier stages have run. This rule converts
 * a copy of the whole plan up front, which fails early if fallback is forbidden and gives EXPLAIN
 * something to show. The plan itself stays Spark's, since dynamic partition pruning and the
 * adaptive rules look for Spark's own nodes. Each subquery comes through here by itself.
 */
final class CheckAdaptivePlan(session: SparkSession) extends Rule[SparkPlan] {

  override def apply(plan: SparkPlan): SparkPlan = Policy.of(session, plan) match {
    case Some(policy) =>
      val prepared =
        if (policy.rewrites) ReadSmallTablesInPlace.hide(PostponeLargeShuffles(session, plan))
        else plan
      if (wasChecked(plan)) prepared else new PreviewExec(prepared, new Converter(policy)(plan))
    case None => plan
  }

  /** A plan under way, or a pruning subquery that is being made into a broadcast. */
  private def wasChecked(plan: SparkPlan): Boolean =
    plan.isInstanceOf[BroadcastExchangeLike] || plan.exists(_.isInstanceOf[QueryStageExec])
}
