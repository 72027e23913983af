package org.apache.spark.sql.sne.ui

import scala.xml.{Node, NodeSeq, Text}

import org.apache.spark.sql.sne.ui.Widgets._
import org.apache.spark.ui.UIUtils

/** One query: how much of it was native, why the rest was not, and what each operator cost. */
private[ui] final class QueryPage(tab: SneTab) extends Page(tab, "query", "Query on SNE") {

  override protected def content(visit: Visit): Seq[Node] =
    visit.number("id").flatMap(tab.queries.find) match {
      case Some(query) =>
        heading(query, visit) ++ summary(query) ++
          fallbackTable("Fallbacks", "Operators", query.fallbacks, most = Int.MaxValue) ++
          bridgedFunctions(query) ++ operators(query)
      case None =>
        val setting = <code>spark.sql.ui.retainedExecutions</code>
        notice(<span>There is no such query. Spark keeps the latest, up to {setting}.</span>)
    }

  private def heading(query: Query, visit: Visit): Seq[Node] = {
    val links = <nav class="sne-links">
      <strong>Query {query.id}</strong>
      {status(query)}
      <span class="sne-faint">{UIUtils.formatDate(query.submitted)}</span>
      <a href={visit.sqlTabAddress(query.id)}>Plan and all metrics</a>
      <a href={visit.listAddress(1)}>All queries</a>
    </nav>
    val description = <pre id="sne-description">{query.description}</pre>
    val error = query.error.map(message => <pre id="sne-error" class="sne-failed">{message}</pre>)
    links :: description :: error.toList
  }

  private def summary(query: Query): Node =
    if (query.involvesSne) {
      val span = if (query.isRunning) "so far" else "from start to end"
      val taskTime = s"tasks took ${time(tab.queries.taskMillis(query))} in all"
      <div class="sne-cards">
        {shareCard(query.nativeCount, query.operators.length)}
        {card("Duration", Text(time(query.millis)), Text(span))}
        {card("Time in the engine", Text(time(query.nativeMillis)), Text(taskTime))}
        {card("Peak memory", size(query.peakBytes), Text("of one operator in one task"))}
        {card("Spill", size(query.spilledBytes), Text("of all operators"))}
      </div>
    } else {
      howToEnable("SNE was off, or had nothing to run here, as in a command or a stream.")
    }

  private def bridgedFunctions(query: Query): Seq[Node] =
    table("sne-bridged", "Bridged functions", Seq("Function", "Spark evaluated it inside"), Nil) {
      query.bridged.map { function =>
        val hosts = query.operators.filter(_.bridged.contains(function)).map(_.name).distinct
        Seq(Text(function), Text(hosts.mkString(", ")))
      }
    }

  private def operators(query: Query): Seq[Node] = {
    val longest = query.operators.flatMap(_.millis.toList).foldLeft(0L)(_ max _)
    val texts = Seq("Operator", "Ran on", "Time")
    val numbers = Seq("Rows", "Handed to Spark", "Peak memory", "Spill")
    table("sne-operators", "Operators", texts, numbers)(query.operators.map(row(_, longest)))
  }

  private def row(operator: Operator, longestMillis: Long): Seq[Seq[Node]] = {
    def rows(number: Option[Long]) = number.fold(Dash)(known => Text(count(known)))
    val (runner, style) =
      if (operator.isNative) ("SNE", "sne-native")
      else ("Spark", if (operator.fallback.nonEmpty) "sne-fallback" else "sne-spark")
    val bridged = if (operator.bridged.isEmpty) NodeSeq.Empty else badge("bridged", "sne-bridged")
    Seq(
      title(operator),
      badge(runner, style) ++ bridged,
      operator.millis.fold[Seq[Node]](Dash)(ms => bar(ms, longestMillis, style) ++ Text(time(ms))),
      rows(operator.rows),
      rows(operator.hostRows.filter(_ > 0)),
      operator.peakBytes.fold(Dash)(size),
      operator.spilledBytes.fold(Dash)(size))
  }

  private def title(operator: Operator): Node = {
    val indent = s"margin-left: ${operator.branching.min(16) * 18}px"
    <div class={if (operator.startsBranch) "sne-branch" else ""} style={indent}>
      <div class="sne-name">{line(operator.name)}</div>
      <div class="sne-detail">{line(operator.details)}</div>
      {operator.fallback.toList.map(note => <div class="sne-reason">{line(note.reason)}</div>)}
    </div>
  }
}
