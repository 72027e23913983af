package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeRow}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.sne.shims.PlanShims.OneRowRelationExec
import org.apache.spark.sql.sne.stage.SneExec
import org.apache.spark.sql.sne.translate.ExpressionSupport
import org.apache.spark.sql.types.DecimalType

/**
 * Between two of Spark's own nodes, rows must become columns and then rows again. That pays for a
 * sort, a join or a regular expression, but not for a comparison, which Spark's generated code does
 * in passing. Costs are about nanoseconds per row, as the benchmark's `between-spark` cases show.
 */
private[rules] final class Payoff(isRefused: SparkPlan => Boolean) {
  import Payoff._

  /** Whether `plan`, whose rows go to Spark, is best left there. */
  def isLoss(plan: SparkPlan): Boolean =
    streams(plan) && gain(plan).exists(_ < ColumnCost * plan.output.length)

  /** None if the rows come from the engine, or through an operator that always pays. */
  private def gain(plan: SparkPlan): Option[Int] = plan match {
    case _: QueryStageExec | _: AQEShuffleReadExec | _: ReusedExchangeExec | _: SneExec => None
    // These make rows from nothing, or have very few.
    case _: RangeExec | _: LocalTableScanExec | _: OneRowRelationExec => None
    case _ if Operators.isExempt(plan) || isRefused(plan) => Some(-ColumnCost * plan.output.length)
    case _ if streams(plan) =>
      val below = plan.children.map(gain)
      Option.when(below.forall(_.nonEmpty))(below.flatten.max + plan.expressions.map(saving).sum)
    case _ => None
  }

  private def streams(plan: SparkPlan): Boolean = plan match {
    case _: ProjectExec | _: FilterExec | _: GenerateExec | _: ExpandExec | _: UnionExec => true
    case _: SampleExec | _: CoalesceExec => true
    case _ => plan.isInstanceOf[LimitExec]
  }
}

private object Payoff {
  private val ColumnCost = 10
  private val BridgeCost = 40

  /** The least that a kernel saves on a function of text, decimals or collections. */
  private val KernelSaving = 40

  /** Spark does these about as fast on any type. */
  private val Plain = Set("is_null", "is_not_null", "case", "coalesce", "equal", "not_equal") ++
    Set("in_set", "retype", "struct_field", "named_struct")

  private def saving(expression: Expression): Int = {
    val costly = ExpressionSupport.calls(expression).count { call =>
      !Plain(call.name) && call.arguments.map(_.dataType).exists { dataType =>
        dataType.isInstanceOf[DecimalType] || !UnsafeRow.isFixedLength(dataType)
      }
    }
    KernelSaving * costly - BridgeCost * ExpressionSupport.bridged(expression).length
  }
}
