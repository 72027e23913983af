package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.execution.SparkPlan

/** Spark 3's commands take no other node than their own for a write, so Spark writes all files. */
private[rules] object Writes {
  def isParquet(plan: SparkPlan): Boolean = false

  def convert(plan: SparkPlan, policy: Policy, withInputs: Boolean => SparkPlan): SparkPlan =
    withInputs(false)
}
