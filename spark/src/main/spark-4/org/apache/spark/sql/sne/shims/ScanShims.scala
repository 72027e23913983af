package org.apache.spark.sql.sne.shims

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.io.IOUtils
import org.apache.hadoop.mapreduce.{InputSplit, TaskAttemptContext}
import org.apache.parquet.hadoop.metadata.ParquetMetadata
import org.apache.spark.internal.config.ConfigEntry
import org.apache.spark.sql.execution.datasources.{PartitionedFile, VariantMetadata}
import org.apache.spark.sql.execution.datasources.parquet.{
  ParquetFooterReader,
  VectorizedParquetRecordReader
}
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, VariantType}

/** The parts of Spark's Parquet reader that Spark 3 lacks, or spells otherwise. */
private[sne] object ScanShims {

  /** The settings for the reader that not every version has. */
  val ReaderEntries: List[ConfigEntry[Boolean]] =
    List(SQLConf.PARQUET_READER_RESPECT_UNKNOWN_TYPE_ANNOTATION)

  def isVariant(dataType: DataType): Boolean =
    dataType == VariantType || VariantMetadata.isVariantStruct(dataType)

  def readError(path: String, cause: Throwable): Throwable =
    FileDataSourceV2.attachFilePath(path, cause)

  /** A file whose footer has been read. Close it unless a reader has taken it. */
  final class OpenedFile(configuration: Configuration, file: PartitionedFile) {
    private val opened = ParquetFooterReader.openFileAndReadFooter(configuration, file, true)

    def footer: ParquetMetadata = opened.footer

    def handTo(
        reader: VectorizedParquetRecordReader,
        split: InputSplit,
        task: TaskAttemptContext): Unit =
      reader.initialize(split, task, Some(opened.inputFile), Some(opened.inputStream), Some(footer))

    def close(): Unit = IOUtils.closeStream(opened.inputStream)
  }
}
