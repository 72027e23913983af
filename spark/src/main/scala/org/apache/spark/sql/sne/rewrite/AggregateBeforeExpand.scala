package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Partial, PartialMerge}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.exec.{SneExpandExec, SneHashAggregateExec}
import org.apache.spark.sql.sne.translate.Aggregates

/**
 * For ROLLUP, CUBE and GROUPING SETS, Spark copies each row once per set and then groups. This
 * groups by all the keys first and copies the groups. Where that does not reduce the rows, the
 * first aggregate soon gives up.
 */
private[sne] object AggregateBeforeExpand {

  def apply(plan: SparkPlan): SparkPlan = plan match {
    case upper @ SneHashAggregateExec(None, _, functions, _, _, expand: SneExpandExec)
        if functions.forall(e =>
          e.mode == Partial && !Aggregates.dependsOnOrder(e.aggregateFunction)) =>
      val arguments = AttributeSet(functions.flatMap(_.references))
      if (arguments.forall(passesThrough(expand, _))) rewrite(upper, expand) else plan
    case _ => plan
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
    if (finestKeys.isEmpty) {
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
