package org.apache.spark.sql.sne.native

import org.apache.spark.executor.TaskMetrics
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.proto.Node

/** Where a task's counters go: the counter at `slots(i)` is added to `metrics(i)`. */
final class MetricRoutes private (
    slots: Array[Int],
    metrics: Array[SQLMetric],
    scanNodes: Array[Int],
    nodeCount: Int)
    extends Serializable {
  import MetricRoutes.{slot, CountersPerNode}

  private[native] def counterCount: Int = nodeCount * CountersPerNode

  private[native] def report(
      counters: Array[Long],
      skippedNodes: Array[Byte],
      task: TaskMetrics): Unit = {
    for (i <- slots.indices) {
      // A zero from a node that did not run would skew the minimum and median that the UI shows.
      if (skippedNodes == null || skippedNodes(slots(i) / CountersPerNode) == 0) {
        metrics(i).add(counters(slots(i)))
      }
    }
    for (node <- 0 until nodeCount) {
      val spilled = counters(slot(node, Counter.SpilledBytes))
      task.incDiskBytesSpilled(spilled)
      task.incMemoryBytesSpilled(spilled)
      task.incPeakExecutionMemory(counters(slot(node, Counter.PeakMemory)))
    }
    for (node <- scanNodes) {
      task.inputMetrics.incBytesRead(counters(slot(node, Counter.IoBytes)))
      task.inputMetrics.incRecordsRead(counters(slot(node, Counter.Rows)))
    }
  }
}

object MetricRoutes {
  private val CountersPerNode = Counter.All.length

  /** Takes each node of a plan, in order, with the metrics that get its counters. */
  def apply(nodes: Seq[(Node, Seq[(Counter, SQLMetric)])]): MetricRoutes = {
    val routes = for {
      ((_, counters), node) <- nodes.zipWithIndex
      (counter, metric) <- counters
    } yield (slot(node, counter), metric)
    val scans = nodes.zipWithIndex.collect {
      case ((node, _), index) if node.hasScan || node.hasRange && node.getOutputCount > 0 => index
    }
    new MetricRoutes(
      routes.map(_._1).toArray,
      routes.map(_._2).toArray,
      scans.toArray,
      nodes.length)
  }

  private def slot(node: Int, counter: Counter): Int = node * CountersPerNode + counter.index
}
