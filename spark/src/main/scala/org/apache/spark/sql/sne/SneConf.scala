package org.apache.spark.sql.sne

import org.apache.spark.internal.config.ConfigEntry
import org.apache.spark.sql.internal.SQLConf

/** SNE's session settings. Each is read when a query is planned, so `SET` switches it. */
object SneConf {
  val Enabled: ConfigEntry[Boolean] = SQLConf
    .buildConf("spark.sql.execution.clickhouse")
    .doc("Runs queries on SNE.")
    .booleanConf
    .createWithDefault(false)

  val Fallback: ConfigEntry[Boolean] = SQLConf
    .buildConf("spark.sql.clickhouse.fallback")
    .doc("Lets Spark run what SNE cannot. If false, such a query fails before its first task.")
    .booleanConf
    .createWithDefault(true)

  val SparkOperators: ConfigEntry[Seq[String]] = SQLConf
    .buildConf("spark.sne.sparkOperators")
    .doc(
      "Operators that are left to Spark, by class name without 'Exec' and separated by commas, " +
        "such as 'HashAggregate,ShuffleExchange'.")
    .stringConf
    .toSequence
    .createWithDefault(Nil)

  val Rewrites: ConfigEntry[Boolean] = SQLConf
    .buildConf("spark.sne.rewrites")
    .doc("Lets SNE reorder joins, broadcast sides that prove small and aggregate before roll-ups.")
    .booleanConf
    .createWithDefault(true)

  /** Makes the settings known to Spark, which then checks their values and lists them. */
  def register(): Unit = ()
}
