package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.FileSourceOptions
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.util.{truncatedString, ResolveDefaultColumns}
import org.apache.spark.sql.execution.{
  ExplainUtils,
  FileSourceScanExec,
  FilterExec,
  LeafExecNode,
  SparkPlan
}
import org.apache.spark.sql.execution.datasources.parquet.{
  ParquetFileFormat,
  ParquetOptions,
  ParquetUtils
}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SessionStateHelper, SQLConf}
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}
import org.apache.spark.sql.sne.translate.Types
import org.apache.spark.util.Utils

/**
 * Reads Parquet files natively, in the partitions that Spark's scan would have.
 *
 * @param files Spark's scan, without any subquery: rules only see those in this node's own fields
 * @param conditions applied exactly; all are deterministic and cannot fail
 * @param unused positions in the output of `files` that are not handed on
 * @param isWhole whether it is one input that every task has, instead of a partition for each
 */
case class SneScanExec(
    files: FileSourceScanExec,
    partitionFilters: Seq[Expression],
    conditions: Seq[Expression],
    unused: Set[Int],
    isWhole: Boolean = false)
    extends LeafExecNode
    with SneExec {

  @transient private lazy val listing = new Listing(files.copy(partitionFilters = partitionFilters))

  private def outputPositions: Seq[Int] = files.output.indices.filterNot(unused)

  /** A filter knows which columns it leaves without nulls. */
  override lazy val output: Seq[Attribute] = {
    val all = conditions.reduceOption(And).fold(files.output)(FilterExec(_, files).output)
    outputPositions.map(all)
  }

  override def producedAttributes: AttributeSet = files.outputSet
  override def outputPartitioning: Partitioning = files.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = listing.scan.outputOrdering

  /** The same scan, handing on only these columns. */
  def keeping(columns: AttributeSet): SneScanExec =
    copy(unused = files.output.indices.filterNot(i => columns.contains(files.output(i))).toSet)

  override protected def extraCounters: Seq[Counter] =
    List(Counter.IoBytes, Counter.PrunedRows, Counter.KeyFilteredRows, Counter.HostRows)

  override protected def extraMetrics: Map[String, SQLMetric] = listing.scan.driverMetrics

  override def addTo(stage: StageBuilder): Fragment = {
    val session = files.relation.sparkSession
    val settings = SessionStateHelper.getSqlConf(session)
    val options = new ParquetOptions(files.relation.options, settings)
    val corrected = LegacyBehaviorPolicy.CORRECTED.toString
    val scan = proto.Scan
      .newBuilder()
      .setIsCaseSensitive(settings.caseSensitiveAnalysis)
      .setReadsInt96(
        settings.isParquetINT96AsTimestamp && !settings.isParquetINT96TimestampConversion)
      .setDoubtsDatetimeCalendar(options.datetimeRebaseModeInRead != corrected)
      .setDoubtsInt96Calendar(options.int96RebaseModeInRead != corrected)
    files.output.foreach(column => scan.addColumns(Types.translate(column.dataType)))
    files.requiredSchema.foreach(field => scan.addFileColumnNames(field.name))
    outputPositions.foreach(scan.addOutput)
    ScanConditions.addTo(scan, conditions, files.output, stage.expressions)

    val reader = SparkSplitReader(files, settings)
    def configure(node: proto.Node.Builder, input: Int) = node.setScan(scan.setInput(input))
    if (isWhole) {
      val splits =
        new AllSplits(listing.partitions.flatMap(_.files).toArray, listing.hadoop, reader)
      stage.sharedSource(this, output, splits)(configure)
    } else {
      stage.source(
        this,
        output,
        new SplitRDD(sparkContext, listing.partitions, listing.hadoop, reader))(configure)
    }
  }

  override protected def doCanonicalize(): SparkPlan = {
    val pruning = partitionFilters.filterNot(_ == DynamicPruningExpression(Literal.TrueLiteral))
    SneScanExec(
      files.canonicalized.asInstanceOf[FileSourceScanExec],
      QueryPlan.normalizePredicates(pruning, files.output),
      QueryPlan.normalizePredicates(conditions, files.output),
      unused,
      isWhole)
  }

  override def nodeName: String =
    ("SneScan" +: "parquet" +: files.tableIdentifier.map(_.unquotedString).toList).mkString(" ")

  override def simpleString(maxFields: Int): String = {
    val columns = truncatedString(output, "[", ",", "]", maxFields)
    val shown = details.map(Utils.abbreviate(_, conf.maxMetadataStringLength))
    s"$nodeName $columns ${shown.mkString(", ")}"
  }

  override def verboseStringWithOperatorId(): String =
    s"""
       |$formattedNodeName
       |${ExplainUtils.generateFieldString("Output", output)}
       |${details.mkString("\n")}
       |""".stripMargin

  private def details: Seq[String] = {
    val filters = List("Conditions" -> conditions, "PartitionFilters" -> partitionFilters).collect {
      case (name, list) if list.nonEmpty => name -> list.mkString("[", ", ", "]")
    }
    val ofFiles = List("Bucketed", "SelectedBucketsCount", "Location", "ReadSchema").flatMap {
      name =>
        files.metadata.get(name).map(name -> _)
    }
    (filters ++ ofFiles).map { case (name, text) =>
      s"$name: ${Utils.redact(conf.stringRedactionPattern, text)}"
    }
  }
}

object SneScanExec {
  private val VerifyPageChecksums = "parquet.page.verify-checksum.enabled"

  def apply(scan: FileSourceScanExec, conditions: Seq[Expression]): SneScanExec = {
    val static = scan.dataFilters.filterNot(_.exists(_.isInstanceOf[PlanExpression[_]]))
    val files = scan.copy(partitionFilters = Nil, dataFilters = static)
    SneScanExec(files, scan.partitionFilters, conditions, Set.empty)
  }

  /** A subclass of the format, such as a table format's, may read its files differently. */
  def isPlainParquet(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[ParquetFileFormat]

  def refusal(scan: FileSourceScanExec): Option[String] = {
    val settings = SessionStateHelper.getSqlConf(scan.relation.sparkSession)
    val schema = scan.requiredSchema
    if (!isPlainParquet(scan)) {
      Some(s"the format ${scan.relation.fileFormat.getClass.getName} is read by Spark")
    } else if (scan.fileConstantMetadataColumns.nonEmpty ||
      schema.exists(_.name == ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME)) {
      Some("the _metadata column is not supported")
    } else if (ResolveDefaultColumns.hasExistenceDefaultValues(schema)) {
      Some("columns with default values are not supported")
    } else if (settings.parquetFieldIdReadEnabled && ParquetUtils.hasFieldIds(schema)) {
      Some("matching columns by field id is not supported")
    } else if (!settings.parquetVectorizedReaderEnabled) {
      Some(s"${SQLConf.PARQUET_VECTORIZED_READER_ENABLED.key} is false")
    } else if (new FileSourceOptions(scan.relation.options).ignoreCorruptFiles) {
      // Which rows of a damaged file survive depends on what a reader decodes, and in what order.
      Some(s"${FileSourceOptions.IGNORE_CORRUPT_FILES} is set")
    } else if (verifiesPageChecksums(scan, settings)) {
      Some(s"$VerifyPageChecksums is set")
    } else {
      scan.output.map(_.dataType).collectFirst {
        case other if !Types.isBasic(other) => s"the type ${other.sql} is read by Spark"
      }
    }
  }

  private def verifiesPageChecksums(scan: FileSourceScanExec, settings: SQLConf): Boolean =
    scan.relation.options
      .get(VerifyPageChecksums)
      .orElse(Option(settings.getConfString(VerifyPageChecksums, null)))
      .orElse(Option(
        scan.relation.sparkSession.sparkContext.hadoopConfiguration.get(VerifyPageChecksums)))
      .exists(_.trim.equalsIgnoreCase("true"))
}
