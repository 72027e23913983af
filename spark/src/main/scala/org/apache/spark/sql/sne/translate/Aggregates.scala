package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.sne.shims.ExpressionShims.ListAgg
import org.apache.spark.sql.sne.translate.aggregates.{LatePick, Recipe, Recipes}

/** What the planner may ask about an aggregate function. `AggregateCalls` makes the native calls. */
object Aggregates {

  /** Why the engine cannot fold rows into `function`. */
  def refusal(function: AggregateFunction): Option[String] =
    mergeRefusal(function).orElse {
      val late = LatePick.of(function)
      val folded = late.fold(function)(_.function)
      Columns
        .refusal(recipe(folded).parts.flatMap(_.arguments) ++ late.map(_.value))
        .orElse(Option.when(skippedArguments(folded).exists(ExpressionSupport.canFail)) {
          s"${function.prettyName} of an argument that can fail and that Spark may not evaluate"
        })
    }

  /** Whether its groups must be whole when they leave the aggregate, even a partial one. */
  def needsWholeGroups(function: AggregateFunction): Boolean = LatePick.of(function).nonEmpty

  /** Why the engine cannot merge buffers of `function`, whatever its arguments are. */
  def mergeRefusal(function: AggregateFunction): Option[String] =
    if (Recipes.rows.isDefinedAt(function)) {
      Differences.reason(function).orElse(Columns.refusal(function.aggBufferAttributes))
    } else {
      val types = function.children.map(_.dataType.simpleString).mkString(", ")
      Some(s"no native aggregate function ${function.prettyName}($types)")
    }

  /** Whether the result depends on the order of the input, beyond rounding. */
  def dependsOnOrder(function: AggregateFunction): Boolean = function match {
    case _: First | _: Last | _: MaxMinBy | _: CollectList | _: ListAgg | _: PivotFirst => true
    case _ => function.isInstanceOf[ApproximatePercentile]
  }

  private[translate] def recipe(function: AggregateFunction): Recipe = Recipes.rows(function)

  /** The arguments that Spark evaluates for some rows only. */
  private def skippedArguments(function: AggregateFunction): Seq[Expression] = function match {
    case first: First => first.children
    case Count(arguments) => arguments.filter(_.nullable).drop(1)
    case pick: MaxMinBy => Seq(pick.valueExpr)
    case _: Covariance | _: PearsonCorrelation | _: RegrSlope | _: RegrIntercept =>
      if (function.children.exists(_.nullable)) function.children else Nil
    case _ => Nil
  }
}
