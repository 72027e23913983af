package org.apache.spark.sql.sne.shims

import org.apache.spark.sql.catalyst.expressions
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum
import org.apache.spark.sql.catalyst.expressions.json._
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.catalyst.expressions.url.ParseUrlEvaluator
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types

/** The types and expressions that Spark 3 lacks, or spells otherwise. */
private[sne] object ExpressionShims {
  type TimeType = types.TimeType
  type VariantType = types.VariantType

  type CollationAwareMurmur3Hash = expressions.CollationAwareMurmur3Hash
  type DayName = expressions.DayName
  type ListAgg = aggregate.ListAgg
  type MapSort = expressions.MapSort
  type MonthName = expressions.MonthName
  type TimestampAddInterval = expressions.TimestampAddInterval

  def evalMode(e: BinaryArithmetic): EvalMode.Value = e.evalMode
  def evalMode(e: Sum): EvalMode.Value = e.evalContext.evalMode

  /** Whether `NULL IN ()` is null, and not false. */
  def nullInEmptyListIsNull: Boolean = SQLConf.get.legacyNullInEmptyBehavior

  /** The steps of a path, if it is valid. */
  def parseJsonPath(path: String): Option[List[Any]] = JsonPathParser.parse(path)

  /** Matches `json_array_length` and `json_object_keys`, as Spark's method and the document. */
  object JsonUtility {
    def unapply(e: Expression): Option[(String, Expression)] = PartialFunction.condOpt(e) {
      case call: StaticInvoke if call.staticObject == classOf[JsonExpressionUtils] =>
        (call.functionName, call.arguments.head)
    }
  }

  object ToJson {
    def unapply(e: Expression): Option[StructsToJson] = PartialFunction.condOpt(e) {
      case Invoke(Literal(writer: StructsToJsonEvaluator, _), _, _, Seq(value), _, _, _, _) =>
        StructsToJson(writer.options, value, writer.timeZoneId)
    }
  }

  /** Matches `parse_url`, as its arguments and whether a malformed URL is an error. */
  object UrlParsing {
    def unapply(e: Expression): Option[(Seq[Expression], Boolean)] = PartialFunction.condOpt(e) {
      case Invoke(Literal(parser: ParseUrlEvaluator, _), _, _, arguments, _, _, _, _) =>
        (arguments, parser.failOnError)
    }
  }

  /** Matches `encode` and `decode`: the name, input and charset, and whether it never fails. */
  object Transcoding {
    def unapply(e: Expression): Option[(String, Expression, Expression, Boolean)] =
      PartialFunction.condOpt(e) {
        case StaticInvoke(owner, _, name, Seq(input, charset, _, lax), _, _, _, _, _)
            if owner == classOf[Encode] || owner == classOf[StringDecode] =>
          (name, input, charset, lax == Literal.TrueLiteral)
      }
  }
}
