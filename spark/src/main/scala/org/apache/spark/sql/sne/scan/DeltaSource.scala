package org.apache.spark.sql.sne.scan

import scala.util.Try

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{EqualTo, Expression, Literal}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.sne.proto.FileSplit
import org.apache.spark.sql.sne.translate.Literals
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.{ByteType, StructType}

/**
 * A Delta Lake table. Its format is Spark's reader of Parquet, with other names for the columns and
 * with one more column that flags the rows in a file's deletion vector.
 */
private[scan] final case class DeltaSource(plan: FileSourceScanExec) extends V1Source {
  private def format = Foreign(plan.relation.fileFormat)

  override protected def over(scan: FileSourceScanExec): V1Source = DeltaSource(scan)
  override protected def formatName: String = "delta"

  override protected def fileSchema: StructType =
    format("prepareSchemaForRead", plan.requiredSchema).as[StructType]

  override protected def newFormat: FormatForSplits = new DeltaForSplits(plan.relation.fileFormat)

  override def splits(columns: ScanColumns, conditions: Seq[Expression]): Splits = {
    val deletions = plan.requiredSchema.getFieldIndex(DeltaSource.DeletedFlag).map { flag =>
      val isLive = EqualTo(plan.output(flag), Literal(0: Byte))
      val table = format("tablePath").as[Option[String]]
      DeletionVectors(flag, conditions.exists(isLive.semanticEquals), table)
    }
    fileSplits(columns, deletions)
  }
}

private[scan] object DeltaSource {
  private val Versions = List("4.1", "4.2", "4.3", "4.4")
  private val DeletedFlag = "__delta_internal_is_row_deleted"
  private val CountedRowIndex = "__delta_internal_row_index"

  def accepts(scan: FileSourceScanExec): Boolean = {
    val format = Foreign(scan.relation.fileFormat)
    def version = format.scalaObject("io.delta.package")("VERSION").toString
    def request = new FileRequest(scan.relation, scan.requiredSchema)
    format.className == "org.apache.spark.sql.delta.DeltaParquetFileFormat" &&
    Try(Connectors.isKnown(version, Versions) && format("optimizationsEnabled").as[Boolean])
      .getOrElse(false) &&
    !scan.requiredSchema.fieldNames.contains(CountedRowIndex) &&
    scan.fileConstantMetadataColumns.map(_.name).forall(InputFiles.Extractors.contains) &&
    request.reasonForSpark.isEmpty && !request.ignoresDamage
  }
}

private final class DeltaForSplits(@transient private val delta: FileFormat)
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
    delta.buildReaderWithPartitionValues(
      session,
      dataSchema,
      partitionSchema,
      requiredSchema,
      Nil,
      forRows(options),
      new Configuration(hadoopConf))
  }
}

/**
 * Has the engine drop a file's deleted rows, in place of flagging them.
 *
 * @param flag the position of Delta's flag among the scan's columns
 * @param areDropped whether the scan's conditions drop flagged rows, as all but Delta's own do
 */
private[scan] final case class DeletionVectors(
    flag: Int,
    areDropped: Boolean,
    table: Option[String]) {

  /** Which of the rows from Delta's reader the engine's would give too. */
  def keeps(row: InternalRow): Boolean = !areDropped || row.getByte(flag) == 0

  /** False if Delta must read the file, which then also reports a vector that cannot be loaded. */
  def addTo(split: FileSplit.Builder, file: PartitionedFile, hadoop: HadoopSettings): Boolean = {
    val notes = file.otherConstantMetadataColumnValues
    val noted = (notes.get("row_index_filter_id_encoded"), notes.get("row_index_filter_type"))
    val isReadable = noted match {
      case (None, None) => true
      case (Some(vector), Some(kind: AnyRef)) if areDropped && kind.toString == "IF_CONTAINED" =>
        Try {
          val rows = load(Foreign(kind), vector, hadoop.configuration)
          Connectors.delete(split)(rows("forEach", _))
        }.isSuccess
      case _ => false
    }
    val live = FileSplit.Override.newBuilder().setValue(Literals.translate(0: Byte, ByteType))
    if (isReadable) split.addOverrides(live.setPosition(flag))
    isReadable
  }

  private def load(delta: Foreign, encoded: Any, configuration: Configuration): Foreign = {
    def companion(name: String) = delta.scalaObject(s"org.apache.spark.sql.delta.$name")
    val vector = companion("actions.DeletionVectorDescriptor")("deserializeFromBase64", encoded)
    val store = companion("storage.dv.DeletionVectorStore")("createInstance", configuration)
    val stored = companion("deletionvectors.StoredBitmap")("create", vector, new Path(table.get))
    stored("load", store)
  }
}
