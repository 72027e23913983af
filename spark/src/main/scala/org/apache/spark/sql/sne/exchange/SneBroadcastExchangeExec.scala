package org.apache.spark.sql.sne.exchange

import java.util.concurrent.{ExecutorService, Future => JavaFuture, TimeoutException, TimeUnit}

import scala.concurrent.{Future, Promise}
import scala.util.control.NonFatal

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastMode,
  BroadcastPartitioning,
  Partitioning
}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.{SparkPlan, SQLExecution}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.internal.{SQLConf, StaticSQLConf}
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.shims.PlanShims
import org.apache.spark.sql.sne.stage.StageBuilder
import org.apache.spark.sql.types.LongType
import org.apache.spark.unsafe.map.BytesToBytesMap
import org.apache.spark.util.{SparkFatalException, ThreadUtils, Utils}

/**
 * Broadcasts its input as blocks, from which each executor builds one native table. Spark's own
 * relation is built from the same blocks, and broadcast too, only if one of Spark's nodes asks.
 */
case class SneBroadcastExchangeExec(mode: BroadcastMode, child: SparkPlan)
    extends BroadcastExchangeLike {

  override lazy val metrics: Map[String, SQLMetric] =
    Counter.metrics(sparkContext, List(Counter.Rows, Counter.RowBytes)) ++ Map(
      "collectTime" -> SQLMetrics.createTimingMetric(sparkContext, "time to collect"),
      "broadcastTime" -> SQLMetrics.createTimingMetric(sparkContext, "time to broadcast"))

  @transient private val timeoutSeconds = conf.broadcastTimeout
  @transient private lazy val completion = Promise[Broadcast[Any]]()

  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)

  override def runtimeStatistics: Statistics =
    Statistics(metrics(Counter.RowBytes.key).value, Some(metrics(Counter.Rows.key).value))

  /** The exchange runs only once, so its statistics must outlast a second run of the query. */
  override def resetMetrics(): Unit = ()

  override protected def completionFuture: Future[Broadcast[Any]] = {
    relationFuture
    completion.future
  }

  @transient override lazy val relationFuture: JavaFuture[Broadcast[Any]] =
    SQLExecution
      .withThreadLocalCaptured[Broadcast[Any]](session, SneBroadcastExchangeExec.threads) {
        try {
          sparkContext.addJobTag(jobTag)
          sparkContext.setInterruptOnCancel(true)
          val relation = new LazyRelation(broadcastBlocks(), toSparkRelation)
          completion.trySuccess(relation)
          relation
        } catch {
          case error: Throwable =>
            val failure = error match {
              case NonFatal(_) => error
              case memory: OutOfMemoryError =>
                new SparkFatalException(
                  QueryExecutionErrors.notEnoughMemoryToBuildAndBroadcastTableError(memory, Nil))
              case fatal => new SparkFatalException(fatal)
            }
            completion.tryFailure(failure)
            throw failure
        }
      }

  private[exchange] def awaitBlocks(): BroadcastBlocks = executeQuery(awaitRelation().blocks)

  override protected def doPrepare(): Unit = relationFuture

  override protected[sql] def doExecuteBroadcast[T](): Broadcast[T] =
    awaitRelation().forSpark.asInstanceOf[Broadcast[T]]

  override protected def doExecute(): RDD[InternalRow] =
    throw QueryExecutionErrors.executeCodePathUnsupportedError(nodeName)

  override protected def doCanonicalize(): SparkPlan =
    SneBroadcastExchangeExec(mode.canonicalized, child.canonicalized)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)

  private def awaitRelation(): LazyRelation =
    try relationFuture.get(timeoutSeconds, TimeUnit.SECONDS).asInstanceOf[LazyRelation]
    catch {
      case timeout: TimeoutException =>
        PlanShims.cancelOnTimeout(this)
        throw QueryExecutionErrors.executeBroadcastTimeoutError(timeoutSeconds, Some(timeout))
    }

  private def broadcastBlocks(): BroadcastBlocks = {
    val (pieces, collectTime) = Utils.timeTakenMs(BroadcastBlocks.collect(this))
    val rowCount = pieces.map(_._2).sum
    checkLimits(rowCount, metrics(Counter.RowBytes.key).value)
    val (broadcast, broadcastTime) =
      Utils.timeTakenMs(sparkContext.broadcastInternal(pieces.map(_._1), serializedOnly = true))

    val measured = List(
      metrics(Counter.Rows.key) -> rowCount,
      metrics("collectTime") -> collectTime,
      metrics("broadcastTime") -> broadcastTime)
    for ((metric, value) <- measured) metric.set(value)
    val executionId = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, executionId, measured.map(_._1))
    new BroadcastBlocks(broadcast, rowCount)
  }

  /** Spark's limits, which also keep its own relation possible. */
  private def checkLimits(rowCount: Long, size: Long): Unit = {
    val maxRows = mode match {
      case HashedRelationBroadcastMode(key, _) if key.map(_.dataType) != List(LongType) =>
        (BytesToBytesMap.MAX_CAPACITY / 1.5).toLong
      case _ => 512000000L
    }
    if (rowCount >= maxRows) {
      throw QueryExecutionErrors.cannotBroadcastTableOverMaxTableRowsError(maxRows, rowCount)
    }
    val maxSize = PlanShims.maxBroadcastBytes(conf)
    if (size >= maxSize) {
      throw QueryExecutionErrors.cannotBroadcastTableOverMaxTableBytesError(maxSize, size)
    }
  }

  private def toSparkRelation(blocks: BroadcastBlocks): Broadcast[Any] = {
    val stage = new StageBuilder
    val relation = RowStages.runAlone(stage, blocks.addTo(stage, output)) { rows =>
      mode.transform(rows.map(_.copy()), Some(blocks.rowCount))
    }
    sparkContext.broadcastInternal[Any](relation, serializedOnly = true)
  }
}

object SneBroadcastExchangeExec {
  private lazy val threads = newThreads("sne-broadcast")

  private[exchange] def newThreads(name: String): ExecutorService =
    ThreadUtils.newDaemonCachedThreadPool(
      name,
      SQLConf.get.getConf(StaticSQLConf.BROADCAST_EXCHANGE_MAX_THREAD_THRESHOLD))
}

/**
 * What Spark holds as the exchange's result. It stays on the driver, where adaptive execution reads
 * its value only to see whether the keys of a NOT IN include a null.
 */
private final class LazyRelation(
    val blocks: BroadcastBlocks,
    build: BroadcastBlocks => Broadcast[Any])
    extends Broadcast[Any](blocks.pieces.id) {

  lazy val forSpark: Broadcast[Any] = build(blocks)

  override protected def getValue(): Any = forSpark.value
  override protected def doUnpersist(blocking: Boolean): Unit = blocks.pieces.unpersist(blocking)
  override protected def doDestroy(blocking: Boolean): Unit = blocks.pieces.destroy(blocking)
}
