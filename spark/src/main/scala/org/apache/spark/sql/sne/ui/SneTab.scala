package org.apache.spark.sql.sne.ui

import scala.util.control.NonFatal

import org.apache.spark.internal.Logging
import org.apache.spark.sql.SparkSession
import org.apache.spark.ui.{SparkUI, SparkUITab}

/**
 * The SNE tab of Spark's UI. It has no listener and no state: a page is made, when it is asked for,
 * from what Spark keeps for its own SQL tab.
 */
private[ui] final class SneTab(ui: SparkUI, val queries: Queries)
    extends SparkUITab(ui, SneTab.Prefix) {
  override val name: String = "SNE"

  attachPage(new QueryListPage(this))
  attachPage(new QueryPage(this))
}

private[sne] object SneTab extends Logging {
  private val Prefix = "sne"

  /** Adds the tab to the UI of the session's application, unless an earlier session has. */
  def attach(session: SparkSession): Unit = session.sparkContext.ui.foreach { ui =>
    try {
      val queries = new Queries(session.sharedState.statusStore, ui.store)
      ui.synchronized {
        if (!ui.getTabs.exists(_.prefix == Prefix)) ui.attachTab(new SneTab(ui, queries))
      }
    } catch {
      // Vendors change the UI's classes, and no session should fail for want of a tab.
      case cause @ (NonFatal(_) | _: LinkageError) => logWarning("The UI has no SNE tab.", cause)
    }
  }
}
