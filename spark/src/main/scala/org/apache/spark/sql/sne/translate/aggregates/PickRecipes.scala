package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.sne.translate.EngineCall.flags
import org.apache.spark.sql.sne.translate.nested.OrderKey
import org.apache.spark.sql.types._

/** The aggregates that pick one of their values. */
private[aggregates] object PickRecipes {

  val rows: PartialFunction[AggregateFunction, Recipe] = {
    case Min(x) if Types.isScalarKey(x.dataType) => Recipe.direct("min", Seq(x), Seq(x.dataType))
    case Max(x) if Types.isScalarKey(x.dataType) => Recipe.direct("max", Seq(x), Seq(x.dataType))
    case Min(x) if Types.isKey(x.dataType) => extreme(Seq(x), isGreatest = false)
    case Max(x) if Types.isKey(x.dataType) => extreme(Seq(x), isGreatest = true)
    case MinBy(x, key) if Types.isKey(key.dataType) => extreme(Seq(x, key), isGreatest = false)
    case MaxBy(x, key) if Types.isKey(key.dataType) => extreme(Seq(x, key), isGreatest = true)
    case First(x, ignoresNulls) => Recipe(Seq(pick("first", x, ignoresNulls)))
    case Last(x, ignoresNulls) => Recipe(Seq(pick("last", x, ignoresNulls)))
    case e: PivotFirst if comparesPlainly(e) => pivot(e)
  }

  private def pick(name: String, x: Expression, ignoresNulls: Boolean): NativeAggregate =
    NativeAggregate(name, Seq(x), Seq(x.dataType, BooleanType), flags(ignoresNulls))

  /** The last of `columns` is the key. Of equal keys, `max` keeps the first and `max_by` the last. */
  private def extreme(columns: Seq[Expression], isGreatest: Boolean): Recipe = {
    val isNested = Types.isNested(columns.last.dataType)
    def keyFirst(row: Seq[Expression]) = OrderKey.of(row.last) +: (if (isNested) row else row.init)
    val arguments = keyFirst(columns)
    val options = flags(isGreatest, columns.length > 1)
    Recipe(
      Seq(NativeAggregate("extreme_by", arguments, arguments.map(_.dataType), options)),
      outputs => if (isNested) outputs.head.tail else outputs.head.tail :+ outputs.head.head,
      buffer => Seq(keyFirst(buffer)))
  }

  /** Spark looks its pivot values up in a Scala map. */
  private def comparesPlainly(e: PivotFirst): Boolean =
    e.indexSize == e.pivotColumnValues.length && (e.pivotColumn.dataType match {
      case FloatType | DoubleType | BinaryType | NullType => false
      case other => Types.isBasic(other)
    })

  private def pivot(e: PivotFirst): Recipe = Recipe(
    e.pivotColumnValues.map { wanted =>
      val isWanted = EqualNullSafe(e.pivotColumn, Literal(wanted, e.pivotColumn.dataType))
      pick("last", If(isWanted, e.valueColumn, Literal(null, e.valueDataType)), ignoresNulls = true)
    },
    _.map(_.head),
    _.map(value => Seq(value, IsNotNull(value))),
    Some(outputs => CreateArray(outputs.map(_.head))))
}
