package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.translate.nested.NestedFunctions.{carrying, option}
import org.apache.spark.sql.sne.translate.time.ZoneTables
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.CalendarInterval

/** `sequence`, of integers, of dates by days or months, and of timestamps by less than a day. */
private[nested] object Sequences extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = { case e: Sequence =>
    def by(step: Long, isInMonths: Boolean = false): NativeCall =
      call(Seq(e.start, e.stop, Literal(step)), isInMonths)
    (e.start.dataType, e.stepOpt) match {
      case (_: IntegralType, _) | (DateType, None) => call(e.children, isInMonths = false)
      case (DateType, Some(Step(0, days, 0))) if days != 0 => by(days)
      case (DateType, Some(Step(months, 0, 0))) if months != 0 =>
        by(months, isInMonths = true).copy(tables = ZoneTables.of(e))
      case (TimestampType | TimestampNTZType, Some(Step(0, 0, micros))) => by(micros)
      case _ => Bridged("sequence has no kernel for this step")
    }
  }

  private def call(arguments: Seq[Expression], isInMonths: Boolean): NativeCall =
    carrying("sequence", arguments, option(isInMonths))
      .copy(risk = Risk.Fails, laziness = Some(Laziness.UNTIL_NULL))

  /** Matches a constant interval, as months, days and microseconds. */
  private object Step {
    def unapply(step: Expression): Option[(Long, Long, Long)] = Folded.unapply(step).collect {
      case months: Int => (months.toLong, 0L, 0L)
      case micros: Long => (0L, micros / MICROS_PER_DAY, micros % MICROS_PER_DAY)
      case parts: CalendarInterval => (parts.months.toLong, parts.days.toLong, parts.microseconds)
    }
  }
}
