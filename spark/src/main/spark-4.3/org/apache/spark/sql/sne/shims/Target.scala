package org.apache.spark.sql.sne.shims

/** What this jar is compiled for. */
private[sne] object Target {
  final val Spark = "4.3"
  final val Scala = "2.13"
}
