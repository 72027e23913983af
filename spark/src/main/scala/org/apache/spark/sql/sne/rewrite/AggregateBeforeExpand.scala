package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.exec.{SneExpandExec, SneHashAggregateExec}
import org.apache.spark.sql.sne.shims.ExpressionShims
import org.apache.spark.sql.sne.translate.{Aggregates, Columns}
import org.apache.spark.sql.types.{AnsiIntervalType, DecimalType, LongType}

/**
 * For ROLLUP, CUBE and GROUPING SETS, Spark copies each row once per set and then groups. This
 * groups by all the keys first and copies the groups. Where that does not reduce the rows, the
 * first aggregate soon gives up.
 */
private[sne] object AggregateBeforeExpand {

  /** What Spark adds to the precision of a decimal that it sums. */
  private val SumDigits = 10

  def apply(plan: SparkPlan): SparkPlan = plan match {
    case upper @ SneHashAggregateExec(None, _, functions, _, _, expand: SneExpandExec)
        if functions.forall(canRegroup) && expand.expressions.forall(_.deterministic) =>
      val arguments = AttributeSet(functions.flatMap(_.references))
      if (arguments.forall(passesThrough(expand, _))) rewrite(upper, expand) else plan
    case _ => plan
  }

  private def canRegroup(call: AggregateExpression): Boolean =
    call.mode == Partial && call.aggregateFunction.isInstanceOf[DeclarativeAggregate] &&
      !Aggregates.dependsOnOrder(call.aggregateFunction) && !canOverflow(call.aggregateFunction) &&
      !keepsMean(call.aggregateFunction)

  /** Each merge rounds a running mean, after which equal values no longer have a variance of 0. */
  private def keepsMean(function: AggregateFunction): Boolean = function match {
    case _: CentralMomentAgg | _: Covariance | _: PearsonCorrelation => true
    case _: RegrSlope | _: RegrIntercept => true
    case _ => false
  }

  /** A sum with no digits to spare may overflow midway in one order and not in another. */
  private def canOverflow(function: AggregateFunction): Boolean =
    (function, function.children.map(_.dataType)) match {
      case (_: Sum | _: Average, Seq(decimal: DecimalType)) =>
        decimal.precision + SumDigits > DecimalType.MAX_PRECISION
      case (_: Sum | _: Average, Seq(_: AnsiIntervalType)) => true
      case (sum: Sum, Seq(LongType)) =>
        ExpressionShims.evalMode(sum) != EvalMode.LEGACY && !sum.child.isInstanceOf[UnscaledValue]
      case _ => false
    }

  private def valuesOf(expand: SneExpandExec, column: Attribute): Seq[Expression] = {
    val position = expand.output.indexWhere(_.exprId == column.exprId)
    expand.projections.map(_(position))
  }

  private def passesThrough(expand: SneExpandExec, column: Attribute): Boolean =
    valuesOf(expand, column).forall(_.semanticEquals(column))

  private def rewrite(upper: SneHashAggregateExec, expand: SneExpandExec): SparkPlan = {
    val keys = upper.groupingExpressions.flatMap(_.references).distinct
    val keysBySet = keys.map(valuesOf(expand, _)).transpose
    val finestKeys = expand.child.output.filter(AttributeSet(keysBySet.flatten).contains)
    val buffers = upper.aggregateExpressions.flatMap(_.aggregateFunction.inputAggBufferAttributes)
    // Without keys an aggregate would make a row out of none.
    if (finestKeys.isEmpty || Columns.keyRefusal(finestKeys).nonEmpty) {
      upper
    } else {
      val lower = upper.copy(
        groupingExpressions = finestKeys,
        resultExpressions = finestKeys ++ buffers,
        child = expand.child)
      upper.copy(
        aggregateExpressions =
          upper.aggregateExpressions.map(_.copy(mode = PartialMerge, filter = None)),
        child = SneExpandExec(keysBySet.map(_ ++ buffers), keys ++ buffers, lower))
    }
  }
}
