package org.apache.spark.sql.sne.translate

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.catalyst.expressions.{Expression, Unevaluable}
import org.apache.spark.sql.types.DataType

/** A call to a function that only the engine has. Its kernel never defers. */
final case class EngineCall(
    name: String,
    children: Seq[Expression],
    dataType: DataType,
    options: Seq[Long] = Nil,
    tables: Seq[Seq[Byte]] = Nil)
    extends Expression
    with Unevaluable {

  override def nullable: Boolean = true
  override def prettyName: String = name

  def translation: Translation =
    NativeCall(name, children, options, () => tables.map(_.toArray), accepts = Types.isCarried)

  override protected def withNewChildrenInternal(others: IndexedSeq[Expression]): Expression =
    copy(children = others)
}

object EngineCall {

  /** The same bytes, read as a type that the engine holds alike. */
  def retype(value: Expression, dataType: DataType): Expression =
    EngineCall("retype", Seq(value), dataType)

  def flags(values: Boolean*): Seq[Long] = values.map(value => if (value) 1L else 0L)

  def table(values: Seq[Double]): Seq[Byte] = {
    val bytes = ByteBuffer.allocate(values.length * 8).order(ByteOrder.LITTLE_ENDIAN)
    values.foreach(bytes.putDouble)
    bytes.array().toSeq
  }
}
