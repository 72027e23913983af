package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._

/**
 * Spark evaluates the value of a `first` or a `max_by` only for rows that it picks, so one that can
 * fail must not see the others. Instead `function` picks the columns that `value` reads, and the
 * value is computed afterwards.
 */
private[translate] final class LatePick private (
    val value: Expression,
    withValue: Expression => AggregateFunction) {
  private val columns = value.references.toSeq

  def function: AggregateFunction = withValue(CreateStruct(columns))

  /** The value of the row whose columns are the struct `picked`. */
  def valueOf(picked: Expression): Expression = {
    val fields = AttributeMap(columns.zip(columns.indices.map(GetStructField(picked, _))))
    val computed = value.transformUp { case column: Attribute => fields(column) }
    If(IsNull(picked), Literal(null, value.dataType), computed)
  }
}

private[translate] object LatePick {
  def of(function: AggregateFunction): Option[LatePick] = PartialFunction
    .condOpt(function) {
      case First(value, false) => new LatePick(value, First(_, ignoreNulls = false))
      case MinBy(value, key) => new LatePick(value, MinBy(_, key))
      case MaxBy(value, key) => new LatePick(value, MaxBy(_, key))
    }
    .filter(late => ExpressionSupport.canFail(late.value))
}
