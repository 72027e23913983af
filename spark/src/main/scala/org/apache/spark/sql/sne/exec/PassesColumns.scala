package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet}
import org.apache.spark.sql.execution.SparkPlan

/** A node that pays to hand on its child's columns, so that a projection above should narrow it. */
trait PassesColumns {

  def passed: Seq[Attribute]

  /** The same node without the passed columns that are not `wanted`. */
  def keeping(wanted: AttributeSet): SparkPlan
}
