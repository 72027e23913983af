package org.apache.spark.sql.sne.translate
package time

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.sne.shims.ExpressionShims.TimestampAddInterval
import org.apache.spark.sql.types.CalendarIntervalType

/** Adding to dates and timestamps, and the differences between them. */
private[time] object TimeArithmetic extends FunctionFamily {

  /** In the order of `measure` in time_arithmetic.c. */
  private object Measure extends Enumeration {
    val Months, Days, Micros, DaysAndMicros = Value
  }

  /** A unit of time, as a number of a measure. */
  private final case class Step(measure: Measure.Value, size: Long = 1) {
    def options(isSwapped: Boolean): Seq[Long] =
      Seq(measure.id.toLong, size, if (isSwapped) 1L else 0L)
  }

  private val Steps = Map(
    "MICROSECOND" -> Step(Measure.Micros),
    "MILLISECOND" -> Step(Measure.Micros, MICROS_PER_MILLIS),
    "SECOND" -> Step(Measure.Micros, MICROS_PER_SECOND),
    "MINUTE" -> Step(Measure.Micros, MICROS_PER_MINUTE),
    "HOUR" -> Step(Measure.Micros, MICROS_PER_HOUR),
    "DAY" -> Step(Measure.Days),
    "WEEK" -> Step(Measure.Days, 7),
    "MONTH" -> Step(Measure.Months),
    "QUARTER" -> Step(Measure.Months, 3),
    "YEAR" -> Step(Measure.Months, 12))

  private object Named {
    def unapply(unit: String): Option[Step] = Steps.get(unit.toUpperCase(Locale.ROOT))
  }

  override val rows: PartialFunction[Expression, Translation] = {
    case e: DateAdd => NativeCall("add_days", e.children, Seq(1L))
    case e: DateSub => NativeCall("add_days", e.children, Seq(-1L))
    case e: AddMonthsBase => IntervalFunctions.checked("add_months", e)
    case e: DateAddInterval => IntervalFunctions.checked("add_interval_to_date", e)
    case e: TimestampAddYMInterval => add(e, Step(Measure.Months))
    case e: TimestampAddInterval if e.interval.dataType == CalendarIntervalType =>
      IntervalFunctions.checked("add_interval", e).copy(tables = ZoneTables.ifNeeded(e, e))
    case e: TimestampAddInterval => add(e, Step(Measure.DaysAndMicros))
    case e @ TimestampAdd(Named(step), _, _, _) => add(e, step, isSwapped = true)
    case e: TimestampAdd if e.unit.equalsIgnoreCase("DAYOFYEAR") =>
      add(e, Step(Measure.Days), isSwapped = true)

    case e: DateDiff => NativeCall("add_days", e.children, Seq(-1L))
    case e: SubtractDates if !e.legacyInterval => IntervalFunctions.checked("subtract_dates", e)
    case e: SubtractTimestamps if !e.legacyInterval =>
      between(e, Step(Measure.Micros), isSwapped = true)
    // On the wall clock all days are alike.
    case e @ TimestampDiff(Named(Step(Measure.Days, days)), _, _, _) =>
      between(e, Step(Measure.Micros, days * MICROS_PER_DAY))
    case e @ TimestampDiff(Named(step), _, _, _) => between(e, step)
    case e: MonthsBetween =>
      NativeCall("months_between", e.children, tables = ZoneTables.of(e), risk = Risk.Fails)
  }

  private def add(e: TimeZoneAwareExpression, step: Step, isSwapped: Boolean = false): Translation =
    IntervalFunctions
      .checked("add_units", e)
      .copy(options = step.options(isSwapped), tables = ZoneTables.ifNeeded(e, e))

  private def between(
      e: TimeZoneAwareExpression,
      step: Step,
      isSwapped: Boolean = false): Translation = NativeCall(
    "units_between",
    e.children,
    step.options(isSwapped),
    ZoneTables.ifNeeded(e, e.children.head),
    risk = Risk(fails = step == Step(Measure.Micros), defers = step.measure == Measure.Micros),
    accepts = Types.isScalarKey)
}
