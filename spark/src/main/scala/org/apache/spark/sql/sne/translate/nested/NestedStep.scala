package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions.{Expression, Unevaluable}
import org.apache.spark.sql.types.DataType

/**
 * A call to a kernel that never defers and that Spark has no function for, as part of what another
 * expression is the same as. Its arguments are evaluated until one is null. Whatever holds it must
 * be native.
 */
private[nested] final case class NestedStep(
    name: String,
    children: Seq[Expression],
    dataType: DataType)
    extends Expression
    with Unevaluable {
  override def nullable: Boolean = true
  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): Expression =
    copy(children = newChildren)
}
