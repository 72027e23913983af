package org.apache.spark.sql.sne.shims

import org.apache.spark.SparkEnv
import org.apache.spark.shuffle.{ShuffleBlockResolver, ShuffleManager}
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.connector.read.InputPartition
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition
import org.apache.spark.sql.execution.{InSubqueryExec, SampleExec, SparkPlan}
import org.apache.spark.sql.types.DataType

/** As Spark 4.1's, which says what each member is for. */
private[sne] object MinorShims {
  def refusal(plan: SparkPlan): Option[String] = None
  def checksRange(rounding: Expression): Boolean = false
  def mayHaveNoResult(e: InSubqueryExec): Boolean = false

  def seedOf(sample: SampleExec): Long = sample.seed
  def sampleSeed(seed: Long): Long = seed

  def inputsOf(task: DataSourceRDDPartition): Seq[InputPartition] = task.inputPartitions

  def fileProperty(
      name: String,
      file: PartitionedFile,
      extractors: Map[String, PartitionedFile => Any],
      dataType: DataType): Any =
    FileFormat.getFileConstantMetadataColumnValue(name, file, extractors).value

  def shuffleManager: ShuffleManager = SparkEnv.get.shuffleManager
  def blockResolver: ShuffleBlockResolver = shuffleManager.shuffleBlockResolver
}
