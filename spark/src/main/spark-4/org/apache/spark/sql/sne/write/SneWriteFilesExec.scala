package org.apache.spark.sql.sne.write

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.parquet.hadoop.ParquetOutputFormat

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{
  Attribute,
  AttributeMap,
  AttributeReference,
  AttributeSet,
  Expression,
  SortOrder
}
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetOptions}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.exec.SneSortExec
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto.ParquetOutput
import org.apache.spark.sql.sne.stage.StageBuilder
import org.apache.spark.sql.sne.translate.Columns
import org.apache.spark.sql.types.IntegerType

/**
 * Writes Parquet files as the root of its stage's native pipeline. Spark's command above it makes
 * the [[WriteFilesSpec]], and commits or aborts the job.
 *
 * @param grouping Spark's sort by partition and bucket, if the engine groups the rows in its place
 */
case class SneWriteFilesExec(grouping: Seq[SortOrder], child: SparkPlan)
    extends WriteFilesExecBase {

  override lazy val metrics: Map[String, SQLMetric] =
    Counter.metrics(
      sparkContext,
      List(Counter.Rows, Counter.Time, Counter.HostRows) ++ Counter.Memory)

  /** Only here is the job's final configuration known, so it is checked again. */
  override protected def doExecuteWrite(spec: WriteFilesSpec): RDD[WriterCommitMessage] = {
    val job = spec.description
    val configuration = job.serializableHadoopConf.value
    val output = for {
      _ <- RowCounts.refusal(job.statsTrackers).toLeft(())
      _ <- Columns.refusal(job.bucketSpec.map(_.bucketIdExpression).toList).toLeft(())
      settings <- WriteSettings(configuration)
      footer <- EmptyFooter(configuration)
    } yield settings.setEmptyFooter(footer)
    output match {
      case Right(parquet) => writeNatively(spec, parquet)
      case Left(reason) =>
        logInfo(s"Spark writes ${job.path}: $reason")
        val sorted = if (grouping.isEmpty) child else SortExec(grouping, global = false, child)
        // All else that Spark's node needs is in the spec.
        WriteFilesExec(sorted, new ParquetFileFormat, Nil, None, Map.empty, Map.empty)
          .executeWrite(spec)
    }
  }

  private def writeNatively(
      spec: WriteFilesSpec,
      parquet: ParquetOutput.Builder): RDD[WriterCommitMessage] = {
    val job = spec.description
    val stage = new StageBuilder
    val input = stage.child(child)
    // The job's columns are the child's, in order, but may have other ids.
    val ofChild = AttributeMap(job.allColumns.zip(input.output))
    val keys = (job.partitionColumns ++ job.bucketSpec.map(_.bucketIdExpression))
      .map(_.transformUp { case column: Attribute => ofChild(column) })
    val (rows, keyColumns) = stage.columns(this, input, keys)
    val isPartition = AttributeSet(job.partitionColumns)
    val dataColumns = job.allColumns.indices.filterNot(i => isPartition.contains(job.allColumns(i)))
    // Spark plans no sort for its concurrent writers.
    val isUnsorted = grouping.nonEmpty || spec.concurrentOutputWriterSpecFunc(child).nonEmpty
    parquet
      .addAllDataColumns(dataColumns.map(Int.box).asJava)
      .addAllKeyColumns(keyColumns.map(Int.box).asJava)
      .setGroupsRows(isUnsorted && keys.nonEmpty)
      .setMaxFileRows(if (job.maxRecordsPerFile > 0) job.maxRecordsPerFile else Long.MaxValue)
    EarlyValues.addTo(parquet, stage.expressions, conf)

    val task = new WriteTask(job, spec.committer, parquet.getMaxGroupBytes)
    val sortable = dataColumns.map(rows.output) :+ AttributeReference("key", IntegerType)()
    val root = stage.unary(this, rows, sortable)(_.setParquetOutput(parquet))
    if (root.partitionCount > 0) {
      stage.build(root.counting(Counter.Rows, metrics(Counter.Rows.key))).run(task)
    } else {
      // As in Spark, a task without rows still writes the table's schema.
      sparkContext.parallelize(Seq.empty[Int], 1).mapPartitionsInternal(_ => task.withoutRows())
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneWriteFilesExec {

  /** Not a subclass, which may write other files than Spark's. */
  def isPlainParquet(write: WriteFilesExec): Boolean =
    write.fileFormat.getClass == classOf[ParquetFileFormat]

  /** Why Spark must write these Parquet files. */
  def refusal(write: WriteFilesExec): Option[String] = {
    def settings = Try(new ParquetOptions(write.options, write.conf)).toEither.left
      .map(_.getMessage)
      .flatMap { options =>
        val configuration = write.session.sessionState.newHadoopConfWithOptions(write.options)
        configuration.set(ParquetOutputFormat.COMPRESSION, options.compressionCodecClassName)
        WriteSettings(configuration)
      }
    Columns
      .refusal(write.child.output)
      .orElse(write.child.output.flatMap(column => EmptyFooter.refusal(column.dataType)).headOption)
      .orElse(settings.left.toOption)
  }

  /** Takes the place of a sort below it that orders nothing within a file. */
  def from(write: WriteFilesExec): SneWriteFilesExec = write.child match {
    case sort: SneSortExec if sort.sortOrder.forall(order => isKey(write, order.child)) =>
      SneWriteFilesExec(sort.sortOrder, sort.child)
    case child => SneWriteFilesExec(Nil, child)
  }

  private def isKey(write: WriteFilesExec, value: Expression): Boolean = {
    val columns = write.child.output.filterNot(AttributeSet(write.partitionColumns).contains)
    val buckets = write.bucketSpec.filter(_.bucketColumnNames.forall(columns.map(_.name).contains))
    val bucketId =
      V1WritesUtils.getWriterBucketSpec(buckets, columns, write.options).map(_.bucketIdExpression)
    (write.partitionColumns ++ bucketId).exists(_.semanticEquals(value))
  }
}
