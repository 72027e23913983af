package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.window.{Partial, WindowGroupLimitExec}
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}
import org.apache.spark.sql.sne.translate.{Columns, SortKeys}
import org.apache.spark.sql.sne.translate.WindowCalls.AsRanking

/** @param isSorted if not, rows come and go in any order, and some past the limit may remain */
case class SneWindowGroupLimitExec(
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    rankLikeFunction: Expression,
    limit: Int,
    isSorted: Boolean,
    child: SparkPlan)
    extends UnaryExecNode
    with SneExec {

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = if (isSorted) child.outputOrdering else Nil
  override protected def extraCounters: Seq[Counter] =
    if (isSorted) Nil else Seq(Counter.PeakMemory)

  override def addTo(stage: StageBuilder): Fragment = {
    val ranking = AsRanking.unapply(rankLikeFunction).get.getKind
    new OrderNodes(stage, this)
      .groupLimit(stage.child(child), partitionSpec, orderSpec, ranking, limit, !isSorted)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneWindowGroupLimitExec {
  def refusal(limit: WindowGroupLimitExec): Option[String] =
    Columns.keyRefusal(limit.partitionSpec).orElse(SortKeys.refusal(limit.orderSpec))

  /**
   * A partial limit goes without the sort that Spark put below it. Nothing misses that order, since
   * Spark keeps a partial limit only where a shuffle follows. The extra rows that it then lets
   * through depend on the order of its input, which a shuffle's checksum must not.
   */
  def apply(limit: WindowGroupLimitExec): SneWindowGroupLimitExec = {
    val unsorted = PartialFunction.condOpt(limit.child) {
      case SneSortExec(order, false, input)
          if limit.mode == Partial && order == limit.requiredChildOrdering.head &&
            !Exchanges.checksumsRows =>
        input
    }
    SneWindowGroupLimitExec(
      limit.partitionSpec,
      limit.orderSpec,
      limit.rankLikeFunction,
      limit.limit,
      isSorted = unsorted.isEmpty,
      unsorted.getOrElse(limit.child))
  }
}
