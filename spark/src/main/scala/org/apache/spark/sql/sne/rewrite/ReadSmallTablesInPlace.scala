package org.apache.spark.sql.sne.rewrite

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.{BroadcastMode, Partitioning}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.trees.TreePattern.{IN_SUBQUERY_EXEC, PLAN_EXPRESSION}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, Exchange}
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, BroadcastNestedLoopJoinExec}
import org.apache.spark.sql.sne.exchange.{
  SneBroadcastExchangeExec,
  SneReplicateExec,
  SneSubqueryBroadcastExec
}
import org.apache.spark.sql.sne.exec.{PreviewExec, SneBroadcastHashJoinExec}
import org.apache.spark.sql.sne.scan.{SneScanExec, V2Source}
import org.apache.spark.sql.sne.shims.PlanShims.maxBroadcastBytes
import org.apache.spark.sql.sne.stage.SneExec
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * Has each executor read a join's small side itself, in the stage that joins it, if that side is a
 * few files or a finished shuffle. A broadcast takes a job and a round of adaptive planning, which
 * cost far more than the reading. A side that may exceed Spark's maximum for a broadcast is left to
 * the exchange, which checks that.
 */
private[sne] object ReadSmallTablesInPlace {
  private val MaxFiles = 4

  /** How many times its files' size a table may take as rows. */
  private val Expansion = 100

  private val FileCount = TreeNodeTag[Int]("sne.fileCount")
  private val WasHidden = TreeNodeTag[Unit]("sne.hiddenBroadcast")

  /** Keeps adaptive execution from making stages of such broadcasts. */
  def hide(plan: SparkPlan): SparkPlan = hide(plan, isCoPartitioned = false)

  /** Puts them back, in a stage that is about to be made native. */
  def reveal(stage: SparkPlan): SparkPlan = stage.transformUp {
    case HiddenBroadcastExec(exchange) =>
      exchange.setTagValue(WasHidden, ())
      exchange
  }

  /** Replaces them where all turned out native. Any other runs as an ordinary broadcast. */
  def replace(stage: SparkPlan): SparkPlan = stage.transformUp {
    case join: SneBroadcastHashJoinExec =>
      join.mapChildren {
        case exchange @ SneBroadcastExchangeExec(mode, table)
            if exchange.getTagValue(WasHidden).nonEmpty && isNative(table) =>
          replicate(mode, table)
        case other => other
      }
  }

  /** Has the driver read such a table itself, for the keys of dynamic partition pruning. */
  def pruneFromDriver(stage: SparkPlan, convert: SparkPlan => SparkPlan): SparkPlan = {
    def inPlace(subquery: BaseSubqueryExec): BaseSubqueryExec = subquery match {
      case ReusedSubqueryExec(shared) => ReusedSubqueryExec(inPlace(shared))
      case keys @ SneSubqueryBroadcastExec(_, _, _, adaptive: AdaptiveSparkPlanExec) =>
        val replicated = PreviewExec.remove(adaptive.inputPlan) match {
          case BroadcastExchangeExec(mode, table) if isSmallTable(table) && isLocal(table) =>
            Some(convert(table)).filter(isNative).map(replicate(mode, _))
          case _ => None
        }
        replicated.fold(keys)(table => keys.copy(child = table))
      case _ => subquery
    }
    stage.transformAllExpressionsWithPruning(_.containsPattern(IN_SUBQUERY_EXEC)) {
      case in: InSubqueryExec => in.withNewPlan(inPlace(in.plan))
    }
  }

  /** A driver that can list remote files may still have no route or right to their contents. */
  private def isLocal(table: SparkPlan): Boolean = table.exists {
    case scan: FileSourceScanExec =>
      scan.relation.location.rootPaths.forall(_.toUri.getScheme == "file")
    case scan: BatchScanExec => V2Source.of(scan).exists(_.files.forall(_.isLocal))
    case _ => false
  }

  private def replicate(mode: BroadcastMode, table: SparkPlan): SparkPlan =
    SneReplicateExec(mode, table.transformUp { case s: SneScanExec => s.copy(isWhole = true) })

  private def isNative(table: SparkPlan): Boolean =
    SneReplicateExec.shuffleOf(table).nonEmpty || !table.exists(!_.isInstanceOf[SneExec])

  /** Spark coalesces the shuffles below a shuffled join only if every leaf there is a stage. */
  private def hide(plan: SparkPlan, isCoPartitioned: Boolean): SparkPlan = plan match {
    case join: BroadcastHashJoinExec if !isCoPartitioned =>
      join.mapChildren {
        case exchange: BroadcastExchangeExec
            if isFinishedShuffle(exchange.child) || isSmallTable(exchange.child) =>
          HiddenBroadcastExec(exchange)
        case other => hide(other)
      }
    case _: Exchange | _: WaitingJoinExec => plan.mapChildren(hide)
    case _: UnaryExecNode | _: UnionExec | _: BroadcastNestedLoopJoinExec =>
      plan.mapChildren(hide(_, isCoPartitioned))
    case _ => plan.mapChildren(hide(_, isCoPartitioned = true))
  }

  private def isFinishedShuffle(plan: SparkPlan): Boolean = plan match {
    case stage: ShuffleQueryStageExec =>
      stage.computeStats().exists(_.sizeInBytes < maxBroadcastBytes(plan.conf))
    case _ => false
  }

  private def isSmallTable(plan: SparkPlan): Boolean = plan match {
    case _ if plan.containsPattern(PLAN_EXPRESSION) => false
    // Every executor must get the same rows, and a user's function must run just once for each.
    case _ if !plan.deterministic => false
    case _ if plan.expressions.exists(ExpressionSupport.bridged(_).nonEmpty) => false
    case _: ProjectExec | _: FilterExec => isSmallTable(plan.children.head)
    case scan: FileSourceScanExec =>
      isSmall(scan.relation.location.sizeInBytes, plan) && fileCount(scan) <= MaxFiles
    case scan: BatchScanExec =>
      V2Source.of(scan).map(_.files.take(MaxFiles + 1).toList).exists { files =>
        isSmall(files.map(_.size).sum, plan) && files.length <= MaxFiles
      }
    case _ => false
  }

  private def isSmall(size: Long, plan: SparkPlan): Boolean =
    size <= plan.conf.autoBroadcastJoinThreshold &&
      size < maxBroadcastBytes(plan.conf) / Expansion

  /** Listing may ask a metastore, so the count stays on the table's node, which re-planning keeps. */
  private def fileCount(scan: FileSourceScanExec): Int = {
    val table = scan.logicalLink.flatMap(_.collectLeaves().headOption)
    table.flatMap(_.getTagValue(FileCount)).getOrElse {
      val count = scan.relation.location.inputFiles.length
      table.foreach(_.setTagValue(FileCount, count))
      count
    }
  }
}

/** A broadcast that Spark's rules do not see. It only stands in a plan between stages. */
private final case class HiddenBroadcastExec(exchange: BroadcastExchangeExec) extends LeafExecNode {
  override def output: Seq[Attribute] = exchange.output
  override def outputPartitioning: Partitioning = exchange.outputPartitioning
  override def innerChildren: Seq[SparkPlan] = Nil
  override def simpleString(maxFields: Int): String = s"$nodeName ${output.mkString("[", ",", "]")}"

  /** Dynamic partition pruning looks for the join that broadcasts its keys. */
  override protected def doCanonicalize(): SparkPlan = exchange.canonicalized

  override protected def doExecute(): RDD[InternalRow] = exchange.execute()
}
