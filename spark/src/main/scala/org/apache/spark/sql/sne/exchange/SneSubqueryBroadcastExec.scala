package org.apache.spark.sql.sne.exchange

import java.util.concurrent.Future

import scala.collection.mutable
import scala.concurrent.duration.Duration

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{And, Attribute, Expression, IsNotNull}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto.Filter
import org.apache.spark.sql.sne.shims.PlanShims
import org.apache.spark.sql.sne.stage.StageBuilder
import org.apache.spark.util.ThreadUtils

/**
 * The keys for dynamic partition pruning: the distinct values of some of a join's build keys, read
 * on the driver from the blocks that the join's own exchange broadcast.
 */
case class SneSubqueryBroadcastExec(
    name: String,
    indices: Seq[Int],
    buildKeys: Seq[Expression],
    child: SparkPlan)
    extends BaseSubqueryExec
    with UnaryExecNode {

  override def output: Seq[Attribute] = PlanShims.pruningKeys(indices, buildKeys, child).output

  override lazy val metrics: Map[String, SQLMetric] =
    Counter.metrics(sparkContext, List(Counter.Rows))

  @transient private lazy val keys: Future[Array[InternalRow]] = {
    val executionId = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLExecution.withThreadLocalCaptured(session, SneSubqueryBroadcastExec.threads) {
      SQLExecution.withExecutionId(session, executionId) {
        val rows = distinctKeys()
        metrics(Counter.Rows.key).set(rows.length.toLong)
        SQLMetrics.postDriverMetricUpdates(sparkContext, executionId, metrics.values.toSeq)
        rows
      }
    }
  }

  override def executeCollect(): Array[InternalRow] = ThreadUtils.awaitResult(keys, Duration.Inf)

  override def stringArgs: Iterator[Any] = super.stringArgs ++ Iterator(s"[id=#$id]")

  override protected def doPrepare(): Unit = keys

  override protected def doExecute(): RDD[InternalRow] =
    throw QueryExecutionErrors.executeCodePathUnsupportedError(nodeName)

  override protected def doCanonicalize(): SparkPlan = {
    val normalised = buildKeys.map(QueryPlan.normalizeExpressions(_, child.output))
    SneSubqueryBroadcastExec("dpp", indices, normalised, child.canonicalized)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)

  private def distinctKeys(): Array[InternalRow] = {
    val exchange = child match {
      case adaptive: AdaptiveSparkPlanExec => adaptive.finalPhysicalPlan
      case other => other
    }
    val stage = new StageBuilder
    val table = Exchanges.broadcast(stage, exchange)._1.withOutput(child.output)
    val canMatch =
      stage.expressions.add(buildKeys.map(IsNotNull).reduce[Expression](And), table.output)
    val matching =
      stage.unary(null, table, table.output)(
        _.setFilter(Filter.newBuilder().setCondition(canMatch)))
    RowStages.runAlone(stage, stage.project(null, matching, indices.map(buildKeys), output)) {
      rows =>
        val distinct = mutable.LinkedHashSet.empty[InternalRow]
        for (row <- rows if !distinct(row)) distinct += row.copy()
        distinct.toArray
    }
  }
}

object SneSubqueryBroadcastExec {
  // Its own pool: these threads wait for the exchanges' threads.
  private lazy val threads = SneBroadcastExchangeExec.newThreads("sne-pruning")
}
