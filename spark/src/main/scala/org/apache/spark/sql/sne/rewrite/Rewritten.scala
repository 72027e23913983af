package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.trees.{TreeNode, TreeNodeTag}
import org.apache.spark.sql.execution.SparkPlan

/**
 * Marks the joins that Spark would not have run as they are. Their rows come in another order, so a
 * limit above may reach a failing row that Spark does not, which the engine has to know.
 */
private[sne] object Rewritten {
  private val Tag = TreeNodeTag[Unit]("sne.rewritten")

  def mark[Node <: TreeNode[_]](join: Node): Node = {
    join.setTagValue(Tag, ())
    join
  }

  def isMarked(join: SparkPlan): Boolean =
    join.getTagValue(Tag).nonEmpty || join.logicalLink.exists(_.getTagValue(Tag).nonEmpty)
}
