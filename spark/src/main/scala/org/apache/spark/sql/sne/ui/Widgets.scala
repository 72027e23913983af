package org.apache.spark.sql.sne.ui

import java.util.Locale

import scala.xml.{Node, NodeSeq, Text}

import org.apache.commons.lang3.StringUtils
import org.apache.spark.sql.sne.SneConf
import org.apache.spark.util.Utils

/** What both pages are made of. The classes are those of `sne.css`. */
private[ui] object Widgets {
  val Dash: Node = <span class="sne-faint">–</span>

  def count(number: Long): String = "%,d".formatLocal(Locale.US, number)

  def time(millis: Long): String = if (millis < 1) "< 1 ms" else Utils.msDurationToString(millis)

  def size(bytes: Long): Node = if (bytes > 0) Text(Utils.bytesToString(bytes)) else Dash

  /** Rounded down, so that 100% means all. */
  def percent(part: Int, whole: Int): String = s"${100L * part / whole.max(1)}%"

  def bar(part: Long, whole: Long, style: String): Node = {
    val width = s"width: ${100 * part / whole.max(1)}%"
    <span class={s"sne-bar $style"}><span style={width}></span></span>
  }

  def shareBar(native: Int, all: Int): Node = bar(native.toLong, all.toLong, "sne-share")

  def badge(text: String, style: String): Node = <span class={s"sne-badge $style"}>{text}</span>

  def status(query: Query): Seq[Node] =
    if (query.isRunning) badge("running", "sne-running")
    else if (query.error.nonEmpty) badge("failed", "sne-failed")
    else NodeSeq.Empty

  /** One line, cut to fit. More of the text shows under the pointer. */
  def line(text: String): Node = {
    val shown = StringUtils.abbreviate(text, 1000)
    <div class="sne-line" title={shown}>{shown}</div>
  }

  def card(label: String, value: Seq[Node], note: Seq[Node]): Node =
    <div class="sne-card">
      <div class="sne-label">{label}</div>
      <div class="sne-value">{value}</div>
      <div class="sne-faint">{note}</div>
    </div>

  def shareCard(native: Int, all: Int): Node = {
    val value = Text(percent(native, all)) ++ shareBar(native, all)
    card("Ran natively", value, Text(s"$native of $all operators"))
  }

  /** A titled table, or nothing if it has no rows. Numbers' columns follow those of texts. */
  def table(id: String, title: String, texts: Seq[String], numbers: Seq[String])(
      rows: Seq[Seq[Seq[Node]]]): Seq[Node] = {
    def kind(column: Int) = if (column < texts.length) "sne-text" else "sne-number"
    val headings = (texts ++ numbers).zipWithIndex.map { case (heading, column) =>
      <th class={kind(column)}>{heading}</th>
    }
    val body = rows.map { row =>
      val cells = row.zipWithIndex.map { case (cell, column) =>
        <td class={kind(column)}>{cell}</td>
      }
      <tr>{cells}</tr>
    }
    if (rows.isEmpty) {
      NodeSeq.Empty
    } else {
      <h4>{title}</h4>
      <table id={id}><thead><tr>{headings}</tr></thead><tbody>{body}</tbody></table>
    }
  }

  /** Each distinct fallback, the commonest first, with how often it is among `fallbacks`. */
  def fallbackTable(title: String, unit: String, fallbacks: Seq[Fallback], most: Int): Seq[Node] = {
    val counts = fallbacks.groupBy(identity).map { case (fallback, all) => fallback -> all.length }
    table("sne-fallbacks", title, Seq("Operator", "Why Spark ran it"), Seq(unit)) {
      fallbacks.distinct.sortBy(-counts(_)).take(most).map { fallback =>
        Seq(fallback.operator, fallback.reason, counts(fallback).toString).map(Text(_))
      }
    }
  }

  def notice(content: Seq[Node]): Node = <p class="sne-notice">{content}</p>

  /** The notice for where SNE took no part. */
  def howToEnable(lead: String): Node =
    notice(<span>{lead} Queries run on SNE while <code>{SneConf.Enabled.key}=true</code>.</span>)
}
