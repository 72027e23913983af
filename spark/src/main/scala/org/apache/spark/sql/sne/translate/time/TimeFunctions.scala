package org.apache.spark.sql.sne.translate
package time

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.catalyst.util.TimestampFormatter
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.{CalendarInterval, UTF8String}

/** Functions of dates and timestamps, and the casts among them and numbers. */
object TimeFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Year => NativeCall("year", e.children)
    case e: Quarter => NativeCall("quarter", e.children)
    case e: Month => NativeCall("month", e.children)
    case e: DayOfMonth => NativeCall("day", e.children)
    case e: DayOfWeek => NativeCall("day_of_week", e.children)
    case e: DayOfYear => NativeCall("day_of_year", e.children)
    case e: WeekOfYear => NativeCall("week_of_year", e.children)
    case e: Hour => NativeCall("hour", e.children, tables = zone(e, e.child))
    case e: Minute => NativeCall("minute", e.children, tables = zone(e, e.child))
    case e: Second => NativeCall("second", e.children, tables = zone(e, e.child))
    case e: DateFormatClass => unlessLegacyFormats(dateFormat(e))

    case e: DateAdd => NativeCall("add_days", e.children, Seq(1L))
    case e: DateSub => NativeCall("add_days", e.children, Seq(-1L))
    case e: DateDiff => NativeCall("add_days", e.children, Seq(-1L))
    case e: AddMonths => addMonths(e.startDate, e.numMonths)
    case DateAddYMInterval(date, Folded(months: Int)) => addMonths(date, Literal(months))
    case DateAddInterval(date, Folded(span: CalendarInterval), _, _) if span.microseconds == 0 =>
      addMonths(date, Literal(span.months), span.days)
    case e @ TimestampAddYMInterval(time, Folded(months: Int), _) =>
      addInterval(e, time, months.toLong, 0, 0)
    case e @ TimestampAddInterval(time, Folded(micros: Long), _) =>
      addInterval(e, time, 0, micros / MICROS_PER_DAY, micros % MICROS_PER_DAY)
    case e @ TimestampAddInterval(time, Folded(span: CalendarInterval), _) =>
      addInterval(e, time, span.months.toLong, span.days.toLong, span.microseconds)

    case e: Cast
        if (isTime(e.child.dataType) || isTime(e.dataType)) &&
          e.child.dataType != StringType && e.dataType != StringType =>
      cast(e)
  }

  /** Under the legacy policy Spark prints dates with java.text, in the Julian calendar. */
  private[translate] def unlessLegacyFormats(call: => Translation): Translation =
    if (SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY) call
    else Bridged(s"dates are not printed under ${SQLConf.LEGACY_TIME_PARSER_POLICY.key}=LEGACY")

  private def isTime(dataType: DataType): Boolean =
    dataType == DateType || dataType == TimestampType || dataType == TimestampNTZType

  /** Only a TIMESTAMP is in the session's zone. */
  private def zone(e: TimeZoneAwareExpression, values: Expression*): () => Seq[Array[Byte]] =
    if (values.exists(_.dataType == TimestampType)) ZoneTables.of(e) else () => Nil

  private def dateFormat(e: DateFormatClass): Translation = {
    val pattern = Folded.unapply(e.right).collect { case text: UTF8String => text.toString }
    val isValid =
      pattern.exists(text => Try(TimestampFormatter(text, e.zoneId, isParsing = false)).isSuccess)
    val zoneName = if (pattern.forall(_.contains('V'))) e.zoneId.getId.map(_.toLong) else Nil
    NativeCall(
      "date_format",
      e.children,
      zoneName,
      ZoneTables.of(e),
      risk = Risk(!isValid, defers = true))
  }

  private def addMonths(date: Expression, months: Expression, days: Int = 0): Translation =
    NativeCall("add_months", Seq(date, months), Seq(days.toLong), risk = Risk.Fails)

  private def addInterval(
      e: TimeZoneAwareExpression,
      time: Expression,
      months: Long,
      days: Long,
      micros: Long): Translation =
    NativeCall(
      "add_interval",
      Seq(time),
      Seq(months, days, micros),
      zone(e, time),
      risk = Risk.Fails)

  private def cast(e: Cast): Translation = {
    val ansi = e.evalMode == EvalMode.ANSI
    val risk = (e.child.dataType, e.dataType) match {
      // Dates and local times reach further than timestamps do.
      case (from, TimestampType | TimestampNTZType) if isTime(from) =>
        Risk(e.evalMode != EvalMode.TRY, defers = true)
      case (FloatType | DoubleType, TimestampType) => Risk(ansi, defers = true)
      case (_, TimestampType) => Risk.Defers
      case (TimestampType, ByteType | ShortType | IntegerType | _: DecimalType) => Risk(ansi)
      case _ => Risk.Safe
    }
    val tables =
      if (isTime(e.child.dataType) && isTime(e.dataType)) zone(e, e.child, e) else () => Nil
    NativeCall("time_cast", e.children, Nil, tables, ansi && risk == Risk.Fails, risk)
  }
}
