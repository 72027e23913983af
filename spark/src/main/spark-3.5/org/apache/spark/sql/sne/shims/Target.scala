package org.apache.spark.sql.sne.shims

/** What this jar is compiled for. */
private[sne] object Target {
  final val Spark = "3.5"
  final val Scala = "2.12"
}
