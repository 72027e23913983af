package org.apache.spark.sql.sne.stage

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{NamedExpression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * A plan node that runs in the engine. Adjacent ones run as one native pipeline: whichever Spark
 * executes makes a [[StageBuilder]], and each adds its native nodes on top of its children's.
 */
trait SneExec extends SparkPlan {

  /**
   * Adds this node's work, giving a fragment with its `output`. Children come from
   * [[StageBuilder.child]]. This node's subqueries have finished.
   */
  def addTo(stage: StageBuilder): Fragment

  /**
   * Counters to show besides rows and time, such as `Counter.Memory` for a node that holds rows.
   * Each costs an accumulator in every task.
   */
  protected def extraCounters: Seq[Counter] = Nil

  /** Metrics that the node updates itself, or through [[Fragment.counting]]. */
  protected def extraMetrics: Map[String, SQLMetric] = Map.empty

  /** For EXPLAIN: which of the node's functions Spark evaluates. */
  protected lazy val bridgeNote: String = {
    val names = expressions
      .flatMap(ExpressionSupport.bridged)
      .map(_._1)
      .map(ExpressionSupport.nameOf)
      .distinct
    if (names.isEmpty) "" else names.mkString(" bridged=[", ", ", "]")
  }

  override def simpleString(maxFields: Int): String = super.simpleString(maxFields) + bridgeNote

  override def simpleStringWithNodeId(): String = super.simpleStringWithNodeId() + bridgeNote

  override lazy val metrics: Map[String, SQLMetric] = {
    val computes = expressions.exists(_.exists {
      case _: NamedExpression | _: SortOrder | _: Partitioning => false
      case _ => true
    })
    val hosted = Option.when(computes)(Counter.HostRows)
    val counters = (Seq(Counter.Rows, Counter.Time) ++ extraCounters ++ hosted).distinct
    Counter.metrics(sparkContext, counters) ++ extraMetrics
  }

  override protected def doExecute(): RDD[InternalRow] =
    rowStage().run(new Rows.Reader(output.length))

  override def executeCollect(): Array[InternalRow] =
    Rows.collect(executeQuery(rowStage().run(Rows.Packer)), output.length)

  private def rowStage(): NativeStage = {
    val stage = new StageBuilder
    stage.buildRows(this, stage.child(this))
  }

  private[stage] def addWhenReady(stage: StageBuilder): Fragment = {
    prepare()
    waitForSubqueries()
    val fragment = addTo(stage)
    metrics.get(Counter.Rows.key).fold(fragment)(fragment.counting(Counter.Rows, _))
  }
}
