package org.apache.spark.sql.sne.scan

import scala.collection.mutable

import org.apache.commons.lang3.StringUtils
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.util.{toPrettySQL, truncatedString}
import org.apache.spark.sql.execution.{ExplainUtils, FilterExec, LeafExecNode, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.scan.ScanColumns.FieldOfColumn
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}
import org.apache.spark.util.Utils

/**
 * Reads Parquet files natively, in the partitions that Spark's scan would have.
 *
 * @param source has no subquery: rules only see those in this node's own fields
 * @param conditions applied exactly; all are deterministic and cannot fail
 * @param unused positions in the output of Spark's scan that are not handed on
 * @param fields fields of its structs, which are handed on after those
 * @param isWhole whether it is one input that every task has, instead of a partition for each
 */
case class SneScanExec(
    source: ScanSource,
    partitionFilters: Seq[Expression],
    conditions: Seq[Expression],
    unused: Set[Int],
    fields: Seq[Alias] = Nil,
    isWhole: Boolean = false)
    extends LeafExecNode
    with SneExec
    with PredicateHelper {

  @transient private lazy val pruned = source.prunedBy(partitionFilters)

  private def files: SparkPlan = source.plan
  private def outputPositions: Seq[Int] = files.output.indices.filterNot(unused)

  /** A filter knows which columns it leaves without nulls. */
  override lazy val output: Seq[Attribute] = {
    val all = conditions.reduceOption(And).fold(files.output)(FilterExec(_, files).output)
    outputPositions.map(all) ++ fields.map(_.toAttribute)
  }

  override def producedAttributes: AttributeSet = files.outputSet ++ outputSet
  override def outputPartitioning: Partitioning = pruned.plan.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = pruned.outputOrdering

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
    val flattened = list.toVector.map(_.transformDown {
      case field @ FieldOfColumn(column, _) if inParts.contains(column) =>
        added.getOrElseUpdate(field.canonicalized, Alias(field, toPrettySQL(field))()).toAttribute
    }.asInstanceOf[NamedExpression])
    val read = AttributeSet(flattened.flatMap(_.references))
    (flattened, copy(fields = fields ++ added.values).keeping(read))
  }

  override protected def extraCounters: Seq[Counter] =
    List(Counter.IoBytes, Counter.PrunedRows, Counter.KeyFilteredRows, Counter.HostRows)

  override protected def extraMetrics: Map[String, SQLMetric] = pruned.driverMetrics

  override def addTo(stage: StageBuilder): Fragment = {
    val wanted = outputPositions.map(files.output) ++ fields.map(_.child)
    val columns = new ScanColumns(source, wanted ++ conditions.flatMap(splitConjunctivePredicates))
    val (results, conjuncts) = columns.flattened.splitAt(wanted.length)
    val (late, early) = conjuncts.partition(_.references.exists(columns.untestable.contains))
    val read = (results ++ late).flatMap(_.references).distinctBy(_.exprId)

    val scan = proto.Scan.newBuilder()
    pruned.addRequest(scan, stage.expressions)
    columns.addTo(scan)
    val positions = AttributeSeq(columns.attributes)
    read.foreach(column => scan.addOutput(positions.indexOf(column.exprId)))
    ScanConditions.addTo(scan, early, columns.attributes, stage.expressions)
    val rows = addSource(stage, scan, pruned.splits(columns, conjuncts), read)
    val filtered = late.reduceOption(And).fold(rows) { condition =>
      val filter = proto.Filter.newBuilder().setCondition(stage.expressions.add(condition, read))
      stage.unary(this, rows, read)(_.setFilter(filter))
    }
    stage.results(this, filtered, results, output)
  }

  private def addSource(
      stage: StageBuilder,
      scan: proto.Scan.Builder,
      splits: Splits,
      read: Seq[Attribute]): Fragment = {
    def configure(node: proto.Node.Builder, input: Int) = node.setScan(scan.setInput(input))
    if (isWhole) stage.sharedSource(this, read, new AllSplits(splits))(configure)
    else stage.source(this, read, new SplitRDD(sparkContext, splits))(configure)
  }

  override protected def doCanonicalize(): SparkPlan = {
    val pruning = partitionFilters.filterNot(_ == DynamicPruningExpression(Literal.TrueLiteral))
    SneScanExec(
      source.canonicalized,
      QueryPlan.normalizePredicates(pruning, files.output),
      QueryPlan.normalizePredicates(conditions, files.output),
      unused,
      fields.zipWithIndex.map { case (field, i) =>
        val id = ExprId(files.output.length.toLong + i)
        Alias(QueryPlan.normalizeExpressions(field.child, files.output), "")(id)
      },
      isWhole)
  }

  override def nodeName: String = s"SneScan ${source.name}"

  override def simpleString(maxFields: Int): String = {
    val columns = truncatedString(output, "[", ",", "]", maxFields)
    val shown = details.map(StringUtils.abbreviate(_, conf.maxMetadataStringLength))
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
    (filters ++ source.details).map { case (name, text) =>
      s"$name: ${Utils.redact(conf.stringRedactionPattern, text)}"
    }
  }
}

object SneScanExec {
  def from(scan: SparkPlan): SparkPlan = ScanSource.of(scan).fold(scan) { whole =>
    val (source, partitionFilters) = whole.withoutSubqueries
    SneScanExec(source, partitionFilters, Nil, Set.empty)
  }
}
