package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction
import org.apache.spark.sql.types.DataType

/** One of the engine's aggregate functions, applied to expressions. */
final case class NativeAggregate(
    name: String,
    arguments: Seq[Expression],
    outputs: Seq[DataType],
    options: Seq[Long] = Nil,
    raisesOverflow: Option[Expression] = None)

/**
 * One of Spark's aggregate functions in terms of the engine's.
 *
 * @param parts
 *   The native functions that fold the rows.
 * @param toBuffer
 *   Makes exactly Spark's aggregation buffer from each part's outputs, so that either half of an
 *   aggregate may run in Spark.
 * @param fromBuffer
 *   The reverse: what each part merges.
 * @param result
 *   Spark's result from each part's outputs, for a function that has no expression for it.
 */
final case class Recipe(
    parts: Seq[NativeAggregate],
    toBuffer: Seq[Seq[Attribute]] => Seq[Expression] = _.flatten,
    fromBuffer: Seq[Expression] => Seq[Seq[Expression]] = Seq(_),
    result: Option[Seq[Seq[Attribute]] => Expression] = None)

object Recipe {

  /** For a function whose buffer is the outputs of one native function. */
  def direct(
      name: String,
      arguments: Seq[Expression],
      outputs: Seq[DataType],
      options: Seq[Long] = Nil): Recipe =
    Recipe(Seq(NativeAggregate(name, arguments, outputs, options)))

  /** For a function whose buffer is one binary value, and whose native part has one output. */
  def serialised(part: NativeAggregate)(
      write: Expression => Expression,
      read: Expression => Expression,
      result: Expression => Expression): Recipe = Recipe(
    Seq(part),
    outputs => Seq(write(outputs.head.head)),
    buffer => Seq(Seq(read(buffer.head))),
    Some(outputs => result(outputs.head.head)))
}

private[translate] object Recipes {
  val rows: PartialFunction[AggregateFunction, Recipe] =
    NumberRecipes.rows
      .orElse(PickRecipes.rows)
      .orElse(CollectingRecipes.rows)
      .orElse(SketchRecipes.rows)
}
