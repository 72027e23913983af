package org.apache.spark.sql.sne.scan

import scala.jdk.CollectionConverters._

import org.apache.hadoop.fs.Path

import org.apache.spark.sql.catalyst.FileSourceOptions
import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, HadoopFsRelation}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.ExpressionBuilder

/** A scan through Spark's interface for connectors. */
private[sne] trait V2Source extends ScanSource {
  override def plan: BatchScanExec

  /** What it reads, before any pruning at run time. */
  def files: Iterator[V2Source.File]

  protected def over(scan: BatchScanExec): V2Source

  override def details: Seq[(String, String)] = List("Source" -> plan.scan.description())

  override def canonicalized: ScanSource = over(plan.canonicalized.asInstanceOf[BatchScanExec])

  override def withoutSubqueries: (ScanSource, Seq[Expression]) =
    (prunedBy(Nil), plan.runtimeFilters)

  /** A copy of the scan has the connector plan its tasks again. */
  override def prunedBy(filters: Seq[Expression]): ScanSource =
    if (filters.isEmpty && plan.runtimeFilters.isEmpty) this
    else over(plan.copy(runtimeFilters = filters))

  override def outputOrdering: Seq[SortOrder] = plan.outputOrdering
  override def driverMetrics: Map[String, SQLMetric] = plan.customMetrics
}

private[sne] object V2Source {
  final case class File(path: Path, size: Long) {
    def isLocal: Boolean = Option(path.toUri.getScheme).forall(_ == "file")
  }

  def of(scan: BatchScanExec): Option[V2Source] = scan.scan match {
    case _: ParquetScan => Some(ParquetV2Source(scan)).filter(_.isPlain)
    case _ => Option.when(IcebergSource.accepts(scan))(IcebergSource(scan))
  }
}

/** Spark's V2 reader of Parquet differs from the usual one only in how it makes tasks. */
private[scan] final case class ParquetV2Source(plan: BatchScanExec) extends V2Source {
  private def scan = plan.scan.asInstanceOf[ParquetScan]
  private def options = CaseInsensitiveMap(scan.options.asCaseSensitiveMap.asScala.toMap)

  @transient private lazy val request = {
    val relation = HadoopFsRelation(
      scan.fileIndex,
      scan.readPartitionSchema,
      scan.dataSchema,
      None,
      new ParquetFileFormat,
      options)(scan.sparkSession)
    new FileRequest(relation, scan.readDataSchema)
  }

  /** An extraction from a variant is pushed only into a scan that has a reason for Spark. */
  def isPlain: Boolean =
    scan.pushedAggregate.isEmpty && request.reasonForSpark.isEmpty && !request.ignoresDamage

  override def files: Iterator[V2Source.File] =
    scan.fileIndex.allFiles().iterator.map(file => V2Source.File(file.getPath, file.getLen))

  override protected def over(other: BatchScanExec): V2Source = ParquetV2Source(other)
  override def name: String = "parquet"
  override def fileColumnCount: Int = scan.readDataSchema.length

  override def addRequest(message: proto.Scan.Builder, expressions: ExpressionBuilder): Unit =
    request.addTo(message, expressions)

  override def splits(columns: ScanColumns, conditions: Seq[Expression]): Splits = {
    val session = scan.sparkSession
    val format = new ParquetForSplits(request)
    val read = format.buildReaderWithPartitionValues(
      session,
      scan.dataSchema,
      scan.readPartitionSchema,
      scan.readDataSchema,
      Nil,
      options,
      session.sessionState.newHadoopConfWithOptions(options.originalMap))
    val partitions = plan.inputPartitions.map(_.asInstanceOf[FilePartition])
    val tolerance = new FileSourceOptions(options)
    val rdd = new FileScanRDD(session, read, partitions, scan.readSchema(), options = tolerance)
    val constants = SplitConstant.all(columns, scan.readPartitionSchema)
    val sparkReader = new SparkSplitReader(rdd, columns.definitions, None)
    new Splits(rdd, FileSplits(constants, format.hadoop, sparkReader))
  }
}
