package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.expressions.{
  And,
  Attribute,
  AttributeSeq,
  Expression,
  IsNotNull
}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.{ExpressionBuilder, Types}

/** Puts a scan's conditions in the form that lets the engine test each column once. */
private[scan] object ScanConditions {

  /** The conjuncts' subqueries must have finished. */
  def addTo(
      scan: proto.Scan.Builder,
      conjuncts: Seq[Expression],
      columns: Seq[Attribute],
      expressions: ExpressionBuilder): Unit = {
    val input = AttributeSeq(columns)
    def positions(condition: Expression): Seq[Int] =
      condition.references.toSeq.map(column => input.indexOf(column.exprId)).sorted

    val (notNull, others) = conjuncts.partitionMap {
      case IsNotNull(column: Attribute) => Left(input.indexOf(column.exprId))
      case other => Right(other)
    }
    notNull.distinct.foreach(scan.addNotNull)
    val byColumns = others.groupBy(positions)
    for (read <- others.map(positions).distinct) {
      scan.addConditions(expressions.add(byColumns(read).reduce(And), columns))
    }
    for {
      conjunct <- conjuncts
      position <- positions(conjunct)
      // Statistics order strings by their bytes, whatever their collation.
      if Types.isScalarKey(columns(position).dataType)
      restriction <- new Restrictions(columns(position)).impliedBy(conjunct)
    } scan.addRestrictions(restriction.setColumn(position))
  }
}
