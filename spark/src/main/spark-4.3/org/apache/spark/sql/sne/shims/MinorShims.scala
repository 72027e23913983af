package org.apache.spark.sql.sne.shims

import org.apache.spark.{Partitioner, ShuffleDependency, SparkEnv}
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.{ShuffleBlockResolver, ShuffleManager}
import org.apache.spark.shuffle.checksum.RowBasedChecksum
import org.apache.spark.sql.catalyst.expressions.{Ceil, Expression, Floor}
import org.apache.spark.sql.connector.read.InputPartition
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.types.DataType

/** As Spark 4.1's, which says what each member is for. */
private[sne] object MinorShims {
  private val SingleTask = "it is planned as a single task"

  def refusal(plan: SparkPlan): Option[String] = PartialFunction.condOpt(plan) {
    case scan: FileSourceScanExec if scan.markedForSingleTaskExecution => SingleTask
    case table: LocalTableScanExec if table.useSingleTask => SingleTask
    case expand: ExpandExec if expand.useSingleTask => SingleTask
    case shuffle: ShuffleExchangeExec if shuffle.pipelined => "it is pipelined"
  }

  def checksRange(rounding: Expression): Boolean = PartialFunction.cond(rounding) {
    case floor: Floor => floor.failOnError
    case ceil: Ceil => ceil.failOnError
  }

  def mayHaveNoResult(e: InSubqueryExec): Boolean = PartialFunction.cond(e.plan) {
    case _: ProjectedBroadcastValueSubqueryExec => true
    case ReusedSubqueryExec(_: ProjectedBroadcastValueSubqueryExec) => true
  }

  def seedOf(sample: SampleExec): Long = sample.resolvedSeed
  def sampleSeed(seed: Long): Option[Long] = Some(seed)

  def inputsOf(task: DataSourceRDDPartition): Seq[InputPartition] = task.inputPartition.toSeq

  def fileProperty(
      name: String,
      file: PartitionedFile,
      extractors: Map[String, PartitionedFile => Any],
      dataType: DataType): Any =
    FileFormat.getFileConstantMetadataColumnValue(name, file, extractors, dataType).value

  def shuffleManager: ShuffleManager = SparkEnv.get.blockingShuffleManager
  def blockResolver: ShuffleBlockResolver = SparkEnv.get.shuffleBlockResolver.get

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
      _checksumMismatchFullRetryEnabled = SQLConf.get.shuffleChecksumMismatchFullRetryEnabled,
      checksumMismatchQueryLevelRollbackEnabled =
        SQLConf.get.shuffleChecksumMismatchQueryLevelRollbackEnabled)
}
