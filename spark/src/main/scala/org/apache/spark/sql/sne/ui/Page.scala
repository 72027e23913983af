package org.apache.spark.sql.sne.ui

import scala.io.Source
import scala.util.Try
import scala.xml.{Node, Unparsed}

import org.apache.spark.sql.sne.shims.UiShims.Request
import org.apache.spark.ui.{UIUtils, WebUIPage}
import org.apache.spark.util.Utils

/** A page of the tab, in Spark's frame. Users' text stays text, since XML literals escape it. */
private[ui] abstract class Page(tab: SneTab, path: String, title: String) extends WebUIPage(path) {

  protected def content(visit: Visit): Seq[Node]

  override def render(request: Request): Seq[Node] = {
    val body = <div class="sne">{content(new Visit(tab, request))}</div>
    UIUtils.headerSparkPage(request, title, Seq(Page.style, body), tab)
  }
}

private[ui] object Page {

  /** Inline, since Spark serves no static file from a jar on `--jars`. */
  private lazy val style: Node = {
    val css = Source.fromURL(classOf[Page].getResource("sne.css"), "UTF-8")
    <style>{Unparsed(Utils.tryWithResource(css)(_.mkString))}</style>
  }
}

/** One request for a page: what it asks for, and addresses that work through its proxy. */
private[ui] final class Visit(tab: SneTab, request: Request) {

  def number(parameter: String): Option[Long] = Try(request.getParameter(parameter).toLong).toOption

  def listAddress(page: Int): String = address(s"${tab.prefix}/?page=$page")
  def queryAddress(id: Long): String = address(s"${tab.prefix}/query/?id=$id")
  def sqlTabAddress(id: Long): String = address(s"SQL/execution/?id=$id")

  private def address(path: String): String =
    UIUtils.prependBaseUri(request, tab.basePath, s"/$path")
}
