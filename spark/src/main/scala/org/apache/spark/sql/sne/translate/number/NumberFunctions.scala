package org.apache.spark.sql.sne.translate
package number

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.shims.ExpressionShims.evalMode
import org.apache.spark.sql.types._

/** Arithmetic and bit operations, and then mathematics. */
object NumberFunctions extends FunctionFamily {

  /** Spark negates a decimal with this many significant digits. */
  private val NegationDigits = 34

  /** Java refuses a decimal remainder whose quotient has more digits. */
  private val QuotientDigits = 39

  override val rows: PartialFunction[Expression, Translation] = own.orElse(MathFunctions.rows)

  private def own: PartialFunction[Expression, Translation] = {
    case e: Add => arithmetic("add", e)
    case e: Subtract => arithmetic("subtract", e)
    case e: Multiply => arithmetic("multiply", e)
    case e: Divide => division("divide", e)
    case e: IntegralDivide => division("quotient", e)
    case e: Remainder => division("remainder", e)
    case e: Pmod => division("pmod", e)
    case e: UnaryMinus => negation("negate", e, e.failOnError)
    case e: Abs => negation("abs", e, e.failOnError)

    // A sum too large for its type becomes null, which the aggregates take for an overflow.
    case e: DecimalAddNoOverflowCheck => NativeCall("decimal_add", e.children)
    case e: DecimalDivideWithOverflowCheck =>
      val ansi = !e.nullOnOverflow
      NativeCall("decimal_average", e.children, ansi = ansi, risk = Risk(ansi, defers = true))

    case e: BitwiseAnd => NativeCall("bit_and", e.children)
    case e: BitwiseOr => NativeCall("bit_or", e.children)
    case e: BitwiseXor => NativeCall("bit_xor", e.children)
    case e: BitwiseNot => NativeCall("bit_not", e.children)
    case e: ShiftLeft => NativeCall("shift_left", e.children)
    case e: ShiftRight => NativeCall("shift_right", e.children)
    case e: ShiftRightUnsigned => NativeCall("shift_right_unsigned", e.children)
    case e: BitwiseCount => NativeCall("bit_count", e.children)
    case e: BitwiseGet =>
      val isInRange = e.right match {
        case Folded(position: Int) => position >= 0 && position < e.bitSize
        case _ => false
      }
      NativeCall("bit_get", e.children, risk = Risk(!isInRange))

    case e: IsNaN => NativeCall("is_nan", e.children)
    case e: NormalizeNaNAndZero => NativeCall("normalize", e.children)
    // This form repeats its first argument, so a chain of them would double at each link.
    case NaNvl(value, other) if value.deterministic && !value.exists(_.isInstanceOf[NaNvl]) =>
      SameAs(If(IsNaN(value), other, value))
  }

  private def wholeDigits(decimal: DecimalType): Int = decimal.precision - decimal.scale

  /** Only an operand of 128 bits can outgrow the engine's intermediate values. */
  private def mayDefer(left: DecimalType, right: DecimalType): Boolean =
    !Types.isNarrow(left) || !Types.isNarrow(right)

  private def arithmetic(name: String, e: BinaryArithmetic): Translation = {
    val ansi = evalMode(e) == EvalMode.ANSI
    (e.left.dataType, e.right.dataType, e.dataType) match {
      case (left: DecimalType, right: DecimalType, result: DecimalType) =>
        val digits =
          if (e.isInstanceOf[Multiply]) wholeDigits(left) + wholeDigits(right)
          else wholeDigits(left).max(wholeDigits(right))
        val fails = ansi && digits >= wholeDigits(result)
        val risk = Risk(fails, mayDefer(left, right))
        NativeCall(s"decimal_$name", e.children, ansi = fails, risk = risk)
      case (_, _, _: IntegralType) if evalMode(e) != EvalMode.LEGACY =>
        val fails = ansi && !isWidened(e)
        NativeCall(s"checked_$name", e.children, ansi = fails, risk = Risk(fails))
      case _ => NativeCall(name, e.children)
    }
  }

  /** Whether both operands have at most half the bits of the result, which rules out overflow. */
  private def isWidened(e: BinaryArithmetic): Boolean = {
    val size = e.dataType.defaultSize
    e.children.forall {
      case Cast(child, _, _, _) =>
        child.dataType.isInstanceOf[IntegralType] && child.dataType.defaultSize < size
      case Literal(value: Number, _) => BigInt(value.longValue).bitLength < size * 4
      case _ => false
    }
  }

  private def division(name: String, e: BinaryArithmetic): Translation = {
    val ansi = evalMode(e) == EvalMode.ANSI
    val divisor = e.right match {
      case Folded(number: Decimal) => Some(number.toDouble)
      case Folded(number: Number) => Some(number.doubleValue)
      case _ => None
    }
    val mayBeZero = divisor.forall(_ == 0)
    def call(function: String, risk: Risk): Translation = NativeCall(
      function,
      e.children,
      ansi = ansi && risk == Risk.Fails,
      risk = risk,
      laziness = Some(Laziness.DIVISOR_FIRST))

    (e.left.dataType, e.right.dataType) match {
      case (left: DecimalType, right: DecimalType) =>
        val quotientDigits = wholeDigits(left) + right.scale
        val mayOverflow = (e, e.dataType) match {
          case (_: Divide, result: DecimalType) =>
            val digits = if (divisor.exists(_.abs > 1)) wholeDigits(left) else quotientDigits
            digits > wholeDigits(result) || result.scale < left.scale
          case (_: IntegralDivide, _) => quotientDigits > DecimalType.MAX_PRECISION
          case _ => e.isInstanceOf[Pmod]
        }
        val mayBeRefused = !e.isInstanceOf[Divide] && quotientDigits > QuotientDigits
        val fails = mayBeRefused || ansi && (mayBeZero || mayOverflow)
        call(s"decimal_$name", Risk(fails, mayDefer(left, right)))
      case _ =>
        val mayOverflow = e.isInstanceOf[IntegralDivide] && divisor.contains(-1.0)
        call(name, Risk(ansi && (mayBeZero || mayOverflow)))
    }
  }

  private def negation(name: String, e: UnaryExpression, ansi: Boolean): Translation =
    e.dataType match {
      case decimal: DecimalType =>
        NativeCall(name, e.children, risk = Risk(decimal.precision > NegationDigits))
      case _: IntegralType => NativeCall(name, e.children, ansi = ansi, risk = Risk(ansi))
      case _ => NativeCall(name, e.children)
    }
}
