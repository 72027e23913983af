package org.apache.spark.sql.sne.shims

import java.util.ArrayList

import org.apache.spark.memory.SparkOutOfMemoryError
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.{JoinType, LeftSingle}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution
import org.apache.spark.sql.execution.{InSubqueryExec, SparkPlan, SubqueryBroadcastExec}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.internal.SQLConf

/** The parts of plans that Spark 3 lacks, or spells otherwise. */
private[sne] object PlanShims {
  type OneRowRelationExec = execution.OneRowRelationExec
  type WriteFilesExecBase = execution.datasources.WriteFilesExecBase

  /** The join of a scalar subquery, for which a second match is an error. */
  def isSingleJoin(joinType: JoinType): Boolean = joinType == LeftSingle
  def secondMatchError(): Throwable = QueryExecutionErrors.scalarSubqueryReturnsMultipleRows()

  def outOfMemoryError(message: String): Throwable = {
    val parameters = java.util.Map.of("consumerToSpill", "SNE", "message", message)
    new SparkOutOfMemoryError("SPILL_OUT_OF_MEMORY", parameters)
  }

  def maxBroadcastBytes(conf: SQLConf): Long = conf.maxBroadcastTableSizeInBytes

  def cancelOnTimeout(exchange: BroadcastExchangeLike): Unit =
    exchange.cancelBroadcastJob(Some("The broadcast timed out."))

  def isDynamicPruning(e: InSubqueryExec): Boolean = e.isDynamicPruning

  /** The positions of the build keys that prune. */
  def indicesOf(keys: SubqueryBroadcastExec): Seq[Int] = keys.indices

  def pruningKeys(indices: Seq[Int], buildKeys: Seq[Expression], child: SparkPlan): SparkPlan =
    SubqueryBroadcastExec("", indices, buildKeys, child)
}

/** A node that prints another plan in its place. */
private[sne] trait PrintsOtherPlan extends SparkPlan {
  protected def printed: SparkPlan

  override def generateTreeString(
      depth: Int,
      lastChildren: ArrayList[Boolean],
      append: String => Unit,
      verbose: Boolean,
      prefix: String,
      addSuffix: Boolean,
      maxFields: Int,
      printNodeId: Boolean,
      printOutputColumns: Boolean,
      indent: Int): Unit =
    printed.generateTreeString(
      depth,
      lastChildren,
      append,
      verbose,
      prefix,
      addSuffix,
      maxFields,
      printNodeId,
      printOutputColumns,
      indent)
}
