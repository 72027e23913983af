package org.apache.spark.sql.sne.scan

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.util.{toPrettySQL, truncatedString}
import org.apache.spark.sql.execution.{
  ExplainUtils,
  FileSourceScanExec,
  FilterExec,
  LeafExecNode,
  SparkPlan
}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.scan.ScanColumns.FieldOfColumn
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}
import org.apache.spark.sql.sne.translate.Columns
import org.apache.spark.util.Utils

/**
 * Reads Parquet files natively, in the partitions that Spark's scan would have.
 *
 * @param files Spark's scan, without any subquery: rules only see those in this node's own fields
 * @param conditions applied exactly; all are deterministic and cannot fail
 * @param unused positions in the output of `files` that are not handed on
 * @param fields fields of its structs, which are handed on after those
 * @param isWhole whether it is one input that every task has, instead of a partition for each
 */
case class SneScanExec(
    files: FileSourceScanExec,
    partitionFilters: Seq[Expression],
    conditions: Seq[Expression],
    unused: Set[Int],
    fields: Seq[Alias] = Nil,
    isWhole: Boolean = false)
    extends LeafExecNode
    with SneExec
    with PredicateHelper {

  @transient private lazy val request = new FileRequest(files)
  @transient private lazy val listing =
    new Listing(files.copy(partitionFilters = partitionFilters), request)

  private def outputPositions: Seq[Int] = files.output.indices.filterNot(unused)

  /** A filter knows which columns it leaves without nulls. */
  override lazy val output: Seq[Attribute] = {
    val all = conditions.reduceOption(And).fold(files.output)(FilterExec(_, files).output)
    outputPositions.map(all) ++ fields.map(_.toAttribute)
  }

  override def producedAttributes: AttributeSet = files.outputSet ++ outputSet
  override def outputPartitioning: Partitioning = files.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = listing.scan.outputOrdering

  /** The same scan, handing on only these columns. */
  def keeping(columns: AttributeSet): SneScanExec = copy(
    unused = files.output.indices.filterNot(i => columns.contains(files.output(i))).toSet,
    fields = fields.filter(field => columns.contains(field.toAttribute)))

  /**
   * The same expressions over a scan that hands on only what they read. Where that is some fields
   * of a struct, it hands on those.
   */
  def projecting(list: Seq[NamedExpression]): (Seq[NamedExpression], SneScanExec) = {
    def wholeColumns(expression: Expression): Seq[Attribute] = expression match {
      case FieldOfColumn(column, positions) => if (positions.isEmpty) List(column) else Nil
      case _ => expression.children.flatMap(wholeColumns)
    }
    val inParts = files.outputSet -- list.flatMap(wholeColumns)
    val added = mutable.LinkedHashMap.empty[Expression, Alias]
    val flattened = list.map(_.transformDown {
      case field @ FieldOfColumn(column, _) if inParts.contains(column) =>
        added.getOrElseUpdate(field.canonicalized, Alias(field, toPrettySQL(field))()).toAttribute
    }.asInstanceOf[NamedExpression])
    val read = AttributeSet(flattened.flatMap(_.references))
    (flattened, copy(fields = fields ++ added.values).keeping(read))
  }

  override protected def extraCounters: Seq[Counter] =
    List(Counter.IoBytes, Counter.PrunedRows, Counter.KeyFilteredRows, Counter.HostRows)

  override protected def extraMetrics: Map[String, SQLMetric] = listing.scan.driverMetrics

  override def addTo(stage: StageBuilder): Fragment = {
    val wanted = outputPositions.map(files.output) ++ fields.map(_.child)
    val columns = new ScanColumns(files, wanted ++ conditions.flatMap(splitConjunctivePredicates))
    val (results, conjuncts) = columns.flattened.splitAt(wanted.length)
    val (late, early) = conjuncts.partition(_.references.exists(columns.untestable.contains))
    val read = (results ++ late).flatMap(_.references).distinctBy(_.exprId)

    val scan = proto.Scan.newBuilder()
    request.addTo(scan, stage.expressions)
    columns.addTo(scan)
    val positions = AttributeSeq(columns.attributes)
    read.foreach(column => scan.addOutput(positions.indexOf(column.exprId)))
    ScanConditions.addTo(scan, early, columns.attributes, stage.expressions)
    val source = addSource(stage, scan, columns, read)
    val filtered = late.reduceOption(And).fold(source) { condition =>
      val filter = proto.Filter.newBuilder().setCondition(stage.expressions.add(condition, read))
      stage.unary(this, source, read)(_.setFilter(filter))
    }
    stage.results(this, filtered, results, output)
  }

  private def addSource(
      stage: StageBuilder,
      scan: proto.Scan.Builder,
      columns: ScanColumns,
      read: Seq[Attribute]): Fragment = {
    val partitions = listing.rdd.filePartitions
    val access = SplitAccess(
      columns.constants,
      listing.hadoop,
      new SparkSplitReader(listing.rdd, columns.definitions),
      isLeftToSpark = request.reasonForSpark.nonEmpty,
      request.ignoresDamage)
    def configure(node: proto.Node.Builder, input: Int) = node.setScan(scan.setInput(input))
    if (isWhole) {
      val splits = new AllSplits(partitions.flatMap(_.files).toArray, access)
      stage.sharedSource(this, read, splits)(configure)
    } else {
      stage.source(this, read, new SplitRDD(sparkContext, partitions, access))(configure)
    }
  }

  override protected def doCanonicalize(): SparkPlan = {
    val pruning = partitionFilters.filterNot(_ == DynamicPruningExpression(Literal.TrueLiteral))
    SneScanExec(
      files.canonicalized.asInstanceOf[FileSourceScanExec],
      QueryPlan.normalizePredicates(pruning, files.output),
      QueryPlan.normalizePredicates(conditions, files.output),
      unused,
      fields.zipWithIndex.map { case (field, i) =>
        val id = ExprId(files.output.length.toLong + i)
        Alias(QueryPlan.normalizeExpressions(field.child, files.output), "")(id)
      },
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
    val reader = request.reasonForSpark.map("DecodedBySpark" -> _)
    (filters ++ ofFiles ++ reader).map { case (name, text) =>
      s"$name: ${Utils.redact(conf.stringRedactionPattern, text)}"
    }
  }
}

object SneScanExec {
  def apply(scan: FileSourceScanExec, conditions: Seq[Expression]): SneScanExec = {
    val static = scan.dataFilters.filterNot(_.exists(_.isInstanceOf[PlanExpression[_]]))
    val files = scan.copy(partitionFilters = Nil, dataFilters = static)
    SneScanExec(files, scan.partitionFilters, conditions, Set.empty)
  }

  /** A subclass of the format, such as a table format's, may read its files differently. */
  def isPlainParquet(scan: FileSourceScanExec): Boolean = {
    val format = scan.relation.fileFormat.getClass
    format == classOf[ParquetFileFormat] || format == classOf[FormatWithInputFile]
  }

  def refusal(scan: FileSourceScanExec): Option[String] =
    if (isPlainParquet(scan)) Columns.refusal(scan.output)
    else Some(s"the format ${scan.relation.fileFormat.getClass.getName} is read by Spark")
}
