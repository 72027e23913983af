package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.Inner
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.trees.TreePattern.{EXISTS_SUBQUERY, LIST_SUBQUERY}
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * Spark pushes IN and EXISTS down as it does any filter, and only then makes them joins, which
 * shuffle the whole table. This moves them above the joins that drop most of its rows.
 */
private[rewrite] object LiftSubqueryFilters extends PredicateHelper {
  private val MaxKept = 0.25

  def apply(plan: LogicalPlan): LogicalPlan =
    plan.transformUpWithPruning(_.containsAnyPattern(EXISTS_SUBQUERY, LIST_SUBQUERY)) {
      case join @ Join(left, right, Inner, Some(condition), JoinHint.NONE)
          if condition.deterministic && !ExpressionSupport.canFail(condition) &&
            !join.children.exists(JoinRegion.postponesErrors) =>
        val lifted = lift(left, right)(input => join.copy(left = input))
          .orElse(lift(right, left)(input => join.copy(right = input)))
        lifted.fold[LogicalPlan](join)(Project(join.output, _))
    }

  private def lift(side: LogicalPlan, other: LogicalPlan)(
      rejoin: LogicalPlan => Join): Option[LogicalPlan] = side match {
    case Project(columns, child) if columns.forall(_.isInstanceOf[Attribute]) =>
      lift(child, other)(rejoin)
    case Filter(condition, child) if condition.deterministic && reduces(other, child) =>
      val (subqueries, plain) = splitConjunctivePredicates(condition).partition(becomesJoin)
      val input = plain.reduceOption(And).fold(child)(Filter(_, child))
      subqueries.reduceOption(And).map(Filter(_, rejoin(input)))
    case _ => None
  }

  private def becomesJoin(conjunct: Expression): Boolean =
    conjunct.containsAnyPattern(EXISTS_SUBQUERY, LIST_SUBQUERY)

  private def reduces(dimension: LogicalPlan, facts: LogicalPlan): Boolean = {
    val (small, large) = (Estimate.of(dimension), Estimate.of(facts))
    small.kept <= MaxKept && small.base < large.base && JoinCosts.isBroadcast(
      small.rows,
      large.rows)
  }
}
