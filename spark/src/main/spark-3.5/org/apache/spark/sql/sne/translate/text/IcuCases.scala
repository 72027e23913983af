package org.apache.spark.sql.sne.translate
package text

/** Spark 3 maps cases as the JVM does. */
private object IcuCases {
  def ifEnabled: Option[CaseTables.Mapping] = None
}
