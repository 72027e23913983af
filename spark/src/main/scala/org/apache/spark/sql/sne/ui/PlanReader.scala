package org.apache.spark.sql.sne.ui

import scala.collection.mutable

import org.apache.spark.sql.execution.ui.{SparkPlanGraph, SparkPlanGraphNode}
import org.apache.spark.sql.sne.native.Counter

/**
 * Finds the operators in the graph that Spark keeps of a plan. There a node is only a name, its
 * line of EXPLAIN and its metrics, whose `values` are by accumulator.
 */
private[ui] final class PlanReader(graph: SparkPlanGraph, values: Map[Long, String]) {
  import PlanReader._

  private val nodes = graph.allNodes.map(node => node.id -> node).toMap
  private val edgesTo = graph.edges.toList.groupBy(_.toId)

  /** From the result down to the sources. A reused exchange or subquery is listed once. */
  val operators: Seq[Operator] = {
    val seen = mutable.Set.empty[Long]

    /** The nearest operators from `node` down. `note` is on its way to the one that it explains. */
    def trees(node: SparkPlanGraphNode, note: Option[Fallback]): List[Tree] = {
      def below(passed: Option[Fallback]) = inputs(node).flatMap(trees(_, passed))
      if (!seen.add(node.id)) {
        Nil
      } else if (Plumbing.pattern.matcher(node.name).matches) {
        below(noteOf(node).filterNot(isForExchange).orElse(note))
      } else {
        // An exchange's note stands below it, and any other above its operator.
        val fallback = note.orElse(inputs(node).flatMap(noteOf(_).toList).find(isForExchange))
        if (isNative(node) || fallback.nonEmpty || hasRun(node)) {
          List(Tree(node, fallback, below(None)))
        } else {
          below(None)
        }
      }
    }

    val roots = nodes.keySet -- graph.edges.map(_.fromId)
    flatten(roots.toList.sorted.flatMap(id => trees(nodes(id), None)), 0)
  }

  private def inputs(node: SparkPlanGraphNode): List[SparkPlanGraphNode] =
    edgesTo.getOrElse(node.id, Nil).map(edge => nodes(edge.fromId))

  /** A stage that has not started has Spark's nodes, and one that proved empty has logical ones. */
  private def hasRun(node: SparkPlanGraphNode): Boolean = {
    // What writes files is measured by the command that starts it.
    val measured =
      if (node.name == "WriteFiles") nodes.values.filter(_.name.startsWith("Execute "))
      else List(node)
    measured.exists(_.metrics.exists(metric => values.contains(metric.accumulatorId)))
  }

  private def flatten(siblings: List[Tree], branchingAbove: Int): List[Operator] = {
    val areBranches = siblings.length > 1
    val branching = if (areBranches) branchingAbove + 1 else branchingAbove
    siblings.flatMap { tree =>
      operator(tree, branching, areBranches) :: flatten(tree.inputs, branching)
    }
  }

  private def operator(tree: Tree, branching: Int, startsBranch: Boolean): Operator = {
    val node = tree.node
    val measures = for {
      metric <- node.metrics.toList
      text <- values.get(metric.accumulatorId).toList
      measure <- Measure.parse(text).toList
    } yield (metric, measure)
    def named(label: String) = measures.find(_._1.name == label).map(_._2)
    def timers = measures.filter(found => TimerTypes(found._1.metricType)).map(_._2.total)

    Operator(
      name = node.name.trim,
      details = withoutName(node),
      branching = branching,
      startsBranch = startsBranch,
      isNative = isNative(node),
      fallback = tree.fallback,
      table = Some(node.name).collect { case Scan(table) => table },
      bridged = node.desc match {
        case Bridged(names) => names.split(", ").toList
        case _ => Nil
      },
      rows = named(Counter.Rows.label).orElse(named("shuffle records written")).map(_.total),
      hostRows = named(Counter.HostRows.label).map(_.total),
      millis =
        if (isNative(node)) named(Counter.Time.label).map(_.total)
        else timers.reduceOption(_ max _),
      peakBytes = named(Counter.PeakMemory.label).map(_.largest),
      spilledBytes = named(Counter.SpilledBytes.label).map(_.total))
  }
}

private object PlanReader {
  private final case class Tree(
      node: SparkPlanGraphNode,
      fallback: Option[Fallback],
      inputs: List[Tree])

  /** Nodes that only wrap, connect or start those that do the work. */
  private val Plumbing =
    ("AdaptiveSparkPlan|AQEShuffleRead|ColumnarToRow|RowToColumnar|CommandResult|Execute .*" +
      "|Fallback|SneColumnarInput|Subquery|WholeStageCodegen.*").r
  private val TimerTypes = Set("timing", "nsTiming")

  private val Note = "(?s)Fallback (.*?): (.*)".r
  private val Bridged = "(?s)Sne.* bridged=\\[(.*)\\]".r
  private val Scan = "\\w*Scan (?:\\w+ )?(?:spark_catalog\\.)?(\\S+\\.\\S+) *".r

  private def isNative(node: SparkPlanGraphNode): Boolean = node.name.startsWith("Sne")

  /** A line of EXPLAIN starts with the node's name, or with its first word. */
  private def withoutName(node: SparkPlanGraphNode): String =
    node.desc.stripPrefix(node.name.trim).stripPrefix(node.name.takeWhile(_ != ' ')).trim

  private def noteOf(node: SparkPlanGraphNode): Option[Fallback] =
    Some(node.desc).collect { case Note(operator, reason) => Fallback(operator, reason) }

  private def isForExchange(note: Fallback): Boolean = note.operator.endsWith("Exchange")
}
