package org.apache.spark.sql.sne.ui

import org.apache.spark.sql.execution.ui.SQLExecutionUIData

/** One execution of a query, with the operators of its latest plan. */
private[ui] final class Query(execution: SQLExecutionUIData, val operators: Seq[Operator]) {
  def id: Long = execution.executionId

  /** The job's description, which may be the SQL text, or else the line of code that ran it. */
  def description: String = Option(execution.description).getOrElse("")

  def submitted: Long = execution.submissionTime
  def isRunning: Boolean = execution.completionTime.isEmpty
  def error: Option[String] = execution.errorMessage.filter(_.nonEmpty)
  def stageIds: Seq[Int] = execution.stages.toList

  def millis: Long = execution.completionTime.fold(System.currentTimeMillis)(_.getTime) - submitted

  val nativeCount: Int = operators.count(_.isNative)
  val fallbacks: Seq[Fallback] = operators.flatMap(_.fallback.toList)

  /** False if SNE was off, or had nothing to run, as in a command. */
  def involvesSne: Boolean = nativeCount > 0 || fallbacks.nonEmpty

  def tables: Seq[String] = operators.flatMap(_.table.toList).distinct
  def bridged: Seq[String] = operators.flatMap(_.bridged).distinct
  def nativeMillis: Long = operators.filter(_.isNative).flatMap(_.millis.toList).sum
  def peakBytes: Long = operators.flatMap(_.peakBytes.toList).foldLeft(0L)(_ max _)
  def spilledBytes: Long = operators.flatMap(_.spilledBytes.toList).sum
}

/** Why Spark ran an operator. */
private[ui] final case class Fallback(operator: String, reason: String)

/**
 * A plan node that works on rows. It has None for what it does not measure.
 *
 * @param branching how many operators above it have several inputs
 * @param startsBranch whether it is an input of such an operator
 * @param millis summed over tasks: a native node's own time, or the longest of Spark's timers
 * @param peakBytes the most that it held in one task
 */
private[ui] final case class Operator(
    name: String,
    details: String,
    branching: Int,
    startsBranch: Boolean,
    isNative: Boolean,
    fallback: Option[Fallback],
    table: Option[String],
    bridged: Seq[String],
    rows: Option[Long],
    hostRows: Option[Long],
    millis: Option[Long],
    peakBytes: Option[Long],
    spilledBytes: Option[Long])
