package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.catalyst.expressions.SortOrder
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.{BaseAggregateExec, SortAggregateExec}
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.sne.translate.Aggregates

/**
 * Where the order of rows matters.
 *
 * Spark's sort aggregate and shuffled hash join promise an order that their native forms do not
 * keep. Spark leaves no trace of a sort that it dropped on the strength of such a promise, so the
 * order is restored unless the nodes above are known to ignore it.
 */
private[rules] object RowOrder {

  /** Whether the order of a node's input matters, given whether that of its output does. */
  def mattersBelow(plan: SparkPlan, isNative: Boolean, mattersAbove: Boolean): Boolean =
    plan match {
      case _: Exchange | _: SortExec | _: TakeOrderedAndProjectExec => false
      case aggregate: BaseAggregateExec if isNative => picksByOrder(aggregate)
      case _: ShuffledHashJoinExec if isNative => false
      case _: ProjectExec | _: FilterExec | _: ExpandExec | _: UnionExec | _: HashJoin |
          _: BroadcastNestedLoopJoinExec =>
        mattersAbove
      case _ => true
    }

  /** The order that `plan` promises and its native form does not keep. */
  def lostBy(plan: SparkPlan): Seq[SortOrder] = plan match {
    case _: SortAggregateExec | _: ShuffledHashJoinExec => plan.outputOrdering
    case _ => Nil
  }

  /** The children that the native form needs: a hash table groups rows without their sort. */
  def nativeInputs(plan: SparkPlan): Seq[SparkPlan] = plan.children.map {
    case SortExec(order, false, input, _)
        if plan.isInstanceOf[SortAggregateExec] && order == plan.requiredChildOrdering.head =>
      input
    case child => child
  }

  private def picksByOrder(aggregate: BaseAggregateExec): Boolean = {
    val mergesOwnPartial = aggregate.requiredChildDistributionExpressions.nonEmpty &&
      aggregate.child.isInstanceOf[BaseAggregateExec]
    !mergesOwnPartial &&
    aggregate.aggregateExpressions.exists(e => Aggregates.dependsOnOrder(e.aggregateFunction))
  }
}
