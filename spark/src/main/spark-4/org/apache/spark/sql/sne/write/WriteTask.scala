package org.apache.spark.sql.sne.write

import java.util.Date

import org.apache.hadoop.mapreduce.TaskAttemptContext

import org.apache.spark.TaskContext
import org.apache.spark.internal.io.{FileCommitProtocol, SparkHadoopWriterUtils}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.AttributeReference
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.types.{IntegerType, StructType}

/**
 * Runs Spark's own write task over one row for each of the engine's files: the file's partition
 * values and bucket. With a limit of one row per file, Spark then names, places, counts, commits
 * and aborts the files exactly as it does its own.
 */
private[write] final class WriteTask(
    job: WriteJobDescription,
    committer: FileCommitProtocol,
    groupBytes: Long)
    extends (NativeTask => Iterator[WriterCommitMessage])
    with Serializable {

  private val trackerId = SparkHadoopWriterUtils.createJobTrackerID(new Date)

  override def apply(task: NativeTask): Iterator[WriterCommitMessage] = {
    val files = new NativeFiles(task, job.partitionColumns.length + job.bucketSpec.size, groupBytes)
    if (files.hasNext) run(describe(files), files) else withoutRows()
  }

  /** Spark writes the one empty file, if the table needs it. */
  def withoutRows(): Iterator[WriterCommitMessage] = run(job, Iterator.empty)

  private def run(description: WriteJobDescription, rows: Iterator[InternalRow]) = {
    val context = TaskContext.get()
    Iterator.single[WriterCommitMessage](
      FileFormatWriter.executeTask(
        description,
        trackerId,
        context.stageId(),
        context.partitionId(),
        context.taskAttemptId().toInt & Int.MaxValue,
        committer,
        rows,
        None))
  }

  private def describe(files: NativeFiles): WriteJobDescription = {
    val bucketId = AttributeReference("bucket", IntegerType, nullable = false)()
    val bucketColumn = job.bucketSpec.map(_ => bucketId).toList
    val writers = new OutputWriterFactory {
      override def getFileExtension(context: TaskAttemptContext): String =
        job.outputWriterFactory.getFileExtension(context)

      override def newInstance(
          path: String,
          schema: StructType,
          context: TaskAttemptContext): OutputWriter = files.create(path, context.getConfiguration)
    }
    new WriteJobDescription(
      uuid = job.uuid,
      serializableHadoopConf = job.serializableHadoopConf,
      outputWriterFactory = writers,
      allColumns = job.partitionColumns ++ bucketColumn,
      dataColumns = bucketColumn,
      partitionColumns = job.partitionColumns,
      bucketSpec = job.bucketSpec.map(_.copy(bucketIdExpression = bucketId)),
      path = job.path,
      customPartitionLocations = job.customPartitionLocations,
      maxRecordsPerFile = 1,
      timeZoneId = job.timeZoneId,
      statsTrackers = job.statsTrackers.map(new RowCounts(_, files)))
  }
}
