package org.apache.spark.sql.sne.ui

import org.apache.spark.sql.execution.ui.{SQLAppStatusStore, SQLExecutionUIData}
import org.apache.spark.status.AppStatusStore

/** The queries that Spark remembers, which `spark.sql.ui.retainedExecutions` bounds. */
private[ui] final class Queries(sql: SQLAppStatusStore, application: AppStatusStore) {

  def count: Int = sql.executionsCount().toInt

  /** Up to `length` queries, newest first, after the `skipped` newest. */
  def newest(skipped: Int, length: Int): Seq[Query] = {
    val end = count - skipped
    val start = (end - length).max(0)
    if (end <= 0) Nil else sql.executionsList(start, end - start).reverse.flatMap(read(_).toList)
  }

  def find(id: Long): Option[Query] = sql.execution(id).flatMap(read)

  /** The time of all its tasks, in the stages that Spark remembers. */
  def taskMillis(query: Query): Long =
    query.stageIds.flatMap(application.stageData(_)).map(_.executorRunTime).sum

  /** None if Spark has just forgotten it. */
  private def read(execution: SQLExecutionUIData): Option[Query] = application.asOption {
    val id = execution.executionId
    new Query(execution, new PlanReader(sql.planGraph(id), sql.executionMetrics(id)).operators)
  }
}
