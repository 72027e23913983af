package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{NamedExpression, SortOrder}
import org.apache.spark.sql.execution.{SparkPlan, SQLExecution, TakeOrderedAndProjectExec}
import org.apache.spark.sql.execution.metric.SQLMetrics
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.stage.{DriverStage, Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.{Columns, SortKeys}

/** Each task finds its own first rows; one task, or the driver, then finds the first of those. */
case class SneTakeOrderedAndProjectExec(
    limit: Int,
    offset: Int,
    sortOrder: Seq[SortOrder],
    projectList: Seq[NamedExpression],
    child: SparkPlan)
    extends SneLimitExec {

  override protected def asSpark: SparkPlan =
    TakeOrderedAndProjectExec(limit, sortOrder, projectList, child, offset)

  override protected def extraCounters: Seq[Counter] = Counter.Memory

  override def addTo(stage: StageBuilder): Fragment = {
    val heads = firstOfEachTask(stage)
    val merged =
      if (heads.partitionCount > 1) first(stage, Exchanges.singlePartition(stage, heads))
      else stage.gather(this, heads)
    finish(stage, merged)
  }

  override def executeCollect(): Array[InternalRow] = executeQuery {
    val stage = new StageBuilder
    val rows = DriverStage.collect(stage, firstOfEachTask(stage)) { (driver, all) =>
      finish(driver, first(driver, all))
    }
    val rowCount = longMetric(Counter.Rows.key)
    rowCount.add(rows.length.toLong)
    val executionId = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, executionId, Seq(rowCount))
    rows
  }

  private def firstOfEachTask(stage: StageBuilder): Fragment =
    if (SortOrder.orderingSatisfies(child.outputOrdering, sortOrder)) {
      slice(stage, stage.child(child), limit, 0)
    } else {
      first(stage, stage.child(child))
    }

  private def first(stage: StageBuilder, rows: Fragment): Fragment =
    new OrderNodes(stage, this).sort(rows, sortOrder, Some(limit))

  private def finish(stage: StageBuilder, rows: Fragment): Fragment =
    stage.results(
      this,
      if (offset > 0) slice(stage, rows, -1, offset) else rows,
      projectList,
      output)

  override def simpleString(maxFields: Int): String =
    s"Sne${asSpark.simpleString(maxFields)}$bridgeNote"

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneTakeOrderedAndProjectExec {
  def refusal(top: TakeOrderedAndProjectExec): Option[String] =
    SortKeys.refusal(top.sortOrder).orElse(Columns.refusal(top.projectList))

  def apply(top: TakeOrderedAndProjectExec): SneTakeOrderedAndProjectExec =
    SneTakeOrderedAndProjectExec(top.limit, top.offset, top.sortOrder, top.projectList, top.child)
}
