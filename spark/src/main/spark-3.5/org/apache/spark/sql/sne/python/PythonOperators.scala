package org.apache.spark.sql.sne.python

import org.apache.spark.sql.execution.SparkPlan

/** This version's Python workers speak another protocol than 4.1's, so Spark feeds them. */
object PythonOperators {
  sealed abstract class Native extends SparkPlan { def refusal: Option[String] }

  def unapply(plan: SparkPlan): Option[Native] = None
}
