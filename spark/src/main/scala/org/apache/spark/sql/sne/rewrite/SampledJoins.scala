package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, Sample}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.trees.TreePattern.JOIN

/**
 * A sample picks rows by their partition and their place in it. So the joins below one stay as
 * Spark plans them, since any other kind or order of join would move their rows.
 */
private[sne] object SampledJoins {
  private val Tag = TreeNodeTag[Unit]("sne.sampled")

  def areIn(plan: LogicalPlan): Boolean = plan.containsPattern(JOIN) && plan.exists {
    case sample: Sample => sample.containsPattern(JOIN)
    case _ => false
  }

  /** The planner goes from the top down, and shows its strategies nothing above a join. */
  def markBelow(sample: Sample): Unit = sample.foreach {
    case join: Join => join.setTagValue(Tag, ())
    case _ =>
  }

  def isMarked(plan: LogicalPlan): Boolean = plan.getTagValue(Tag).nonEmpty
}
