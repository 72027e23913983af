package org.apache.spark.sql.sne.shims

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.mapreduce.{InputSplit, TaskAttemptContext}
import org.apache.parquet.hadoop.metadata.ParquetMetadata
import org.apache.spark.internal.config.ConfigEntry
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.parquet.{
  ParquetFooterReader,
  VectorizedParquetRecordReader
}
import org.apache.spark.sql.types.DataType

/** As Spark 4's, which says what each member is for. */
private[sne] object ScanShims {
  val ReaderEntries: List[ConfigEntry[Boolean]] = Nil

  def isVariant(dataType: DataType): Boolean = false

  def readError(path: String, cause: Throwable): Throwable =
    QueryExecutionErrors.cannotReadFilesError(cause, path)

  /** The reader opens the file again, so nothing is left open. */
  final class OpenedFile(configuration: Configuration, file: PartitionedFile) {
    val footer: ParquetMetadata =
      ParquetFooterReader.readFooter(configuration, file, ParquetFooterReader.WITH_ROW_GROUPS)

    def handTo(
        reader: VectorizedParquetRecordReader,
        split: InputSplit,
        task: TaskAttemptContext): Unit = reader.initialize(split, task, Some(footer))

    def close(): Unit = ()
  }
}
