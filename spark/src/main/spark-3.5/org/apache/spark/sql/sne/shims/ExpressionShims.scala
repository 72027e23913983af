package org.apache.spark.sql.sne.shims

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateFunction, Sum}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType
import org.apache.spark.util.Utils

/** As Spark 4's, which says what each member is for. An abstract class here has no instances. */
private[sne] object ExpressionShims {
  sealed abstract class TimeType extends DataType
  sealed abstract class VariantType extends DataType

  sealed abstract class CollationAwareMurmur3Hash extends HashExpression[Int]
  sealed abstract class DayName extends Expression
  sealed abstract class MapSort extends Expression
  sealed abstract class MonthName extends Expression

  sealed abstract class ListAgg extends AggregateFunction {
    def child: Expression
    def delimiter: Expression
    def orderExpressions: Seq[SortOrder]
    def needSaveOrderValue: Boolean
  }

  type TimestampAddInterval = TimeAdd

  /** The member is protected, but each operator that has a mode takes it as its third field. */
  def evalMode(e: BinaryArithmetic): EvalMode.Value =
    e.productElement(2).asInstanceOf[EvalMode.Value]

  def evalMode(e: Sum): EvalMode.Value = e.evalMode

  def nullInEmptyListIsNull: Boolean =
    SQLConf.get.getConf(SQLConf.LEGACY_NULL_IN_EMPTY_LIST_BEHAVIOR)

  /** The parser is private to its file. */
  def parseJsonPath(path: String): Option[List[Any]] = Utils
    .classForName[Any]("org.apache.spark.sql.catalyst.expressions.JsonPathParser")
    .getMethod("parse", classOf[String])
    .invoke(null, path)
    .asInstanceOf[Option[List[Any]]]

  object JsonUtility {
    def unapply(e: Expression): Option[(String, Expression)] = PartialFunction.condOpt(e) {
      case LengthOfJsonArray(text) => ("lengthOfJsonArray", text)
      case JsonObjectKeys(text) => ("jsonObjectKeys", text)
    }
  }

  object ToJson {
    def unapply(e: Expression): Option[StructsToJson] =
      PartialFunction.condOpt(e) { case call: StructsToJson => call }
  }

  object UrlParsing {
    def unapply(e: Expression): Option[(Seq[Expression], Boolean)] =
      PartialFunction.condOpt(e) { case ParseUrl(arguments, fails) => (arguments, fails) }
  }

  object Transcoding {
    def unapply(e: Expression): Option[(String, Expression, Expression, Boolean)] =
      PartialFunction.condOpt(e) {
        case Encode(text, charset) => ("encode", text, charset, true)
        case StringDecode(bytes, charset) => ("decode", bytes, charset, true)
      }
  }
}
