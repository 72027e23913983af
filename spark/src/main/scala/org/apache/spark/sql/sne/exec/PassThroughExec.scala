package org.apache.spark.sql.sne.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/** A node that is only there to be seen in EXPLAIN. */
trait PassThroughExec extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override def logicalLink: Option[LogicalPlan] = child.logicalLink

  override def executeCollect(): Array[InternalRow] = child.executeCollect()
  override def executeTake(n: Int): Array[InternalRow] = child.executeTake(n)
  override def executeTail(n: Int): Array[InternalRow] = child.executeTail(n)
  override def executeToIterator(): Iterator[InternalRow] = child.executeToIterator()
  override protected def doExecute(): RDD[InternalRow] = child.execute()
  override protected def doCanonicalize(): SparkPlan = child.canonicalized
}
