package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.types.{ArrayType, DataType, MapType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/** What the families of text functions share. */
package object text {

  /** Matches a call to a static method of Spark's, by the names of its class and itself. */
  private[translate] object Method {
    def unapply(e: StaticInvoke): Option[(String, String, Seq[Expression])] =
      Option.when(!ExpressionSupport.isUserFunction(e)) {
        (e.objectName.split('.').last, e.functionName, e.arguments)
      }
  }

  /** Matches a constant string that is valid UTF-8. */
  private[text] object FoldedText {
    def unapply(e: Expression): Option[String] =
      Folded.unapply(e).collect {
        case text: UTF8String if UTF8String.fromString(text.toString) == text => text.toString
      }
  }

  private[text] val UntilNull: Option[Laziness] = Some(Laziness.UNTIL_NULL)

  private[text] def flags(values: Boolean*): Seq[Long] = values.map(value => if (value) 1L else 0L)

  /** A call that may leave rows to Spark, which has a result for each. */
  private[text] def deferring(name: String, e: Expression): NativeCall =
    NativeCall(name, e.children, risk = Risk.Defers)

  /** A call that may defer, and may fail unless the number is a constant that `suits`. */
  private[text] def riskUnless(number: Expression)(suits: Int => Boolean): Risk = number match {
    case Folded(value: Int) if suits(value) => Risk.Defers
    case _ => Risk.Fails
  }

  private[text] def isBasicOrTexts(dataType: DataType): Boolean = dataType match {
    case ArrayType(element, _) => element == StringType
    case MapType(key, value, _) => key == StringType && value == StringType
    case _ => Types.isBasic(dataType)
  }
}
