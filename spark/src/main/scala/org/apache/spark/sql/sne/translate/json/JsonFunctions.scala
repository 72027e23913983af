package org.apache.spark.sql.sne.translate
package json

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.sne.shims.ExpressionShims.{parseJsonPath, JsonUtility, ToJson}
import org.apache.spark.sql.sne.translate.time.ZoneTables
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Reading and writing JSON. See function/json for the options and tables. */
object JsonFunctions extends FunctionFamily {

  private val FieldStep = -1L
  private val EveryElementStep = -2L

  /** A document is an argument twice over, so translating calls within calls doubles each time. */
  private val MaxDocumentHeight = 12

  override val rows: PartialFunction[Expression, Translation] = {
    case GetJsonObject(Document(text), Folded(path: UTF8String)) =>
      parseJsonPath(path.toString).flatMap(steps) match {
        case Some(found) =>
          val names = found.flatMap(_._2).map(_.getBytes(UTF_8))
          read("json_path", text).copy(options = found.map(_._1), tables = () => names)
        case None => SameAs(Literal(null, StringType))
      }
    case JsonField(Document(text), Folded(name: UTF8String)) =>
      read("json_field", text).copy(tables = () => Seq(name.toString.getBytes(UTF_8)))
    case JsonUtility("lengthOfJsonArray", Document(text)) => read("json_length", text)
    case JsonUtility("jsonObjectKeys", Document(text)) => read("json_keys", text)
    case e: JsonToStructs if Document.unapply(e.child).nonEmpty && isReadable(e) =>
      fromJson(e, e.child)
    case ToJson(e) if e.options.isEmpty && isConvertible(e.child.dataType) => toJson(e)
  }

  private object Document {
    def unapply(text: Expression): Option[Expression] = Option.when(
      text.dataType == StringType && text.deterministic && fits(text, MaxDocumentHeight))(text)
  }

  private def fits(tree: Expression, height: Int): Boolean =
    height > 0 && tree.children.forall(fits(_, height - 1))

  private def read(name: String, text: Expression): NativeCall = NativeCall(
    name,
    Seq(text, EngineCall("json_tape", Seq(text), BinaryType)),
    risk = Risk.Defers,
    accepts = Types.isKey)

  /** None for a path with `.*`, which matches nothing. Spark's steps are private. */
  private def steps(path: List[Any]): Option[List[(Long, Option[String])]] =
    path.map(_.asInstanceOf[scala.Product]) match {
      case Nil => Some(Nil)
      case _ :: field :: _ if field.productPrefix == "Named" =>
        steps(path.drop(2)).map((FieldStep, Some(field.productElement(0).toString)) :: _)
      case first :: index :: _ if first.productPrefix == "Subscript" =>
        val step = index.productIterator.collectFirst { case at: Long => at }
        steps(path.drop(2)).map((step.getOrElse(EveryElementStep), None) :: _)
      case _ => None
    }

  private def isReadable(e: JsonToStructs): Boolean = {
    val corrupt = SQLConf.get.columnNameOfCorruptRecord
    e.options.keys.forall(_.equalsIgnoreCase("mode")) &&
    e.options.values.forall(mode => Seq("PERMISSIVE", "FAILFAST").exists(mode.equalsIgnoreCase)) &&
    isConvertible(e.dataType) && !fieldNames(e.dataType).contains(corrupt)
  }

  private def isConvertible(dataType: DataType): Boolean = dataType match {
    case StructType(fields) =>
      fields.map(_.name).distinct.length == fields.length &&
      fields.forall(field =>
        isConvertible(field.dataType) && field.getExistenceDefaultValue().isEmpty)
    case ArrayType(element, _) => isConvertible(element)
    case MapType(StringType | _: IntegralType, value, _) => isConvertible(value)
    case DateType | TimestampType =>
      SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY
    case StringType | BooleanType | _: NumericType => true
    case _ => false
  }

  private def fieldNames(dataType: DataType): Seq[String] = dataType match {
    case struct: StructType =>
      struct.map(_.name) ++ struct.flatMap(field => fieldNames(field.dataType))
    case ArrayType(element, _) => fieldNames(element)
    case MapType(_, value, _) => fieldNames(value)
    case _ => Nil
  }

  private def withNames(call: NativeCall, e: TimeZoneAwareExpression, dataType: DataType) = {
    val names = fieldNames(dataType)
    val zone = if (dataType.existsRecursively(_ == TimestampType)) ZoneTables.of(e) else () => Nil
    call.copy(
      options = names.length.toLong +: call.options,
      tables = () => names.map(_.getBytes(UTF_8)) ++ zone())
  }

  /** A date that only Spark's old parser takes is an error in every mode. */
  private def fromJson(e: JsonToStructs, text: Expression): Translation = {
    val fails = e.options.nonEmpty || e.dataType.existsRecursively(_.isInstanceOf[DatetimeType])
    withNames(read("from_json", text).copy(risk = Risk(fails, defers = true)), e, e.dataType)
  }

  private def toJson(e: StructsToJson): Translation = {
    val options = EngineCall.flags(SQLConf.get.jsonGeneratorIgnoreNullFields)
    val call = NativeCall("to_json", e.children, options, risk = Risk.Defers, accepts = Types.isKey)
    withNames(call, e, e.child.dataType)
  }
}
