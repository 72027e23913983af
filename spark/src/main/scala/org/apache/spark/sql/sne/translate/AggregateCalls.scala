package org.apache.spark.sql.sne.translate

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateFunction, DeclarativeAggregate}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.aggregates.{LatePick, NativeAggregate, Recipe}

/**
 * The native aggregate calls of one node, each made once however many functions need it.
 *
 * Add the functions with `update` or `merge`, make columns of `arguments`, then `translate`.
 */
final class AggregateCalls {
  private class Call(
      val native: NativeAggregate,
      val merges: Boolean,
      val filter: Option[Expression]) {
    val outputs: Seq[Attribute] = native.outputs.map(AttributeReference(native.name, _)())
  }

  private val calls =
    mutable.LinkedHashMap.empty[(NativeAggregate, Boolean, Option[Expression]), Call]

  /** Folds the rows that pass `filter` into `function`. */
  def update(function: AggregateFunction, filter: Option[Expression]): Aggregated = {
    def guarded(argument: Expression): Expression = filter match {
      case Some(holds) if ExpressionSupport.canFail(argument) =>
        If(holds, argument, Literal(null, argument.dataType))
      case _ => argument
    }
    val late = LatePick.of(function)
    val recipe = Aggregates.recipe(late.fold(function)(_.function))
    val parts = recipe.parts.map(part => part.copy(arguments = part.arguments.map(guarded)))
    new Aggregated(function, recipe, parts.map(add(_, merges = false, filter)), late)
  }

  /** Merges `input`, the columns of Spark's buffer. */
  def merge(function: AggregateFunction, input: Seq[Expression]): Aggregated = {
    val recipe = Aggregates.recipe(function)
    val parts = recipe.parts.zip(recipe.fromBuffer(input)).map { case (part, earlier) =>
      part.copy(arguments = earlier, outputs = earlier.map(_.dataType))
    }
    new Aggregated(function, recipe, parts.map(add(_, merges = true, None)), None)
  }

  /** What the calls read: expressions over the node's input. */
  def arguments: Seq[Expression] = calls.values.toSeq.flatMap(c => c.native.arguments ++ c.filter)

  /** The columns that the calls add to the node's output. */
  def outputs: Seq[Attribute] = calls.values.toSeq.flatMap(_.outputs)

  /** `columns` has the position of each of `arguments` in the node's input. */
  def translate(columns: Seq[Int], expressions: ExpressionBuilder): Seq[proto.AggregateCall] = {
    val column = columns.iterator
    calls.values.toSeq.map { call =>
      val message = proto.AggregateCall.newBuilder.setName(call.native.name).setMerges(call.merges)
      call.native.arguments.foreach(_ => message.addArguments(column.next()))
      call.filter.foreach(_ => message.addFilter(column.next()))
      call.native.outputs.foreach(output => message.addOutputs(Types.translate(output)))
      call.native.options.foreach(message.addOptions)
      call.native.raisesOverflow
        .map(expressions.addHostFunction(_, 2))
        .foreach(message.addHostFunction)
      message.build()
    }
  }

  private def add(
      native: NativeAggregate,
      merges: Boolean,
      filter: Option[Expression]): Seq[Attribute] = {
    val canonical = native.copy(arguments = native.arguments.map(_.canonicalized))
    val key = (canonical, merges, filter.map(_.canonicalized))
    calls.getOrElseUpdate(key, new Call(native, merges, filter)).outputs
  }
}

/** What becomes of one function, as expressions over the `outputs` of its [[AggregateCalls]]. */
final class Aggregated private[translate] (
    function: AggregateFunction,
    recipe: Recipe,
    outputs: Seq[Seq[Attribute]],
    late: Option[LatePick]) {

  /** Spark's aggregation buffer. */
  def buffer: Seq[Expression] = {
    val columns = recipe.toBuffer(outputs)
    late.fold(columns)(_.valueOf(columns.head) +: columns.tail)
  }

  def result: Expression = function match {
    case declared: DeclarativeAggregate =>
      val slots = AttributeMap(declared.aggBufferAttributes.zip(buffer))
      declared.evaluateExpression.transformUp { case slot: Attribute => slots(slot) }
    case _ => recipe.result.get(outputs)
  }
}
