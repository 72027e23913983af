package org.apache.spark.sql.sne.translate
package time

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.shims.ExpressionShims.{DayName, MonthName}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/**
 * Functions of dates, times and intervals. The rows here take dates and timestamps apart, put them
 * together, truncate them and move them between zones.
 *
 * Many of them can fail in every mode, since a result may be outside the range of its type.
 */
object TimeFunctions extends FunctionFamily {

  /** The option of `shift_zone` for a zone that no argument names. */
  private val Utc = -1L

  private val own: PartialFunction[Expression, Translation] = {
    case e: Year => NativeCall("year", e.children)
    case e: Quarter => NativeCall("quarter", e.children)
    case e: Month => NativeCall("month", e.children)
    case e: DayOfMonth => NativeCall("day", e.children)
    case e: DayOfWeek => NativeCall("day_of_week", e.children)
    case e: WeekDay => NativeCall("weekday", e.children)
    case e: DayOfYear => NativeCall("day_of_year", e.children)
    case e: WeekOfYear => NativeCall("week_of_year", e.children)
    case e: YearOfWeek => NativeCall("year_of_week", e.children)
    case e: MonthName => NativeCall("month_name", e.children)
    case e: DayName => NativeCall("day_name", e.children)
    case e: Hour => clockField("hour", e)
    case e: Minute => clockField("minute", e)
    case e: Second => clockField("second", e)
    case e: SecondWithFraction => clockField("second_with_fraction", e)

    case e: MakeDate => NativeCall("make_date", e.children, ansi = e.failOnError, risk = Risk.Fails)
    case e: MakeTimestamp => makeTimestamp(e)

    case e: LastDay => NativeCall("last_day", e.children)
    case e: NextDay => nextDay(e)
    case e: TruncDate => truncation(e, DateTimeUtils.MIN_LEVEL_OF_DATE_TRUNC)(truncateDate(e, _))
    case e: TruncTimestamp =>
      truncation(e, DateTimeUtils.MIN_LEVEL_OF_TIMESTAMP_TRUNC)(truncateTimestamp(e, _))

    case e: FromUTCTimestamp => shiftZone(e, timestamp = 0, source = Utc, target = 1)
    case e: ToUTCTimestamp => shiftZone(e, timestamp = 0, source = 1, target = Utc)
    case e: ConvertTimezone => shiftZone(e, timestamp = 2, source = 0, target = 1)
  }

  override val rows: PartialFunction[Expression, Translation] = own
    .orElse(TimeArithmetic.rows)
    .orElse(TimePatterns.rows)
    .orElse(IntervalFunctions.rows)
    .orElse(TimeCasts.rows)

  /** Under the legacy policy Spark prints and parses with java.text, in the Julian calendar. */
  private[translate] def unlessLegacyFormats(call: => Translation): Translation =
    if (SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY) call
    else
      Bridged(s"dates as text have no kernel under ${SQLConf.LEGACY_TIME_PARSER_POLICY.key}=LEGACY")

  private def clockField(name: String, e: GetTimeField): Translation =
    NativeCall(name, e.children, tables = ZoneTables.ifNeeded(e, e.child))

  private def makeTimestamp(e: MakeTimestamp): Translation = {
    val call = NativeCall(
      "make_timestamp",
      e.children,
      tables = ZoneTables.ifNeeded(e, e),
      ansi = e.failOnError,
      risk = Risk.Fails,
      laziness = Some(Laziness.UNTIL_NULL))
    if (e.timezone.isEmpty || e.dataType == TimestampNTZType) call
    else call.copy(name = "make_timestamp_in_zone", tables = ZoneNames.of(e.timezone.toSeq))
  }

  private def nextDay(e: NextDay): Translation = {
    val weekday = Folded.unapply(e.dayOfWeek).collect { case name: UTF8String => name }
    weekday.flatMap(name => Try(DateTimeUtils.getDayOfWeekFromString(name)).toOption) match {
      case Some(day) => NativeCall("next_day", Seq(e.startDate), Seq(day.toLong))
      case None => Bridged("next_day has a kernel only for a constant day of the week")
    }
  }

  private def truncation(e: TruncInstant, leastLevel: Int)(call: Int => Translation): Translation =
    e.format match {
      case Folded(unit) =>
        val level = DateTimeUtils.parseTruncLevel(unit.asInstanceOf[UTF8String])
        if (level < leastLevel) SameAs(Literal(null, e.dataType)) else call(level)
      case _ => Bridged(s"${e.prettyName} has a kernel only for a constant unit")
    }

  private def truncateDate(e: TruncDate, level: Int): Translation = {
    val risk = Risk(fails = level == DateTimeUtils.TRUNC_TO_QUARTER)
    NativeCall("truncate_date", Seq(e.date), Seq(level.toLong), risk = risk)
  }

  private def truncateTimestamp(e: TruncTimestamp, level: Int): Translation = {
    val call = NativeCall("truncate_timestamp", Seq(e.timestamp), Seq(level.toLong))
    if (level == DateTimeUtils.TRUNC_TO_MICROSECOND) SameAs(e.timestamp)
    else if (level <= DateTimeUtils.TRUNC_TO_SECOND) call
    else call.copy(tables = ZoneTables.of(e), risk = Risk.Fails)
  }

  /** Takes the position of each argument. */
  private def shiftZone(e: Expression, timestamp: Long, source: Long, target: Long): Translation = {
    val zones = Seq(source, target).filter(_ != Utc).map(position => e.children(position.toInt))
    val options = Seq(timestamp, source, target)
    NativeCall("shift_zone", e.children, options, ZoneNames.of(zones), risk = Risk.Fails)
  }
}
