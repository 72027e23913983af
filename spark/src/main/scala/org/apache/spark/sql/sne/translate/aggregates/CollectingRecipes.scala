package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.sne.shims.ExpressionShims.ListAgg
import org.apache.spark.sql.sne.translate.EngineCall.{flags, retype}
import org.apache.spark.sql.types._

/** The aggregates that keep their values, or a count of each. */
private[aggregates] object CollectingRecipes {

  val rows: PartialFunction[AggregateFunction, Recipe] = {
    case e: CollectList => collect("collect_list", e.child)(identity)
    case e: CollectSet if hasPlainEquality(e.child.dataType) =>
      collect("collect_set", e.child)(identity)
    case e: ListAgg if e.children.forall(part => Types.isKey(part.dataType)) => listAgg(e)
    case e: PercentileBase if countsEachRowOnce(e) => frequencies(e, e.child)
    case e: Mode if hasPlainEquality(e.child.dataType) => frequencies(e, e.child)
  }

  /** Spark boxes binary values in another form, and compares the floats of nested ones two ways. */
  private def hasPlainEquality(dataType: DataType): Boolean =
    Types.isKey(dataType) && dataType != BinaryType && !(Types.isNested(dataType) &&
      dataType.existsRecursively(leaf => leaf == FloatType || leaf == DoubleType))

  private def countsEachRowOnce(e: PercentileBase): Boolean =
    e.child.dataType.isInstanceOf[NumericType] && PartialFunction.cond(e.frequencyExpression) {
      case Folded(frequency: Number) => frequency.longValue == 1
    }

  /** Spark's buffer is a row whose one field is the array. */
  private def collect(name: String, x: Expression)(result: Expression => Expression): Recipe = {
    val array = ArrayType(x.dataType, containsNull = false)
    Recipe.serialised(NativeAggregate(name, Seq(x), Seq(array)))(
      values => retype(CreateStruct(Seq(values)), BinaryType),
      buffer => GetStructField(retype(buffer, new StructType().add("values", array)), 0),
      result)
  }

  private def listAgg(e: ListAgg): Recipe = {
    val row = CreateStruct(e.child +: e.orderExpressions.map(_.child))
    val element =
      if (e.needSaveOrderValue) If(IsNull(e.child), Literal(null, row.dataType), row) else e.child
    val delimiter =
      Option(e.delimiter.eval()).fold(Literal.default(e.dataType))(Literal(_, e.dataType))
    val order = e.orderExpressions.flatMap { key =>
      flags(key.direction == Descending, key.nullOrdering == NullsFirst)
    }
    collect("collect_list", element)(texts =>
      EngineCall("list_agg", Seq(texts, delimiter), e.dataType, order))
  }

  private def frequencies(e: TypedAggregateWithHashMapAsBuffer, x: Expression): Recipe = {
    val map = MapType(x.dataType, LongType, valueContainsNull = false)
    Recipe.serialised(NativeAggregate("frequencies", Seq(x), Seq(map)))(
      counts => EngineCall("frequencies_to_buffer", Seq(counts), BinaryType),
      buffer => EngineCall("frequencies_from_buffer", Seq(buffer), map),
      FrequencyResult(e, _))
  }
}
