package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.TypeUtils
import org.apache.spark.sql.execution
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.Literals
import org.apache.spark.unsafe.types.UTF8String

/** Works out which values of one column a condition may keep, erring towards too many. */
private[scan] final class Restrictions(column: Attribute) {
  import Restrictions._

  private lazy val order = TypeUtils.getInterpretedOrdering(column.dataType)

  def impliedBy(condition: Expression): Option[proto.Restriction.Builder] =
    kept(condition).map { case Kept(nulls, intervals) =>
      val restriction = proto.Restriction.newBuilder().setKeepsNulls(nulls)
      for (interval <- intervals) {
        val range = proto.Restriction.Range.newBuilder()
        interval.min.foreach(value => range.setMin(Literals.translate(value, column.dataType)))
        interval.max.foreach(value => range.setMax(Literals.translate(value, column.dataType)))
        restriction.addRanges(range)
      }
      restriction
    }

  /** None if any value may be kept. */
  private def kept(condition: Expression): Option[Kept] = condition match {
    case And(left, right) => (kept(left) ++ kept(right)).reduceOption(intersection)
    case Or(left, right) =>
      for (a <- kept(left); b <- kept(right))
        yield few(a.nulls || b.nulls, a.intervals ++ b.intervals)
    case IsNull(Column()) => Some(Kept(nulls = true, Nil))
    case IsNotNull(Column()) => within(None, None)
    case In(Column(), list) if list.forall(Constant.unapply(_).isDefined) =>
      Some(oneOf(list.flatMap(Constant.unapply)))
    case InSet(Column(), values) => Some(oneOf(values.toSeq.filter(_ != null)))
    case StartsWith(Column(), Constant(prefix: UTF8String)) => within(Some(prefix), above(prefix))
    case comparison @ BinaryComparison(Column(), Constant(value)) =>
      compared(comparison, value, isReversed = false)
    case comparison @ BinaryComparison(Constant(value), Column()) =>
      compared(comparison, value, isReversed = true)
    case _ => None
  }

  private def compared(comparison: Expression, value: Any, isReversed: Boolean): Option[Kept] = {
    def bounded(isUpper: Boolean) =
      if (isUpper) within(None, Some(value)) else within(Some(value), None)
    comparison match {
      case _: EqualTo | _: EqualNullSafe => within(Some(value), Some(value))
      case _: LessThan | _: LessThanOrEqual => bounded(isUpper = !isReversed)
      case _: GreaterThan | _: GreaterThanOrEqual => bounded(isUpper = isReversed)
      case _ => None
    }
  }

  private def oneOf(values: Seq[Any]): Kept =
    few(nulls = false, values.map(value => Interval(Some(value), Some(value))))

  private def intersection(a: Kept, b: Kept): Kept = {
    val intervals =
      for (x <- a.intervals; y <- b.intervals)
        yield Interval((x.min ++ y.min).maxOption(order), (x.max ++ y.max).minOption(order))
    few(a.nulls && b.nulls, intervals)
  }

  /** Replaces many intervals by the one that covers them all. */
  private def few(nulls: Boolean, intervals: Seq[Interval]): Kept =
    if (intervals.length <= MaxIntervals) {
      Kept(nulls, intervals)
    } else {
      val min = Option.when(intervals.forall(_.min.isDefined))(intervals.flatMap(_.min).min(order))
      val max = Option.when(intervals.forall(_.max.isDefined))(intervals.flatMap(_.max).max(order))
      Kept(nulls, List(Interval(min, max)))
    }

  private object Column {
    def unapply(expression: Expression): Boolean = expression match {
      case attribute: Attribute => attribute.exprId == column.exprId
      case _ => false
    }
  }

  /** A value of the column's type, other than null. */
  private object Constant {
    def unapply(expression: Expression): Option[Any] = expression match {
      case _: Literal | _: execution.ScalarSubquery if expression.dataType == column.dataType =>
        Option(expression.eval(EmptyRow))
      case _ => None
    }
  }
}

private object Restrictions {
  private val MaxIntervals = 32

  /** Inclusive. */
  private final case class Interval(min: Option[Any], max: Option[Any])
  private final case class Kept(nulls: Boolean, intervals: Seq[Interval])

  private def within(min: Option[Any], max: Option[Any]): Option[Kept] =
    Some(Kept(nulls = false, List(Interval(min, max))))

  /** A string that is greater than all that start with `prefix`. */
  private def above(prefix: UTF8String): Option[UTF8String] = {
    val bytes = prefix.getBytes
    bytes.lastOption.filter(_ != -1).map { last =>
      UTF8String.fromBytes(bytes.updated(bytes.length - 1, (last + 1).toByte))
    }
  }
}
