package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.expressions.{Expression, PlanExpression, SortOrder}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.ExpressionBuilder
import org.apache.spark.sql.types.StructType

/** A scan of Spark's built-in kind, over an index of files. */
private[scan] trait V1Source extends ScanSource {
  override def plan: FileSourceScanExec

  protected def over(scan: FileSourceScanExec): V1Source
  protected def formatName: String

  /** The columns under the names that the files have. */
  protected def fileSchema: StructType
  protected def newFormat: FormatForSplits

  @transient protected lazy val request: FileRequest = new FileRequest(plan.relation, fileSchema)
  @transient private lazy val listing = new Listing(plan, newFormat)

  override def name: String =
    (formatName +: plan.tableIdentifier.map(_.unquotedString).toList).mkString(" ")

  override def details: Seq[(String, String)] =
    List("Bucketed", "SelectedBucketsCount", "Location", "ReadSchema").flatMap { key =>
      plan.metadata.get(key).map(key -> _)
    } ++ request.reasonForSpark.map("DecodedBySpark" -> _)

  override def fileColumnCount: Int = plan.requiredSchema.length

  override def canonicalized: ScanSource = over(plan.canonicalized.asInstanceOf[FileSourceScanExec])

  override def withoutSubqueries: (ScanSource, Seq[Expression]) = {
    val static = plan.dataFilters.filterNot(_.exists(_.isInstanceOf[PlanExpression[_]]))
    (over(plan.copy(partitionFilters = Nil, dataFilters = static)), plan.partitionFilters)
  }

  override def prunedBy(filters: Seq[Expression]): ScanSource =
    over(plan.copy(partitionFilters = filters))

  override def outputOrdering: Seq[SortOrder] = listing.scan.outputOrdering
  override def driverMetrics: Map[String, SQLMetric] = listing.scan.driverMetrics

  override def addRequest(scan: proto.Scan.Builder, expressions: ExpressionBuilder): Unit =
    request.addTo(scan, expressions)

  protected def fileSplits(columns: ScanColumns, deletions: Option[DeletionVectors]): Splits = {
    val constants = SplitConstant.all(columns, plan.relation.partitionSchema)
    val sparkReader = new SparkSplitReader(listing.rdd, columns.definitions, deletions)
    val reader = FileSplits(
      constants,
      listing.hadoop,
      sparkReader,
      isLeftToSpark = request.reasonForSpark.nonEmpty,
      request.ignoresDamage,
      deletions)
    new Splits(listing.rdd, reader)
  }
}

private[scan] final case class ParquetSource(plan: FileSourceScanExec) extends V1Source {
  override protected def over(scan: FileSourceScanExec): V1Source = ParquetSource(scan)
  override protected def formatName: String = "parquet"
  override protected def fileSchema: StructType = plan.requiredSchema
  override protected def newFormat: FormatForSplits = new ParquetForSplits(request)

  override def splits(columns: ScanColumns, conditions: Seq[Expression]): Splits =
    fileSplits(columns, None)
}

private[scan] object ParquetSource {

  /** A subclass of the format, such as a table format's, may read its files differently. */
  def accepts(scan: FileSourceScanExec): Boolean = {
    val format = scan.relation.fileFormat.getClass
    format == classOf[ParquetFileFormat] || format == classOf[FormatWithInputFile]
  }
}
