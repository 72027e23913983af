package org.apache.spark.sql.sne.translate
package number

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.shims.MinorShims
import org.apache.spark.sql.types._

/** Casts among numbers and booleans, rounding, and the other changes of precision or scale. */
object NumberCasts extends FunctionFamily {

  /** In the order of `sne_rounding`. */
  private object Rounding extends Enumeration {
    val HalfUp, HalfEven, Down, Floor, Ceiling, DownAsDouble = Value
  }

  /** Rounding further left than this gives nothing but 0, and takes Spark ever longer. */
  private val MinRoundingScale = -100

  /** Matches an exact type, as the most digits of its values and how many are after the point. */
  private object Exact {
    def unapply(dataType: DataType): Option[(Int, Int)] = dataType match {
      case decimal: DecimalType => Some((decimal.precision, decimal.scale))
      case BooleanType => Some((1, 0))
      case ByteType => Some((3, 0))
      case ShortType => Some((5, 0))
      case IntegerType => Some((10, 0))
      case LongType => Some((19, 0))
      case _ => None
    }
  }

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Cast if isNumber(e.child.dataType) && isNumber(e.dataType) => cast(e)
    case e: Cast if e.child.dataType.isInstanceOf[IntegralType] && e.dataType == BinaryType =>
      NativeCall("integer_bytes", e.children)

    case e: Round => round(e, Rounding.HalfUp, e.ansiEnabled)
    case e: BRound => round(e, Rounding.HalfEven, e.ansiEnabled)
    case e: RoundFloor => round(e, Rounding.Floor, ansi = false)
    case e: RoundCeil => round(e, Rounding.Ceiling, ansi = false)
    case e: Floor => toWhole(e.child, Rounding.Floor, MinorShims.checksRange(e))
    case e: Ceil => toWhole(e.child, Rounding.Ceiling, MinorShims.checksRange(e))

    case UnscaledValue(child) if isNarrow(child.dataType) => NativeCall("retype", Seq(child))
    case e: MakeDecimal =>
      rescale(e.child, fails = !e.nullOnOverflow && e.precision < 19)
    case e: CheckOverflow => toDecimal(e.child, e.dataType, ansi = !e.nullOnOverflow)
    case e: CheckOverflowInSum if e.nullOnOverflow => toDecimal(e.child, e.dataType, ansi = false)
    case e @ CheckOverflowInSum(child @ DecimalExpression(_, scale), to, _, _)
        if scale == to.scale =>
      NativeCall("check_sum", Seq(child), ansi = !e.nullOnOverflow, risk = Risk.Fails)
  }

  private def isNumber(dataType: DataType): Boolean =
    dataType.isInstanceOf[NumericType] || dataType == BooleanType

  private def isNarrow(dataType: DataType): Boolean = dataType match {
    case decimal: DecimalType => Types.isNarrow(decimal)
    case _ => false
  }

  /** Drops digits with rounding, appends zeros, and checks the result against its type. */
  private def rescale(
      child: Expression,
      drops: Int = 0,
      appends: Int = 0,
      rounding: Rounding.Value = Rounding.HalfUp,
      wraps: Boolean = false,
      fails: Boolean = false): NativeCall = {
    val options = Seq(drops, appends, rounding.id, if (wraps) 1 else 0).map(_.toLong)
    val risk = Risk(fails, defers = rounding == Rounding.DownAsDouble)
    NativeCall("rescale", Seq(child), options, ansi = fails, risk = risk)
  }

  private def cast(e: Cast): Translation = {
    val ansi = e.evalMode == EvalMode.ANSI
    val wraps = e.evalMode == EvalMode.LEGACY
    (e.child.dataType, e.dataType) match {
      case (from, BooleanType) => NativeCall("not_equal", Seq(e.child, Literal.default(from)))
      case (_, FloatType | DoubleType) => NativeCall("to_floating", e.children)
      case (FloatType | DoubleType, _: DecimalType) =>
        NativeCall("floating_to_decimal", e.children, ansi = ansi, risk = Risk(ansi, defers = true))
      case (_, to: DecimalType) => toDecimal(e.child, to, ansi)
      case (Exact(precision, scale), to @ Exact(digits, _)) =>
        // Outside legacy mode, Spark takes a wide decimal to a small integer by way of a double.
        val viaDouble = !wraps && precision > Decimal.MAX_LONG_DIGITS && scale > 0 && to != LongType
        val rounding = if (viaDouble) Rounding.DownAsDouble else Rounding.Down
        val fails = ansi && precision - scale >= digits
        rescale(e.child, drops = scale, rounding = rounding, wraps = wraps, fails = fails)
      case _ => toInteger(e.child, Rounding.Down, saturates = wraps, ansi)
    }
  }

  private def toDecimal(child: Expression, to: DecimalType, ansi: Boolean): Translation =
    child.dataType match {
      case from @ Exact(precision, scale) =>
        val carry = if (to.scale < scale) 1 else 0
        val fits = precision - scale + carry <= to.precision - to.scale
        val isHeldAlike = from.isInstanceOf[DecimalType] && isNarrow(from) == Types.isNarrow(to)
        if (fits && scale == to.scale && isHeldAlike) NativeCall("retype", Seq(child))
        else {
          val shift = to.scale - scale
          rescale(child, drops = (-shift).max(0), appends = shift.max(0), fails = ansi && !fits)
        }
      case other => Bridged(s"a change of precision of ${other.sql} is not supported")
    }

  private def toInteger(
      child: Expression,
      rounding: Rounding.Value,
      saturates: Boolean,
      ansi: Boolean): Translation = {
    val options = Seq(rounding.id.toLong, if (saturates) 1L else 0L)
    NativeCall("floating_to_integer", Seq(child), options, ansi = ansi, risk = Risk(ansi))
  }

  private def toWhole(child: Expression, rounding: Rounding.Value, ansi: Boolean): Translation =
    child.dataType match {
      case Exact(_, 0) => SameAs(child)
      case Exact(_, scale) => rescale(child, drops = scale, rounding = rounding)
      case _ => toInteger(child, rounding, saturates = !ansi, ansi)
    }

  private def round(e: RoundBase, rounding: Rounding.Value, ansi: Boolean): Translation =
    (e.left.dataType, e.right) match {
      case (_, Folded(null)) => SameAs(Literal(null, e.dataType))
      case (from, Folded(places: Int)) if places >= MinRoundingScale =>
        roundTo(places, e.left, from, rounding, ansi)
      case _ => Bridged(s"${e.prettyName} to ${e.right.sql} places is not supported")
    }

  private def roundTo(
      places: Int,
      child: Expression,
      from: DataType,
      rounding: Rounding.Value,
      ansi: Boolean): Translation = from match {
    case DecimalType.Fixed(precision, scale) =>
      // Left of the point, a result that does not fit is an error in every mode.
      val digits = (precision - scale).max(-places) + 1
      val fails = places < 0 && digits > DecimalType.MAX_PRECISION
      rescale(child, (scale - places).max(0), (-places).max(0), rounding, fails = fails)
    case _: IntegralType if places >= 0 => SameAs(child)
    case _: IntegralType => rescale(child, -places, -places, rounding, wraps = !ansi, fails = ansi)
    case _ =>
      val options = Seq(places.toLong, rounding.id.toLong)
      NativeCall("round_floating", Seq(child), options, risk = Risk.Defers)
  }
}
