package org.apache.spark.sql.sne.exchange

import scala.annotation.tailrec

import org.apache.spark.{SparkContext, SparkEnv, SparkException}
import org.apache.spark.internal.config.SHUFFLE_IO_PLUGIN_CLASS
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution.{SparkPlan, SubqueryBroadcastExec}
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.sne.shims.{MinorShims, PlanShims, ShuffleShims}
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.Columns

/**
 * What the rest of the plugin needs of exchanges. To Spark they are ordinary row-based nodes, so it
 * puts no transitions around them; a native consumer finds them here and reads their blocks.
 */
object Exchanges {

  /** Why one of Spark's exchanges, or a pruning subquery, has no native form. */
  def refusal(plan: SparkPlan): Option[String] = plan match {
    case shuffle: ShuffleExchangeExec => ShuffleRoot.refusal(shuffle.outputPartitioning)
    case keys: SubqueryBroadcastExec => Columns.keyRefusal(keys.buildKeys)
    case _ => None
  }

  /** Whether the engine writes shuffle files itself, rather than through the shuffle manager. */
  def ownsShuffleFiles: Boolean =
    MinorShims.shuffleManager.getClass == classOf[SortShuffleManager] &&
      SparkEnv.get.conf.get(SHUFFLE_IO_PLUGIN_CLASS) == classOf[LocalDiskShuffleDataIO].getName

  /** Whether Spark compares the rows of a map task that runs again with those of its first run. */
  def checksumsRows: Boolean = ShuffleShims.checksumsRows

  def convert(plan: SparkPlan): SparkPlan = plan match {
    case shuffle: ShuffleExchangeExec =>
      import shuffle.{advisoryPartitionSize, child, outputPartitioning, shuffleOrigin}
      SneShuffleExchangeExec(outputPartitioning, child, shuffleOrigin, advisoryPartitionSize)
    case BroadcastExchangeExec(mode, child) => SneBroadcastExchangeExec(mode, child)
    case keys @ SubqueryBroadcastExec(name, _, buildKeys, child) =>
      SneSubqueryBroadcastExec(name, PlanShims.indicesOf(keys), buildKeys, child)
    case _ => throw SparkException.internalError(s"${plan.nodeName} is not an exchange")
  }

  /** The blocks of `plan`, if it reads a native shuffle. */
  def input(stage: StageBuilder, plan: SparkPlan): Option[Fragment] =
    Option.when(exchangeOf(plan).isInstanceOf[SneShuffleExchangeExec]) {
      plan.execute().asInstanceOf[ShuffledRowsRDD].blocks.addTo(stage, plan.output)
    }

  /** Waits for a join's broadcast side, and gives it with an id that is unique to its data. */
  def broadcast(stage: StageBuilder, plan: SparkPlan): (Fragment, String) = plan match {
    case replicated: SneReplicateExec => (stage.child(replicated), replicated.dataId)
    case _ => received(stage, plan)
  }

  private def received(stage: StageBuilder, plan: SparkPlan): (Fragment, String) = {
    val exchange = exchangeOf(plan) match {
      case native: SneBroadcastExchangeExec => native
      // Spark's table has lost the rows' order and those with null keys, so they are read again.
      case other => convert(other).asInstanceOf[SneBroadcastExchangeExec]
    }
    (exchange.awaitBlocks().addTo(stage, plan.output), exchange.runId.toString)
  }

  /** Brings all rows to one task, through a shuffle that is no node of Spark's plan. */
  def singlePartition(stage: StageBuilder, fragment: Fragment): Fragment = {
    val metrics = new ShuffleMetrics(SparkContext.getActive.get)
    val shuffle = BlockShuffle(stage, null, fragment, SinglePartition, metrics)
    shuffle.readAll().addTo(stage, fragment.output)
  }

  /** Looks through the nodes that Spark puts between an exchange and its consumer. */
  @tailrec
  private def exchangeOf(plan: SparkPlan): SparkPlan = plan match {
    case read: AQEShuffleReadExec => exchangeOf(read.child)
    case stage: ExchangeQueryStageExec => exchangeOf(stage.plan)
    case reused: ReusedExchangeExec => exchangeOf(reused.child)
    case _ => plan
  }
}
