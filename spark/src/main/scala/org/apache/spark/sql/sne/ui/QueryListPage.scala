package org.apache.spark.sql.sne.ui

import scala.xml.{Node, NodeSeq, Text}

import org.apache.spark.sql.sne.ui.Widgets._
import org.apache.spark.ui.UIUtils

/** The application's queries, newest first, and a summary of those on the page. */
private[ui] final class QueryListPage(tab: SneTab) extends Page(tab, "", "Spark Native Engine") {
  private val QueriesPerPage = 50
  private val CommonFallbacks = 5

  override protected def content(visit: Visit): Seq[Node] = {
    val total = tab.queries.count
    val lastPage = (total - 1).max(0) / QueriesPerPage + 1
    val page = visit.number("page").getOrElse(1L).max(1L).min(lastPage.toLong).toInt
    val skipped = (page - 1) * QueriesPerPage
    val queries = tab.queries.newest(skipped, QueriesPerPage)
    val range = s"${skipped + 1} to ${skipped + queries.length} of $total"
    val title = if (lastPage == 1) "Queries" else s"Queries $range"

    summary(queries.filter(_.involvesSne)) ++
      list(title, queries, visit) ++
      pager(page, lastPage, visit)
  }

  private def summary(queries: Seq[Query]): Seq[Node] =
    if (queries.isEmpty) {
      howToEnable("No query on this page ran on SNE.")
    } else {
      val (native, all) = (queries.map(_.nativeCount).sum, queries.map(_.operators.length).sum)
      def those(label: String, note: String)(test: Query => Boolean) =
        card(label, Text(queries.count(test).toString), Text(note))
      val cards = <div class="sne-cards">
        {shareCard(native, all)}
        {those("Queries on SNE", "on this page")(_ => true)}
        {those("With a fallback", "Spark ran some operators")(_.fallbacks.nonEmpty)}
        {those("With bridged functions", "Spark evaluated them")(_.bridged.nonEmpty)}
        {those("With a spill", "memory ran short")(_.spilledBytes > 0)}
      </div>
      val fallbacks = queries.flatMap(_.fallbacks.distinct)
      cards ++ fallbackTable("Commonest fallbacks", "Queries", fallbacks, CommonFallbacks)
    }

  private def list(title: String, queries: Seq[Query], visit: Visit): Seq[Node] = {
    val texts = Seq("ID", "Query", "Submitted", "Ran natively")
    val numbers = Seq("Fallbacks", "Bridged", "Duration", "Peak memory", "Spill")
    table("sne-queries", title, texts, numbers)(queries.map(row(_, visit)))
  }

  private def row(query: Query, visit: Visit): Seq[Seq[Node]] = {
    def flag(number: Int, style: String) = if (number > 0) badge(number.toString, style) else Dash
    val (native, all) = (query.nativeCount, query.operators.length)
    val address = visit.queryAddress(query.id)
    Seq(
      <a href={address}>{query.id}</a>,
      <div class="sne-title">{status(query)}<a href={address}>{line(query.description)}</a></div>
      <div class="sne-detail">{line(query.tables.mkString(", "))}</div>,
      Text(UIUtils.formatDate(query.submitted)),
      if (query.involvesSne) shareBar(native, all) ++ Text(percent(native, all))
      else <span class="sne-faint">not on SNE</span>,
      flag(query.fallbacks.length, "sne-fallback"),
      flag(query.bridged.length, "sne-bridged"),
      Text(time(query.millis)),
      size(query.peakBytes),
      size(query.spilledBytes))
  }

  private def pager(page: Int, lastPage: Int, visit: Visit): Seq[Node] = {
    def link(text: String, target: Int) =
      if (target == page) <span class="sne-faint">{text}</span>
      else <a href={visit.listAddress(target)}>{text}</a>
    if (lastPage == 1) {
      NodeSeq.Empty
    } else {
      <nav class="sne-links">
        {link("Newest", 1)}
        {link("Newer", (page - 1).max(1))}
        {link("Older", (page + 1).min(lastPage))}
        {link("Oldest", lastPage)}
      </nav>
    }
  }
}
