package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** One of the engine's aggregate functions, applied to expressions. */
final case class NativeAggregate(
    name: String,
    arguments: Seq[Expression],
    outputs: Seq[DataType],
    options: Seq[Long] = Nil,
    raisesOverflow: Option[Expression] = None)

/**
 * Spark's aggregate functions in terms of the engine's.
 *
 * The outputs of a function's native parts, put through `buffer`, are exactly Spark's aggregation
 * buffer, so either half of an aggregate may run in Spark. `AggregateCalls` collects the parts for
 * one node.
 */
object Aggregates {

  /** Why the engine cannot fold rows into `function`. */
  def refusal(function: AggregateFunction): Option[String] =
    mergeRefusal(function)
      .orElse(Columns.refusal(parts(function).flatMap(_.arguments)))
      .orElse(Option.when(skippedArguments(function).exists(ExpressionSupport.canFail)) {
        s"${function.prettyName} of an argument that can fail and that Spark may not evaluate"
      })

  /** Why the engine cannot merge buffers of `function`, whatever its arguments are. */
  def mergeRefusal(function: AggregateFunction): Option[String] =
    if (parts(function).isEmpty) {
      val types = function.children.map(_.dataType.simpleString).mkString(", ")
      Some(s"no native aggregate function ${function.prettyName}($types)")
    } else {
      Columns.refusal(function.aggBufferAttributes)
    }

  /** Spark's result, from the expressions that `AggregateCalls` gave for the buffer. */
  def result(function: AggregateFunction, buffer: Seq[Expression]): Expression = function match {
    case declared: DeclarativeAggregate =>
      val slots = AttributeMap(declared.aggBufferAttributes.zip(buffer))
      declared.evaluateExpression.transformUp { case slot: Attribute => slots(slot) }
    // Spark gives null for a Bloom filter with nothing in it, which rejects the same rows.
    case _ => buffer.head
  }

  /** Whether the result depends on the order of the input, beyond rounding. */
  def dependsOnOrder(function: AggregateFunction): Boolean =
    function.isInstanceOf[First] || function.isInstanceOf[Last]

  /** The native functions that fold rows into `function`; none if it has no native form. */
  private[translate] def parts(function: AggregateFunction): Seq[NativeAggregate] = function match {
    case Count(arguments) => Seq(count(arguments))
    case total: Sum => sum(total).toSeq
    case mean: Average =>
      mean.sumDataType match {
        case wide: DecimalType => Seq(decimalSum(mean.child, wide), count(mean.children))
        case DoubleType => Seq(doubleSum(widen(mean.child, DoubleType)), count(mean.children))
        case _ => Nil
      }
    case Min(x) if Types.isScalarKey(x.dataType) => Seq(NativeAggregate("min", Seq(x), Seq(x.dataType)))
    case Max(x) if Types.isScalarKey(x.dataType) => Seq(NativeAggregate("max", Seq(x), Seq(x.dataType)))
    case First(x, ignoreNulls) => Seq(pick("first", x, ignoreNulls))
    case Last(x, ignoreNulls) => Seq(pick("last", x, ignoreNulls))
    case moments: CentralMomentAgg if moments.aggBufferAttributes.size == 3 =>
      Seq(NativeAggregate("moments", moments.children, Seq.fill(3)(DoubleType)))
    case bloom: BloomFilterAggregate if bloom.child.dataType.isInstanceOf[IntegralType] =>
      Seq(bloomFilter(bloom))
    case _ => Nil
  }

  /** The native functions that merge `input`, the columns of Spark's buffer for `function`. */
  private[translate] def mergeParts(
      function: AggregateFunction,
      input: Seq[Expression]): Seq[NativeAggregate] = {
    val columns = if (function.isInstanceOf[Average]) input.map(Seq(_)) else Seq(input)
    parts(function).zip(columns).map { case (part, buffer) =>
      part.copy(arguments = buffer, outputs = buffer.map(_.dataType))
    }
  }

  /** Spark's buffer, from the outputs of each part. */
  private[translate] def buffer(
      function: AggregateFunction,
      outputs: Seq[Seq[Attribute]]): Seq[Expression] = function match {
    case mean: Average if mean.sumDataType == DoubleType =>
      Seq(Coalesce(Seq(outputs.head.head, Literal(0.0))), outputs.last.head)
    case _: Average => outputs.map(_.head)
    case _ => outputs.flatten
  }

  /** The arguments that Spark evaluates for some rows only. */
  private def skippedArguments(function: AggregateFunction): Seq[Expression] = function match {
    case first: First => first.children
    case Count(arguments) => arguments.filter(_.nullable).drop(1)
    case _ => Nil
  }

  private def count(arguments: Seq[Expression]): NativeAggregate =
    NativeAggregate("count", arguments.filter(_.nullable), Seq(LongType))

  private def sum(total: Sum): Option[NativeAggregate] =
    (total.dataType, total.evalContext.evalMode) match {
      case (wide: DecimalType, _) => Some(decimalSum(total.child, wide))
      case (DoubleType, _) => Some(doubleSum(total.child))
      case (LongType, EvalMode.TRY) =>
        Some(NativeAggregate("try_sum", total.children, Seq(LongType, BooleanType)))
      case (LongType, mode) =>
        def operand(index: Int) = BoundReference(index, LongType, nullable = false)
        val add = Option.when(mode == EvalMode.ANSI)(Add(operand(0), operand(1), total.evalContext))
        Some(NativeAggregate("sum", total.children, Seq(LongType), raisesOverflow = add))
      case _ => None
    }

  private def doubleSum(x: Expression): NativeAggregate =
    NativeAggregate("sum", Seq(x), Seq(DoubleType))

  private def decimalSum(x: Expression, wide: DecimalType): NativeAggregate =
    NativeAggregate("decimal_sum", Seq(x), Seq(wide, BooleanType))

  private def pick(name: String, x: Expression, ignoreNulls: Boolean): NativeAggregate =
    NativeAggregate(name, Seq(x), Seq(x.dataType, BooleanType), Seq(if (ignoreNulls) 1L else 0L))

  private def bloomFilter(bloom: BloomFilterAggregate): NativeAggregate = {
    def capped(size: Expression, limit: Long) = size.eval().asInstanceOf[Long].min(limit)
    val conf = SQLConf.get
    val sizes = Seq(
      capped(bloom.second, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_ITEMS)),
      capped(bloom.third, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_BITS)))
    NativeAggregate("bloom_filter", Seq(widen(bloom.child, LongType)), Seq(BinaryType), sizes)
  }

  private def widen(x: Expression, to: DataType): Expression =
    if (x.dataType == to) x else Cast(x, to, None, EvalMode.LEGACY)
}
