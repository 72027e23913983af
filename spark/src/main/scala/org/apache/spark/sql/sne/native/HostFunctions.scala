package org.apache.spark.sql.sne.native

import java.io.ByteArrayOutputStream

import org.apache.spark.sql.catalyst.expressions.{
  BoundReference,
  Expression,
  UnsafeProjection,
  UnsafeRow
}
import org.apache.spark.util.Utils

/**
 * The Catalyst expressions that the engine may hand rows to. Most are there only to raise an error,
 * so they stay serialised until a task calls one.
 */
final class HostFunctions private (serialised: Array[Byte]) extends Serializable {

  /** The functions as one task runs them. */
  private[native] final class Evaluator(partition: Int) {
    private val expressions =
      Utils.deserialize[Array[Expression]](serialised, Utils.getContextOrSparkClassLoader)
    private val projections = new Array[UnsafeProjection](expressions.length)

    /** Gives a row of one column for each row of arguments, or throws what Spark would. */
    def evaluate(function: Int, rows: Array[Byte]): Array[Byte] = {
      val expression = expressions(function)
      if (projections(function) == null) {
        projections(function) = UnsafeProjection.create(List(expression))
        projections(function).initialize(partition)
      }
      val ordinals = expression.collect { case argument: BoundReference => argument.ordinal }
      val arguments = new UnsafeRow(ordinals.maxOption.fold(0)(_ + 1))
      val cursor = new RowCursor(rows, rows.length)
      val results = new ByteArrayOutputStream(rows.length)
      while (cursor.hasNext) {
        results.writeBytes(RowCursor.framed(projections(function)(cursor.next(arguments))))
      }
      results.toByteArray
    }
  }
}

object HostFunctions {
  def apply(expressions: Seq[Expression]): HostFunctions =
    new HostFunctions(if (expressions.isEmpty) null else Utils.serialize(expressions.toArray))
}
