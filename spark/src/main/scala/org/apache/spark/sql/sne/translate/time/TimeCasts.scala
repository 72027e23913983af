package org.apache.spark.sql.sne.translate
package time

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.{MICROS_PER_MILLIS, MICROS_PER_SECOND}
import org.apache.spark.sql.types._

/** Conversions among dates, timestamps and numbers. */
private[time] object TimeCasts extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: UnixDate => Units.retype(e.child)
    case e: DateFromUnixDate => Units.retype(e.child)
    case e: PreciseTimestampConversion => Units.retype(e.child)
    case e: UnixMicros => Units.retype(e.child)
    case e: UnixMillis => Units.convert(e.child, divisor = MICROS_PER_MILLIS, floors = true)
    case e: UnixSeconds => Units.convert(e.child, divisor = MICROS_PER_SECOND, floors = true)
    case e: MicrosToTimestamp => Units.convert(e.child)
    case e: MillisToTimestamp => fromCount(e.child, MICROS_PER_MILLIS)
    case e: SecondsToTimestamp => fromSeconds(e.child)

    case e: Cast
        if (isTime(e.child.dataType) || isTime(e.dataType)) &&
          e.child.dataType != StringType && e.dataType != StringType =>
      cast(e)
  }

  private def isTime(dataType: DataType): Boolean =
    dataType == DateType || dataType == TimestampType || dataType == TimestampNTZType

  private def fromCount(count: Expression, unit: Long): Translation =
    Units.convert(count, factor = unit, mayOverflow = count.dataType == LongType)

  private def fromSeconds(seconds: Expression): Translation = seconds.dataType match {
    case _: IntegralType => fromCount(seconds, MICROS_PER_SECOND)
    // Where a cast drops digits, this function fails.
    case decimal: DecimalType if decimal.scale > 6 =>
      Bridged("timestamp_seconds has no kernel for decimals with more than six places")
    case other =>
      val risk = Risk(other.isInstanceOf[DecimalType], defers = true)
      NativeCall("time_cast", Seq(seconds), risk = risk)
  }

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
      if (isTime(e.child.dataType) && isTime(e.dataType)) ZoneTables.ifNeeded(e, e.child, e)
      else () => Nil
    NativeCall("time_cast", e.children, Nil, tables, ansi && risk == Risk.Fails, risk)
  }
}
