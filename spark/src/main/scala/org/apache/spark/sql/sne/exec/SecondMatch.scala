package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.LeafExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.sne.shims.PlanShims
import org.apache.spark.sql.types.{BooleanType, DataType}

/** Raises the error of a scalar subquery, planned as a single join, that gives a second row. */
private[exec] final case class SecondMatch() extends LeafExpression with CodegenFallback {
  override def dataType: DataType = BooleanType
  override def nullable: Boolean = true
  override def eval(input: InternalRow): Any = throw PlanShims.secondMatchError()
}
