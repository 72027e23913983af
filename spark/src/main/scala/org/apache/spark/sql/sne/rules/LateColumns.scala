package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans.InnerLike
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, BroadcastNestedLoopJoinExec}
import org.apache.spark.sql.sne.exec.{SneHashAggregateExec, SneProjectExec}
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * Spark's generated code computes a column where it is first used, so a row that a filter or a
 * broadcast join drops before then raises no error, as in `SELECT sum(a) / sum(b) ... HAVING sum(b)
 * > 0`. To match, columns that can fail are computed above such a node.
 */
private[rules] object LateColumns {

  /** The native form of `plan`, whose children are ready, if it has such columns below it. */
  def native(plan: SparkPlan): Option[SparkPlan] = for {
    streamed <- streamedChild(plan)
    (columns, input) <- asProjection(streamed)
    late = columns.collect { case column: Alias if isLate(column, plan) => column }
    if late.nonEmpty
  } yield {
    val early = columns.diff(late)
    val arguments = AttributeSet(late.flatMap(_.references)) -- early.map(_.toAttribute)
    val kept = early ++ input.output.filter(arguments.contains)
    val below = SneProjectExec.from(ProjectExec(kept, input))
    val byAttribute = AttributeMap(late.map(column => column.toAttribute -> column))
    val dropping = plan
      .mapChildren(child => if (child eq streamed) below else child)
      .transformExpressionsUp { case used: Attribute =>
        byAttribute.get(used).fold[Expression](used)(_.child)
      }
    val results = plan.output.map { column =>
      byAttribute.get(column).fold[NamedExpression](column)(define(column, _))
    }
    SneProjectExec.from(ProjectExec(results, Operators.native(dropping)))
  }

  private def streamedChild(plan: SparkPlan): Option[SparkPlan] = Some(plan).collect {
    case filter: FilterExec => filter.child
    case join: BroadcastHashJoinExec => if (join.buildSide == BuildLeft) join.right else join.left
    case join: BroadcastNestedLoopJoinExec if join.joinType.isInstanceOf[InnerLike] =>
      if (join.buildSide == BuildLeft) join.right else join.left
  }

  private def asProjection(plan: SparkPlan): Option[(Seq[NamedExpression], SparkPlan)] =
    Some(plan).collect {
      case SneProjectExec(columns, input) => (columns, input)
      case aggregate: SneHashAggregateExec => (aggregate.resultExpressions, aggregate.unprojected)
    }

  /** A join computes what it reads for every row; a filter, only as each conjunct is reached. */
  private def isLate(column: Alias, plan: SparkPlan): Boolean =
    (plan.isInstanceOf[FilterExec] || !plan.references.contains(column.toAttribute)) &&
      column.deterministic && ExpressionSupport.canFail(column)

  /** Keeps what a filter knew of the column's nulls. */
  private def define(column: Attribute, definition: Alias): NamedExpression =
    if (column.nullable || !definition.nullable) definition
    else definition.withNewChildren(Seq(KnownNotNull(definition.child))).asInstanceOf[Alias]
}
