package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._

/** Functions of structs, arrays and maps. */
object NestedFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: CreateNamedStruct => NativeCall("named_struct", e.valExprs, accepts = Types.isCarried)
    case e: GetStructField =>
      NativeCall("struct_field", e.children, Seq(e.ordinal.toLong), accepts = Types.isCarried)
  }
}
