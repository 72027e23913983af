package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{NamedExpression, SortOrder}
import org.apache.spark.sql.execution.{SparkPlan, SQLExecution, TakeOrderedAndProjectExec}
import org.apache.spark.sql.execution.metric.SQLMetrics
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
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
    val (heads, keys) = firstOfEachTask(stage)
    val merged =
      if (heads.partitionCount > 1) first(stage, Exchanges.singlePartition(stage, heads), keys)
      else stage.gather(this, heads)
    finish(stage, merged)
  }

  override def executeCollect(): Array[InternalRow] = executeQuery {
    val stage = new StageBuilder
    val (heads, keys) = firstOfEachTask(stage)
    val rows = DriverStage.collect(stage, heads) { (driver, all) =>
      finish(driver, first(driver, all, keys))
    }
    val rowCount = longMetric(Counter.Rows.key)
    rowCount.add(rows.length.toLong)
    val executionId = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, executionId, Seq(rowCount))
    rows
  }

  /** Also gives the columns of the sort keys, which may follow the child's. */
  private def firstOfEachTask(stage: StageBuilder): (Fragment, Seq[Int]) = {
    val isSorted = SortOrder.orderingSatisfies(child.outputOrdering, sortOrder)
    val rows = if (isSorted) slice(stage, stage.child(child), limit, 0) else stage.child(child)
    val (input, keys) = stage.columns(this, rows, sortOrder.map(_.child))
    (if (isSorted) input else first(stage, input, keys), keys)
  }

  private def first(stage: StageBuilder, input: Fragment, keys: Seq[Int]): Fragment =
    stage.unary(this, input, input.output) {
      _.setTopN(
        proto.TopN.newBuilder().setLimit(limit).addAllKeys(SortKeys.translate(sortOrder, keys)))
    }

  private def finish(stage: StageBuilder, rows: Fragment): Fragment =
    stage.results(this, if (offset > 0) slice(stage, rows, -1, offset) else rows, projectList, output)

  override def simpleString(maxFields: Int): String = s"Sne${asSpark.simpleString(maxFields)}"

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneTakeOrderedAndProjectExec {
  def refusal(top: TakeOrderedAndProjectExec): Option[String] =
    SortKeys.refusal(top.sortOrder).orElse(Columns.resultRefusal(top.projectList))

  def apply(top: TakeOrderedAndProjectExec): SneTakeOrderedAndProjectExec =
    SneTakeOrderedAndProjectExec(top.limit, top.offset, top.sortOrder, top.projectList, top.child)
}
