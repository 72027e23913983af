package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.catalyst.plans.logical.TypedFilter
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, TableCacheQueryStageExec}
import org.apache.spark.sql.execution.aggregate._
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, V2CommandExec}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.exec._
import org.apache.spark.sql.sne.python.PythonOperators
import org.apache.spark.sql.sne.scan.{ScanSource, SneScanExec}
import org.apache.spark.sql.sne.shims.MinorShims
import org.apache.spark.sql.sne.shims.PlanShims.WriteFilesExecBase
import org.apache.spark.sql.sne.stage.SneExec
import org.apache.spark.sql.sne.translate.{Columns, ExpressionSupport}

/** Which of Spark's operators have a native form, and what it is. */
private[rules] object Operators {

  def nameOf(plan: SparkPlan): String = plan match {
    case stage: TableCacheQueryStageExec => nameOf(stage.plan)
    case _ => plan.getClass.getSimpleName.stripSuffix("Exec")
  }

  /** Whether the node is no work of the engine's: a command, a JVM source or Spark's plumbing. */
  def isExempt(plan: SparkPlan): Boolean = plan match {
    case _: FileSourceScanExec | _: BatchScanExec => ScanSource.of(plan).isEmpty
    case _: DataWritingCommandExec | _: WriteFilesExecBase | _: V2CommandExec => true
    case _: AQEShuffleReadExec | _: CollectTailExec | _: SneExec => true
    case NativeLeaf(_) => false
    case _ => plan.children.isEmpty
  }

  /** Whether the node calls a user's own function, which only the JVM or Python can run. */
  def runsUserCode(plan: SparkPlan): Boolean = plan match {
    case _: ObjectProducerExec | _: ObjectConsumerExec | _: AppendColumnsExec => true
    case _: FilterExec if plan.logicalLink.exists(_.isInstanceOf[TypedFilter]) => true
    case _ =>
      plan.expressions.exists(_.exists { e =>
        ExpressionSupport.isUserFunction(e) || e.isInstanceOf[TypedAggregateExpression]
      })
  }

  /** Why the engine cannot run this one node. */
  def refusal(plan: SparkPlan): Option[String] =
    ownRefusal(plan)
      .orElse(MinorShims.refusal(plan))
      .orElse(Columns.refusal(plan.children.flatMap(_.output)))

  /** The native form of a node that was not refused, over the same children. */
  def native(plan: SparkPlan): SparkPlan = plan match {
    case _: FileSourceScanExec | _: BatchScanExec => SneScanExec.from(plan)
    case NativeLeaf(leaf) => leaf
    case sample: SampleExec => SneSampleExec(sample)
    case fewer: CoalesceExec => SneCoalesceExec(fewer.numPartitions, fewer.child)
    case filter: FilterExec => SneFilterExec.from(filter)
    case project: ProjectExec => SneProjectExec.from(project)
    case expand: ExpandExec => SneExpandExec(expand.projections, expand.output, expand.child)
    case generate: GenerateExec => SneGenerateExec(generate)
    case UnionExec(children) => SneUnionExec(children)
    case LocalLimitExec(limit, child) => SneLocalLimitExec(limit, child)
    case GlobalLimitExec(limit, child, offset) => SneGlobalLimitExec(limit, offset, child)
    case CollectLimitExec(limit, child, offset) => SneCollectLimitExec(limit, offset, child)
    case aggregate: BaseAggregateExec => SneHashAggregateExec.from(aggregate)
    case join: BaseJoinExec => SneJoinExec.from(join)
    case sort: SortExec => SneSortExec(sort)
    case top: TakeOrderedAndProjectExec => SneTakeOrderedAndProjectExec(top)
    case window: WindowExec => SneWindowExec(window)
    case limit: WindowGroupLimitExec => SneWindowGroupLimitExec(limit)
    case PythonOperators(python) => python
    case exchange => Exchanges.convert(exchange)
  }

  private def ownRefusal(plan: SparkPlan): Option[String] = plan match {
    case _: FileSourceScanExec | _: BatchScanExec => Columns.refusal(plan.output)
    case NativeLeaf(_) | _: CoalesceExec => None
    case sample: SampleExec => SneSampleExec.refusal(sample)
    case filter: FilterExec => ExpressionSupport.refusal(filter.condition)
    case project: ProjectExec => Columns.refusal(project.projectList)
    case expand: ExpandExec => Columns.refusal(expand.projections.flatten)
    case generate: GenerateExec => SneGenerateExec.refusal(generate)
    case _: UnionExec | _: LocalLimitExec | _: GlobalLimitExec | _: CollectLimitExec => None
    case _: HashAggregateExec | _: ObjectHashAggregateExec | _: SortAggregateExec =>
      SneHashAggregateExec.refusal(plan.asInstanceOf[BaseAggregateExec])
    case _: BroadcastHashJoinExec | _: ShuffledHashJoinExec | _: SortMergeJoinExec |
        _: BroadcastNestedLoopJoinExec | _: CartesianProductExec =>
      SneJoinExec.refusal(plan.asInstanceOf[BaseJoinExec])
    case sort: SortExec => SneSortExec.refusal(sort)
    case top: TakeOrderedAndProjectExec => SneTakeOrderedAndProjectExec.refusal(top)
    case window: WindowExec => SneWindowExec.refusal(window)
    case limit: WindowGroupLimitExec => SneWindowGroupLimitExec.refusal(limit)
    case _: ShuffleExchangeExec | _: BroadcastExchangeExec | _: SubqueryBroadcastExec =>
      Exchanges.refusal(plan)
    case PythonOperators(python) => python.refusal
    case _ => Some("no native operator")
  }
}
