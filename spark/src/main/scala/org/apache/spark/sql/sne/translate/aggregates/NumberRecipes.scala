package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.sne.shims.ExpressionShims
import org.apache.spark.sql.types._

/** The aggregates that count, add or combine numbers. */
private[aggregates] object NumberRecipes {
  private val SkipsEmpty = EngineCall.flags(Differences.isSince(4, 3))

  val rows: PartialFunction[AggregateFunction, Recipe] = {
    case Count(arguments) => Recipe(Seq(count(arguments)))
    case total: Sum if sum.isDefinedAt(total) => Recipe(Seq(sum(total)))
    case mean: Average if meanSum.isDefinedAt(mean) => average(mean)
    case e: BitAndAgg => bits(e, 0)
    case e: BitOrAgg => bits(e, 1)
    case e: BitXorAgg => bits(e, 2)
    case e: CentralMomentAgg => Recipe(Seq(moments(e.children.head, e.aggBufferAttributes.size)))
    case e @ (_: Covariance | _: PearsonCorrelation) =>
      Recipe(Seq(covariance(e.children, e.aggBufferAttributes.size)))
    case RegrSlope(y, x) => regression(x, y)
    case RegrIntercept(y, x) => regression(x, y)
  }

  def widen(x: Expression, to: DataType): Expression =
    if (x.dataType == to) x else Cast(x, to, None, EvalMode.LEGACY)

  private def count(arguments: Seq[Expression]): NativeAggregate =
    NativeAggregate("count", arguments.filter(_.nullable), Seq(LongType))

  private def sum: PartialFunction[Sum, NativeAggregate] = Function.unlift { total =>
    val mode = ExpressionShims.evalMode(total)
    PartialFunction.condOpt(total.dataType) {
      case wide: DecimalType => decimalSum(total.child, wide)
      case DoubleType => NativeAggregate("sum", total.children, Seq(DoubleType))
      case long @ (LongType | _: DayTimeIntervalType) if mode == EvalMode.TRY =>
        NativeAggregate("try_sum", total.children, Seq(long, BooleanType))
      case LongType if mode == EvalMode.LEGACY =>
        NativeAggregate("sum", total.children, Seq(LongType))
      case long @ (LongType | _: DayTimeIntervalType) =>
        checkedSum(total.child, long, Add(_, _, mode))
    }
  }

  private def meanSum: PartialFunction[Average, NativeAggregate] = Function.unlift { mean =>
    PartialFunction.condOpt(mean.sumDataType) {
      case wide: DecimalType => decimalSum(mean.child, wide)
      case DoubleType => NativeAggregate("sum", Seq(widen(mean.child, DoubleType)), Seq(DoubleType))
      case span: DayTimeIntervalType if mean.evalMode != EvalMode.TRY =>
        checkedSum(mean.child, span, Add(_, _, mean.evalMode))
    }
  }

  private def checkedSum(
      x: Expression,
      long: DataType,
      add: (Expression, Expression) => Expression): NativeAggregate = {
    def operand(index: Int) = BoundReference(index, long, nullable = false)
    NativeAggregate("sum", Seq(x), Seq(long), raisesOverflow = Some(add(operand(0), operand(1))))
  }

  private def decimalSum(x: Expression, wide: DecimalType): NativeAggregate =
    NativeAggregate("decimal_sum", Seq(x), Seq(wide, BooleanType))

  /** The sum of no values is 0 in Spark's buffer. A null decimal sum there has overflowed. */
  private def average(mean: Average): Recipe = {
    def total(sum: Attribute): Expression = mean.sumDataType match {
      case _: DecimalType => sum
      case other => Coalesce(Seq(sum, Literal.default(other)))
    }
    Recipe(
      Seq(meanSum(mean), count(mean.children)),
      outputs => Seq(total(outputs.head.head), outputs.last.head),
      _.map(Seq(_)))
  }

  private def bits(e: BitAggregate, operation: Long): Recipe =
    Recipe.direct("bits", e.children, Seq(e.dataType), Seq(operation))

  private def moments(x: Expression, size: Int): NativeAggregate =
    NativeAggregate("moments", Seq(x), Seq.fill(size)(DoubleType), SkipsEmpty)

  private def covariance(pair: Seq[Expression], size: Int): NativeAggregate =
    NativeAggregate("covariance", pair, Seq.fill(size)(DoubleType), SkipsEmpty)

  private def regression(x: Expression, y: Expression): Recipe = Recipe(
    Seq(covariance(Seq(x, y), 4), moments(If(IsNull(y), Literal(null, DoubleType), x), 3)),
    fromBuffer = buffer => Seq(buffer.take(4), buffer.drop(4)))
}
