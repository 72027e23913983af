package org.apache.spark.sql.sne.shims

import scala.annotation.unused

import org.apache.spark.{Partitioner, ShuffleDependency, SparkEnv}
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.{ShuffleBlockResolver, ShuffleManager}
import org.apache.spark.shuffle.checksum.RowBasedChecksum
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.connector.read.InputPartition
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition
import org.apache.spark.sql.execution.{InSubqueryExec, SampleExec, SparkPlan}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.types.DataType

/** What differs between Spark 4.1 and 4.3. */
private[sne] object MinorShims {

  /** Why the engine cannot run a node that uses an option of this version alone. */
  def refusal(@unused plan: SparkPlan): Option[String] = None

  /** Whether this `floor` or `ceil` fails for a double outside the range of a long. */
  def checksRange(@unused rounding: Expression): Boolean = false

  def mayHaveNoResult(@unused e: InSubqueryExec): Boolean = false

  def seedOf(sample: SampleExec): Long = sample.seed
  def sampleSeed(seed: Long): Long = seed

  def inputsOf(task: DataSourceRDDPartition): Seq[InputPartition] = task.inputPartitions

  def fileProperty(
      name: String,
      file: PartitionedFile,
      extractors: Map[String, PartitionedFile => Any],
      @unused dataType: DataType): Any =
    FileFormat.getFileConstantMetadataColumnValue(name, file, extractors).value

  def shuffleManager: ShuffleManager = SparkEnv.get.shuffleManager
  def blockResolver: ShuffleBlockResolver = shuffleManager.shuffleBlockResolver

  def dependency(
      tasks: RDD[(Int, NativeTask)],
      partitioner: Partitioner,
      serializer: Serializer,
      writer: MapOutputWriter,
      checksums: Array[RowBasedChecksum]): ShuffleDependency[_, _, _] =
    new ShuffleDependency[Int, NativeTask, NativeTask](
      tasks,
      partitioner,
      serializer,
      shuffleWriterProcessor = writer,
      rowBasedChecksums = checksums,
      checksumMismatchFullRetryEnabled = SQLConf.get.shuffleChecksumMismatchFullRetryEnabled)
}
