package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.shims.ExpressionShims.MapSort
import org.apache.spark.sql.sne.translate.nested.ArrayFunctions.elementType
import org.apache.spark.sql.sne.translate.nested.NestedFunctions.{carrying, option}
import org.apache.spark.sql.types._

/** Functions of maps, but for those that take a lambda. */
private[nested] object MapFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: MapKeys => carrying("map_part", e.children, 0L)
    case e: MapValues => carrying("map_part", e.children, 1L)
    case e: GetMapValueUtil if hasPlainKeys(e.left) => carrying("map_value", e.children)
    case e: MapEntries if Types.isCarried(e.dataType) =>
      SameAs(Lambdas.let(e.child) { map =>
        Lambdas.eachOfAll(entries(map)) { entry =>
          CreateNamedStruct(Seq(Literal("key"), entry(0), Literal("value"), entry(1)))
        }
      })
    case e: MapSort if hasPlainKeys(e) =>
      val defers =
        CodeGenerator.isPrimitiveType(mapType(e).valueType) && mapType(e).valueContainsNull
      carrying("map_sort", e.children, option(defers)).copy(risk = Risk(false, defers))

    case e: CreateMap if e.children.nonEmpty && hasPlainKeys(e) =>
      if (areDistinctConstants(e.keys)) SameAs(mapOf(CreateArray(e.keys), CreateArray(e.values)))
      else building("map", e, Laziness.EAGER)
    case e: MapFromArrays if hasPlainKeys(e) => building("map_from_arrays", e)
    case e: MapFromEntries if hasPlainKeys(e) => building("map_from_entries", e)
    case e: MapConcat if e.children.nonEmpty && hasPlainKeys(e) => building("map_concat", e)
  }

  /** The arrays of a map's keys and of its values. */
  def entries(map: Expression): Seq[Expression] = Seq(MapKeys(map), MapValues(map))

  /** A map whose keys are not checked. */
  def mapOf(keys: Expression, values: Expression): Expression =
    NestedStep("map_of", Seq(keys, values), MapType(elementType(keys), elementType(values)))

  private def mapType(map: Expression): MapType = map.dataType.asInstanceOf[MapType]

  private def hasPlainKeys(value: Expression): Boolean = value.dataType match {
    case map: MapType => Types.isKey(map.keyType) && Types.isCarried(map)
    case _ => false
  }

  /** Only for the usual types, whose values are equal in Scala just if they are as keys. */
  private def areDistinctConstants(keys: Seq[Expression]): Boolean = {
    val values = keys.collect {
      case Literal(value, StringType | _: IntegralType) if value != null => value
    }
    values.distinct.length == keys.length
  }

  private def building(
      name: String,
      e: Expression,
      laziness: Laziness = Laziness.UNTIL_NULL): Translation = {
    val policy = SQLConf.get.getConf(SQLConf.MAP_KEY_DEDUP_POLICY)
    carrying(name, e.children, option(policy.toString == "LAST_WIN"))
      .copy(risk = Risk.Fails, laziness = Some(laziness))
  }
}
