package org.apache.spark.sql.sne.translate
package json

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, JsonTuple}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.trees.BinaryLike
import org.apache.spark.sql.types.DataType

/** One column of `json_tuple`, which as a generator always gives exactly one row. */
final case class JsonField(left: Expression, right: Expression)
    extends Expression
    with BinaryLike[Expression]
    with CodegenFallback {

  @transient private lazy val generator = JsonTuple(children)

  override def dataType: DataType = left.dataType
  override def nullable: Boolean = true
  override def prettyName: String = "json_tuple"

  override def eval(input: InternalRow): Any =
    generator.eval(input).iterator.next().get(0, dataType)

  override protected def withNewChildrenInternal(text: Expression, name: Expression): Expression =
    JsonField(text, name)
}
