package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * A tree of joins taken apart into what may be rearranged. A join or filter whose condition can
 * fail stays whole: Spark would push the condition down the new order, to rows it never saw.
 *
 * @param inputs what the inner joins join
 * @param conditions conjuncts that may be tested wherever their columns meet
 * @param keySets the equalities of each inner join
 * @param tail what may move above all inner joins, but no lower than it was, innermost first:
 *   left joins, and conjuncts that read a left join's columns. Each is a node whose
 *   first child is to be replaced.
 */
private[rewrite] final case class JoinRegion(
    inputs: Seq[LogicalPlan],
    conditions: Seq[Expression],
    keySets: Seq[Seq[Expression]],
    tail: Seq[LogicalPlan]) {

  private lazy val columns: AttributeSet = AttributeSet(inputs.flatMap(_.output))

  private def where(conjuncts: Seq[Expression], node: LogicalPlan): JoinRegion = {
    val (free, bound) = conjuncts.partition(_.references.subsetOf(columns))
    JoinRegion(
      inputs,
      conditions ++ free,
      keySets,
      tail ++ bound.reduceOption(And).map(Filter(_, node)))
  }
}

private[rewrite] object JoinRegion extends PredicateHelper with JoinSelectionHelper {

  /** A plan that is no tree of joins gives a region of one input. */
  def of(plan: LogicalPlan): JoinRegion =
    takeApart(plan).getOrElse(JoinRegion(Seq(plan), Nil, Nil, Nil))

  private def takeApart(plan: LogicalPlan): Option[JoinRegion] = plan match {
    case _ if !plan.expressions.forall(_.deterministic) => None
    case _: Join if postponesErrors(plan) => None
    case Join(left, right, _: InnerLike, Some(condition), JoinHint.NONE) =>
      val conjuncts = splitConjunctivePredicates(condition)
      val keys = conjuncts.filter(isKey(_, left, right))
      // A key has to stay a key, so a side whose left join supplies it stays whole.
      def side(child: LogicalPlan): JoinRegion = takeApart(child)
        .filter(region =>
          keys.forall(_.references.intersect(child.outputSet).subsetOf(region.columns)))
        .getOrElse(JoinRegion(Seq(child), Nil, Nil, Nil))
      Option.when(!ExpressionSupport.canFail(condition)) {
        val (l, r) = (side(left), side(right))
        JoinRegion(
          l.inputs ++ r.inputs,
          l.conditions ++ r.conditions,
          l.keySets ++ r.keySets :+ keys,
          l.tail ++ r.tail)
          .where(conjuncts, plan)
      }
    case Join(left, _, LeftOuter | LeftSemi | LeftAnti, _, JoinHint.NONE) =>
      val region = of(left)
      Some(region.copy(tail = region.tail :+ plan))
    case Project(columns, child) if columns.forall(_.isInstanceOf[Attribute]) => takeApart(child)
    case Filter(condition, child) if !ExpressionSupport.canFail(condition) =>
      takeApart(child).map(_.where(splitConjunctivePredicates(condition), plan))
    case _ => None
  }

  /**
   * Whether the plan has a column that can fail and is yet to be computed. Spark computes it only
   * for the rows that the broadcast joins above it keep, so those must stay next to it.
   */
  def postponesErrors(plan: LogicalPlan): Boolean = plan match {
    case Join(left, right, kind, _, hint) =>
      def streams(side: LogicalPlan, other: LogicalPlan): Boolean =
        (hint != JoinHint.NONE || canBroadcastBySize(other, SQLConf.get)) && postponesErrors(side)
      streams(left, right) || canBuildBroadcastLeft(kind) && streams(right, left)
    case Project(columns, child) =>
      columns.exists(ExpressionSupport.canFail) || postponesErrors(child)
    case Filter(_, child) => postponesErrors(child)
    case aggregate: Aggregate =>
      aggregate.aggregateExpressions.exists { column =>
        ExpressionSupport.canFail(column.transformDown {
          case computed
              if computed.isInstanceOf[AggregateExpression] ||
                aggregate.groupingExpressions.contains(computed) =>
            AttributeReference("computed", computed.dataType)()
        })
      }
    case _ => false
  }

  def isKey(conjunct: Expression, left: LogicalPlan, right: LogicalPlan): Boolean =
    conjunct match {
      case Equality(a, b) =>
        canEvaluate(a, left) && canEvaluate(b, right) || canEvaluate(a, right) && canEvaluate(
          b,
          left)
      case _ => false
    }
}
