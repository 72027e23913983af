package org.apache.spark.sql.sne.scan

import org.apache.hadoop.conf.Configuration

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType

/**
 * Has Spark list, prune, split and pack a scan's files. That code is private to its scan, which is
 * therefore run with a format that builds no reader, the costly part.
 */
private[scan] final class Listing(original: FileSourceScanExec) {
  private val format = new FormatWithoutReader

  /** Its driver metrics count the files. */
  val scan: FileSourceScanExec = {
    val relation = original.relation
    original.copy(relation = relation.copy(fileFormat = format)(relation.sparkSession))
  }

  /** The subqueries of the partition filters must have finished. */
  lazy val partitions: Seq[FilePartition] = scan.inputRDD.asInstanceOf[FileScanRDD].filePartitions

  lazy val hadoop: HadoopSettings = HadoopSettings(scan.inputRDD.context, format.hadoopConf)
}

/** Notes the Hadoop configuration that Spark would read with. */
private final class FormatWithoutReader extends ParquetFileFormat {
  @transient var hadoopConf: Configuration = _

  override def buildReaderWithPartitionValues(
      sparkSession: SparkSession,
      dataSchema: StructType,
      partitionSchema: StructType,
      requiredSchema: StructType,
      filters: Seq[Filter],
      options: Map[String, String],
      hadoopConf: Configuration): PartitionedFile => Iterator[InternalRow] = {
    this.hadoopConf = hadoopConf
    null
  }
}
