package org.apache.spark.sql.sne.scan

import org.apache.hadoop.conf.Configuration

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.{DoubleType, FloatType, StructType}

/**
 * Has Spark list, prune, split and pack a scan's files. That code is private to its scan, which is
 * therefore run with a format of ours.
 */
private[scan] final class Listing(original: FileSourceScanExec, format: FormatForSplits) {

  /** Its driver metrics count the files. */
  val scan: FileSourceScanExec = {
    val relation = original.relation
    original.copy(
      relation = relation.copy(fileFormat = format)(relation.sparkSession),
      // Spark's pruning can lose NaNs.
      dataFilters = original.dataFilters.filterNot(_.exists { part =>
        part.resolved && (part.dataType == FloatType || part.dataType == DoubleType)
      }))
  }

  /** Reads any split as rows. The subqueries of the partition filters must have finished. */
  lazy val rdd: FileScanRDD = scan.inputRDD.asInstanceOf[FileScanRDD]

  def hadoop: HadoopSettings = {
    val _ = rdd
    format.hadoop
  }
}

/** Notes the Hadoop configuration that Spark would read with, and gives rows, not batches. */
private[scan] abstract class FormatForSplits extends FormatWithInputFile {
  @transient var hadoop: HadoopSettings = _

  protected def forRows(options: Map[String, String]): Map[String, String] =
    options + (FileFormat.OPTION_RETURNING_BATCH -> "false")
}

private[scan] final class ParquetForSplits(@transient private val request: FileRequest)
    extends FormatForSplits {

  override def buildReaderWithPartitionValues(
      session: SparkSession,
      dataSchema: StructType,
      partitionSchema: StructType,
      requiredSchema: StructType,
      filters: Seq[Filter],
      options: Map[String, String],
      hadoopConf: Configuration): PartitionedFile => Iterator[InternalRow] = {
    hadoop = HadoopSettings(session.sparkContext, hadoopConf)
    def sparksOwn(pushed: Seq[Filter]) = super.buildReaderWithPartitionValues(
      session,
      dataSchema,
      partitionSchema,
      requiredSchema,
      pushed,
      forRows(options),
      new Configuration(hadoopConf))

    // An engine that gives up midway needs every row, to count off those it has dealt with.
    if (request.reasonForSpark.nonEmpty || request.ignoresDamage) sparksOwn(filters)
    else if (request.followsRowReader) sparksOwn(Nil)
    else {
      val settings = session.sessionState.conf
      VectorisedReader(requiredSchema, partitionSchema, options, settings, hadoop)
    }
  }
}
