package org.apache.spark.sql.sne.shims

import java.util.ArrayList

import org.apache.spark.memory.SparkOutOfMemoryError
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.JoinType
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.{InSubqueryExec, SparkPlan, SubqueryBroadcastExec}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, BroadcastExchangeLike}
import org.apache.spark.sql.internal.SQLConf

/** As Spark 4's, which says what each member is for. An abstract class here has no instances. */
private[sne] object PlanShims {
  sealed abstract class OneRowRelationExec extends SparkPlan
  type WriteFilesExecBase = WriteFilesExec

  def isSingleJoin(joinType: JoinType): Boolean = false
  def secondMatchError(): Throwable = QueryExecutionErrors.multipleRowSubqueryError(null)

  def outOfMemoryError(message: String): Throwable = new SparkOutOfMemoryError(s"SNE: $message")

  def maxBroadcastBytes(conf: SQLConf): Long = BroadcastExchangeExec.MAX_BROADCAST_TABLE_BYTES

  def cancelOnTimeout(exchange: BroadcastExchangeLike): Unit = {
    exchange.session.sparkContext.cancelJobsWithTag(exchange.jobTag)
    exchange.relationFuture.cancel(true)
  }

  def isDynamicPruning(e: InSubqueryExec): Boolean = !e.shouldBroadcast

  def indicesOf(keys: SubqueryBroadcastExec): Seq[Int] = Seq(keys.index)

  def pruningKeys(indices: Seq[Int], buildKeys: Seq[Expression], child: SparkPlan): SparkPlan =
    SubqueryBroadcastExec("", indices.head, buildKeys, child)
}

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
      indent)
}
