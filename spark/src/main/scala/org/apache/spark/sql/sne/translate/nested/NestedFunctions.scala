package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.proto.Call.Laziness

/** Functions of structs, arrays and maps. */
object NestedFunctions extends FunctionFamily {

  private val own: PartialFunction[Expression, Translation] = {
    case e: NestedStep => carrying(e.name, e.children).copy(laziness = Some(Laziness.UNTIL_NULL))
    case e: CreateNamedStruct => carrying("named_struct", e.valExprs)
    case e: GetStructField => carrying("struct_field", e.children, e.ordinal.toLong)
    case Size(child, true) => SameAs(Coalesce(Seq(Size(child, false), Literal(-1))))
    case e: Size => carrying("size", e.children)
  }

  override val rows: PartialFunction[Expression, Translation] =
    Seq(Lambdas, ArrayFunctions, ArraySorts, Sequences, MapFunctions, NestedCasts)
      .foldLeft(own)(_ orElse _.rows)

  /** A call that takes values of any type. A row that has them compared checks that it can. */
  private[nested] def carrying(
      name: String,
      arguments: Seq[Expression],
      options: Long*): NativeCall = NativeCall(name, arguments, options, accepts = Types.isCarried)

  private[nested] def option(isSet: Boolean): Long = if (isSet) 1 else 0
}
