package org.apache.spark.sql.sne.stage

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto.Node

/**
 * A native node and all below it, made by a [[StageBuilder]]. It may have only one parent.
 *
 * @param output names the node's columns, in order
 */
final case class Fragment private[stage] (
    output: Seq[Attribute],
    private[stage] val node: Node,
    private[stage] val children: Seq[Fragment],
    private[stage] val layout: Layout,
    private[stage] val counters: List[(Counter, SQLMetric)]) {

  /** How many tasks run it. One, if all its sources are the same in every task. */
  def partitionCount: Int = layoutCount.getOrElse(1)

  /** The same columns under other names. */
  def withOutput(names: Seq[Attribute]): Fragment = {
    require(names.length == output.length, s"$names cannot name the columns $output")
    copy(output = names)
  }

  /** Also adds one of the top node's counters to `metric` as each task ends. */
  def counting(counter: Counter, metric: SQLMetric): Fragment =
    copy(counters = (counter, metric) :: counters)

  /** Whether it draws rows at random, seeded by its partition's number. */
  private[stage] val samples: Boolean =
    node.hasSample || node.hasResample || children.exists(_.samples)

  private[stage] val layoutCount: Option[Int] = layout.partitionCount(children.map(_.layoutCount))
}
