package org.apache.spark.sql.sne.rules

import scala.annotation.tailrec

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans.InnerLike
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SampleExec, SparkPlan}
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, BroadcastNestedLoopJoinExec}
import org.apache.spark.sql.sne.exec.{SneFilterExec, SneHashAggregateExec, SneProjectExec}
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * Spark's generated code computes a column where it is first used, so a row that a filter, a sample
 * or a broadcast join drops before then raises no error, as in `SELECT sum(a) / sum(b) ... HAVING
 * sum(b) > 0`. To match, columns that can fail are computed above such a node.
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
    val (rows, unread) = plan match {
      case filter: FilterExec => filterInSteps(conjunctsOf(filter, late), late, below)
      case _ => (Operators.native(plan.mapChildren(c => if (c eq streamed) below else c)), late)
    }
    val definitions = AttributeMap[NamedExpression](unread.map(c => c.toAttribute -> c))
    SneProjectExec.from(ProjectExec(plan.output.map(c => definitions.getOrElse(c, c)), rows))
  }

  /** In Spark's order, but that those which can run at any time go first. */
  private def conjunctsOf(filter: FilterExec, late: Seq[Alias]): Seq[Expression] =
    SneFilterExec.inSparksOrder(filter).sortBy { conjunct =>
      !filter.condition.deterministic || ExpressionSupport.canFail(conjunct) ||
      late.exists(isReadBy(conjunct))
    }

  /** Computes each column once, just before a conjunct reads it. Also gives those that none does. */
  @tailrec
  private def filterInSteps(
      conjuncts: Seq[Expression],
      late: Seq[Alias],
      input: SparkPlan): (SparkPlan, Seq[Alias]) = {
    val (ready, waiting) = conjuncts.span(conjunct => !late.exists(isReadBy(conjunct)))
    val rows = ready.reduceOption(And).fold(input)(c => SneFilterExec.from(FilterExec(c, input)))
    if (waiting.isEmpty) {
      (rows, late)
    } else {
      val (due, later) = late.partition(isReadBy(waiting.head))
      filterInSteps(waiting, later, SneProjectExec(rows.output ++ due, rows))
    }
  }

  private def isReadBy(conjunct: Expression)(column: Alias): Boolean =
    conjunct.references.contains(column.toAttribute)

  private def streamedChild(plan: SparkPlan): Option[SparkPlan] = Some(plan).collect {
    case filter: FilterExec => filter.child
    case sample: SampleExec => sample.child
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
}
