package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression, Unevaluable}
import org.apache.spark.sql.types.{BinaryType, DataType}

/** Bytes that compare as Spark orders the values of `child`. Only the engine can make them. */
final case class OrderKey(child: Expression) extends UnaryExpression with Unevaluable {
  override def dataType: DataType = BinaryType
  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}

object OrderKey {

  /** What the engine compares in place of `value`. */
  def of(value: Expression): Expression =
    if (Types.isNested(value.dataType)) OrderKey(value) else value
}
