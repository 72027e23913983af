package org.apache.spark.sql.sne.translate
package time

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.catalyst.util.TimestampFormatter
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.sne.translate.time.TimeFunctions.unlessLegacyFormats
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** The functions that take a pattern, such as `yyyy-MM-dd`, to print or to parse by. */
private[time] object TimePatterns extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: DateFormatClass => unlessLegacyFormats(format(e))
    case e: FromUnixTime => unlessLegacyFormats(format(e))
    case e: ToTimestamp if e.left.dataType.isInstanceOf[StringType] => unlessLegacyFormats(parse(e))
    case e: ToTimestamp if e.right.foldable => withoutPattern(e)
  }

  private def patternOf(e: BinaryExpression): Option[String] =
    Folded.unapply(e.right).collect { case text: UTF8String => text.toString }

  private def isValid(pattern: String, e: TimeZoneAwareExpression, isParsing: Boolean): Boolean =
    Try(TimestampFormatter(pattern, e.zoneId, isParsing)).isSuccess

  private def format(e: BinaryExpression with TimeZoneAwareExpression): Translation = {
    val pattern = patternOf(e)
    val zoneName = if (pattern.forall(_.contains('V'))) e.zoneId.getId.map(_.toLong) else Nil
    val risk = Risk(!pattern.exists(isValid(_, e, isParsing = false)), defers = true)
    NativeCall("date_format", e.children, zoneName, ZoneTables.of(e), risk = risk)
  }

  /** A year of six digits may overflow, which is an error in every mode. */
  private def parse(e: ToTimestamp): Translation =
    if (patternOf(e).exists(isValid(_, e, isParsing = true))) {
      val asksOldParser = SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.EXCEPTION
      val tables = if (e.dataType == TimestampNTZType) () => Nil else ZoneTables.of(e)
      val options = Seq(if (asksOldParser) 1L else 0L)
      NativeCall("date_parse", e.children, options, tables, e.failOnError, Risk.Fails)
    } else Bridged(s"${e.prettyName} has a kernel only for a constant, valid pattern")

  /** Spark ignores the pattern of a value that is not text. */
  private def withoutPattern(e: ToTimestamp): Translation = {
    val inSeconds = e.dataType == LongType
    if (e.left.dataType == DateType) {
      val name = if (inSeconds) "date_to_seconds" else "time_cast"
      NativeCall(name, Seq(e.left), tables = ZoneTables.of(e), risk = Risk.Fails)
    } else Units.convert(e.left, divisor = if (inSeconds) MICROS_PER_SECOND else 1)
  }
}
