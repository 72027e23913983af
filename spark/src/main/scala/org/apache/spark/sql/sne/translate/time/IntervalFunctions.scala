package org.apache.spark.sql.sne.translate
package time

import java.nio.charset.StandardCharsets.UTF_8
import java.text.DecimalFormatSymbols

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.types._

/** Functions and casts of intervals. Their overflows are errors in every mode. */
private[time] object IntervalFunctions extends FunctionFamily {

  /** Spark multiplies a decimal by a unit, of up to 11 digits, with 34 significant digits. */
  private val ExactDigits = 23

  /** Matches an interval type, as the months or microseconds in one of its last field. */
  private object Interval {
    def unapply(dataType: DataType): Option[Long] = dataType match {
      case YearMonthIntervalType(_, last) => Some(Seq(12L, 1L)(last.toInt))
      case DayTimeIntervalType(_, last) =>
        Some(Seq(MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND)(last.toInt))
      case _ => None
    }
  }

  override val rows: PartialFunction[Expression, Translation] = {
    case e: MakeYMInterval => checked("make_year_month", e)
    case e: MakeDTInterval => checked("make_day_time", e)
    case e: MakeInterval =>
      checked("make_calendar_interval", e).copy(
        ansi = e.failOnError,
        risk = Risk(e.failOnError),
        laziness = Some(Laziness.UNTIL_NULL))

    case e: Add if isInterval(e) => checked("checked_add", e)
    case e: Subtract if isInterval(e) => checked("checked_subtract", e)
    case e: Abs if isInterval(e) => checked("abs", e)
    case e: UnaryMinus if isInterval(e) => checked("negate", e)
    case e: UnaryMinus if e.dataType == CalendarIntervalType =>
      checked("negate_calendar_interval", e)
    case e @ (_: MultiplyYMInterval | _: MultiplyDTInterval) => checked("multiply_interval", e)
    case e @ (_: DivideYMInterval | _: DivideDTInterval) => checked("divide_interval", e)

    case ExtractANSIIntervalYears(span) => Units.convert(span, divisor = 12)
    case ExtractANSIIntervalMonths(span) => Units.convert(span, modulus = 12)
    case ExtractANSIIntervalDays(span) => Units.convert(span, divisor = MICROS_PER_DAY)
    case ExtractANSIIntervalHours(span) => Units.convert(span, MICROS_PER_DAY, MICROS_PER_HOUR)
    case ExtractANSIIntervalMinutes(span) => Units.convert(span, MICROS_PER_HOUR, MICROS_PER_MINUTE)
    case ExtractANSIIntervalSeconds(span) => Units.convert(span, modulus = MICROS_PER_MINUTE)

    case e: Cast if isInterval(e) || isInterval(e.child) => cast(e)
  }

  /** A call that takes intervals of any kind, and leaves an overflow for Spark to report. */
  def checked(name: String, e: Expression): NativeCall = NativeCall(
    name,
    e.children,
    ansi = true,
    risk = Risk.Fails,
    accepts = dataType => Types.isScalarKey(dataType) || dataType == CalendarIntervalType)

  private def isInterval(e: Expression): Boolean = e.dataType.isInstanceOf[AnsiIntervalType]

  private def cast(e: Cast): Translation = (e.child.dataType, e.dataType) match {
    case (_: AnsiIntervalType, Interval(1L | MICROS_PER_SECOND)) => Units.retype(e.child)
    case (_: AnsiIntervalType, Interval(unit)) =>
      Units.convert(e.child, divisor = unit, factor = unit)
    case (Interval(unit), to: IntegralType) =>
      val mayOverflow = to.defaultSize < e.child.dataType.defaultSize
      Units.convert(e.child, divisor = unit, mayOverflow = mayOverflow)
    case (Interval(unit), _: DecimalType) =>
      val options = if (unit == MICROS_PER_SECOND) Seq(1L, -6L) else Seq(unit, 0L)
      checked("interval_to_decimal", e).copy(options = options)
    case (from: YearMonthIntervalType, StringType) => print(e, from.startField, from.endField)
    // Spark pads these fields with the digits of the JVM's locale.
    case (from: DayTimeIntervalType, StringType)
        if DecimalFormatSymbols.getInstance.getZeroDigit == '0' =>
      print(e, from.startField, from.endField)
    case (_: IntegralType, Interval(unit)) =>
      Units.convert(e.child, factor = unit, mayOverflow = true)
    case (from: DecimalType, Interval(unit)) if from.precision <= ExactDigits =>
      checked("multiply_interval", e).copy(arguments = Seq(Literal(unit), e.child))
    case (from, to) => Bridged(s"a cast from ${from.sql} to ${to.sql} has no kernel")
  }

  private def print(e: Cast, firstField: Byte, lastField: Byte): Translation = NativeCall(
    "print_interval",
    e.children,
    Seq(firstField.toLong, lastField.toLong),
    () => Seq(("'" + e.child.dataType.sql.stripPrefix("INTERVAL")).getBytes(UTF_8)),
    risk = Risk.Defers,
    accepts = Types.isScalarKey)
}
