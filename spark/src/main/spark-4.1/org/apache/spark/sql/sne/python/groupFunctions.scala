package org.apache.spark.sql.sne.python

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.translate.{Columns, SortKeys}

/** A node whose input is sorted by `keys`. As in Spark, a group is the rows that sort as equal. */
private[python] trait SneGroupedPythonExec extends SnePythonExec {

  protected def keys: Seq[Expression]

  protected def comparedKeys: Some[Seq[Expression]] =
    Some(SortKeys.values(keys.map(SortOrder(_, Ascending))))

  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def refusal: Option[String] = Columns.keyRefusal(keys).orElse(super.refusal)
}

/** `applyInPandas` and `applyInArrow`. The child's columns are the keys and then the table's. */
case class SneFlatMapGroupsInBatchExec(
    keys: Seq[Attribute],
    function: PythonUDF,
    output: Seq[Attribute],
    takesArrow: Boolean,
    child: SparkPlan)
    extends SneGroupedPythonExec {

  override def nodeName: String =
    if (takesArrow) "SneFlatMapGroupsInArrow" else "SneFlatMapGroupsInPandas"

  @transient override private[python] lazy val call: PythonCall = {
    val table = child.output.drop(keys.length)
    val sent = keys.filterNot(key => table.exists(key.semanticEquals)) ++ table
    val keyPositions = keys.map(key => sent.indexWhere(key.semanticEquals))
    val positions = keys.length +: (keyPositions ++ sent.indices.takeRight(table.length))
    PythonCall
      .ofTable(function, function.evalType, positions.length +: positions, sent, output)
      .copy(sendsStruct = takesArrow, groupKeys = comparedKeys)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

case class SneArrowAggregatePythonExec(
    keys: Seq[NamedExpression],
    aggregates: Seq[AggregateExpression],
    resultExpressions: Seq[NamedExpression],
    evalType: Int,
    child: SparkPlan)
    extends SneGroupedPythonExec {

  override def output: Seq[Attribute] = resultExpressions.map(_.toAttribute)

  override protected def projections: Seq[Expression] = resultExpressions

  @transient override private[python] lazy val call: PythonCall = {
    val functions = aggregates.map(_.aggregateFunction.asInstanceOf[PythonUDAF])
    PythonCall
      .ofColumns(evalType, functions, aggregates.map(_.resultAttribute))
      .copy(groupKeys = comparedKeys, passed = keys, passesOneRowPerGroup = true)
  }

  override def refusal: Option[String] =
    if (keys.exists(_.metadata.contains(SessionWindow.marker))) Some("no native session window")
    else super.refusal

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
