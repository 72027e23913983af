package org.apache.spark.sql.sne.shims

import org.apache.spark.SparkEnv
import org.apache.spark.shuffle.{ShuffleBlockResolver, ShuffleManager}
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.{InSubqueryExec, SparkPlan}
import org.apache.spark.sql.types.DataType

/** As Spark 4.1's, which says what each member is for. */
private[sne] object MinorShims {
  def refusal(plan: SparkPlan): Option[String] = None
  def checksRange(rounding: Expression): Boolean = false
  def mayHaveNoResult(e: InSubqueryExec): Boolean = false

  def fileProperty(
      name: String,
      file: PartitionedFile,
      extractors: Map[String, PartitionedFile => Any],
      dataType: DataType): Any =
    FileFormat.getFileConstantMetadataColumnValue(name, file, extractors).value

  def shuffleManager: ShuffleManager = SparkEnv.get.shuffleManager
  def blockResolver: ShuffleBlockResolver = shuffleManager.shuffleBlockResolver
}
