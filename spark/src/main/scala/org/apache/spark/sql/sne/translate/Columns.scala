package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions.Expression

/** Why the engine cannot make columns of some expressions: the first reason found. */
object Columns {

  /** For columns that an operator works on. */
  def refusal(columns: Seq[Expression]): Option[String] =
    first(columns)(e => ExpressionSupport.refusal(e).orElse(Types.refusal(e.dataType)))

  /**
   * For a node's results, which may also be structs, as when Spark merges scalar subqueries. No
   * native node takes a struct as input, so these leave as rows.
   */
  def resultRefusal(columns: Seq[Expression]): Option[String] =
    first(columns)(ExpressionSupport.refusal)

  private def first(columns: Seq[Expression])(check: Expression => Option[String]): Option[String] =
    columns.iterator.flatMap(check).nextOption()
}
