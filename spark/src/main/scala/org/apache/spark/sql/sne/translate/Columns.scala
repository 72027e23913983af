package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions.Expression

/** Why the engine cannot make columns of some expressions: the first reason found. */
object Columns {

  def refusal(columns: Seq[Expression]): Option[String] =
    columns.iterator.flatMap(ExpressionSupport.refusal).nextOption()

  /** For columns that an operator groups, joins, sorts or partitions by. */
  def keyRefusal(keys: Seq[Expression]): Option[String] =
    refusal(keys).orElse(keys.map(_.dataType).collectFirst {
      case other if !Types.isKey(other) => s"a key of type ${other.sql} is not supported"
    })
}
