package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.truncatedString
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}
import org.apache.spark.sql.sne.translate.{AggregateCalls, Aggregated, Aggregates, Columns}

/** The native form of Spark's hash, object-hash and sort aggregates. Its rows are in no order. */
case class SneHashAggregateExec(
    requiredChildDistributionExpressions: Option[Seq[Expression]],
    groupingExpressions: Seq[NamedExpression],
    aggregateExpressions: Seq[AggregateExpression],
    aggregateAttributes: Seq[Attribute],
    resultExpressions: Seq[NamedExpression],
    child: SparkPlan)
    extends BaseAggregateExec
    with SneExec {
  import SneHashAggregateExec._

  override def isStreaming: Boolean = false
  override def numShufflePartitions: Option[Int] = None
  override def initialInputBufferOffset: Int = child.output.length - mergedWidth
  override protected def extraCounters: Seq[Counter] = Counter.Memory

  /** Only an aggregate that asks for all rows of a key can be relied on to give each key once. */
  private def isPartial: Boolean = requiredChildDistributionExpressions.isEmpty

  private def mergedWidth: Int = aggregateExpressions.filter(merges).map(bufferWidth).sum

  /** The keys and the functions' results as they are, which `resultExpressions` are made from. */
  def unprojected: SneHashAggregateExec =
    copy(resultExpressions = groupingExpressions.map(_.toAttribute) ++ aggregateAttributes)

  override def addTo(stage: StageBuilder): Fragment = {
    val calls = new AggregateCalls
    val inputBuffers = child.output.iterator.drop(initialInputBufferOffset)
    val functions = aggregateExpressions.toVector.map {
      case e if merges(e) =>
        calls.merge(e.aggregateFunction, Seq.fill(bufferWidth(e))(inputBuffers.next()))
      case e => calls.update(e.aggregateFunction, e.filter)
    }
    val (input, columns) =
      stage.columns(this, stage.child(child), groupingExpressions ++ calls.arguments)
    val (keyColumns, argumentColumns) = columns.splitAt(groupingExpressions.length)

    // What a partial aggregate hands on depends on memory, and a retry must give the same checksums.
    val maySplitGroups = isPartial && !Exchanges.checksumsRows &&
      !aggregateExpressions.exists(e =>
        !merges(e) && Aggregates.needsWholeGroups(e.aggregateFunction))
    val aggregate = proto.Aggregate.newBuilder().setIsPartial(maySplitGroups)
    keyColumns.foreach(aggregate.addKeys)
    calls.translate(argumentColumns, stage.expressions).foreach(aggregate.addCalls(_))
    val keys = groupingExpressions.map(_.toAttribute)
    val groups = stage.unary(this, input, keys ++ calls.outputs)(_.setAggregate(aggregate))

    val results = if (aggregateExpressions.forall(finishes)) {
      finished(this, functions)
    } else {
      keys ++ functions.flatMap(_.buffer)
    }
    if (results == groups.output) groups.withOutput(output)
    else stage.project(this, groups, results, output)
  }

  @transient override lazy val allAttributes: AttributeSeq =
    child.output ++ aggregateBufferAttributes ++ aggregateAttributes ++
      aggregateExpressions.flatMap(_.aggregateFunction.inputAggBufferAttributes)

  override def simpleString(maxFields: Int): String = {
    def list(items: Seq[Any]) = truncatedString(items, "[", ", ", "]", maxFields)
    s"$nodeName(keys=${list(groupingExpressions)}, functions=${list(aggregateExpressions)})" +
      bridgeNote
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneHashAggregateExec {

  def refusal(aggregate: BaseAggregateExec): Option[String] = {
    val functions = aggregate.aggregateExpressions
    def results: Seq[Expression] =
      if (!functions.forall(finishes)) Nil
      else
        finished(
          aggregate,
          functions.map(_.aggregateFunction).map { function =>
            new AggregateCalls().merge(function, function.aggBufferAttributes)
          })
    functions
      .flatMap {
        case e if merges(e) => Aggregates.mergeRefusal(e.aggregateFunction)
        case e => Aggregates.refusal(e.aggregateFunction)
      }
      .headOption
      .orElse(Columns.keyRefusal(aggregate.groupingExpressions))
      .orElse(Columns.refusal(functions.flatMap(_.filter) ++ results))
  }

  def from(aggregate: BaseAggregateExec): SparkPlan = fuse(
    SneHashAggregateExec(
      aggregate.requiredChildDistributionExpressions,
      aggregate.groupingExpressions,
      aggregate.aggregateExpressions,
      aggregate.aggregateAttributes,
      aggregate.resultExpressions,
      aggregate.child))

  /** Where no shuffle parts the two halves of an aggregate, one table does the work of both. */
  private def fuse(upper: SneHashAggregateExec): SneHashAggregateExec = upper.child match {
    case lower: SneHashAggregateExec if lower.isPartial && !upper.isPartial =>
      val functions = lower.aggregateExpressions.zip(upper.aggregateExpressions).map {
        case (first, second) if !finishes(second) => first
        case (first, _) => first.copy(mode = if (merges(first)) Final else Complete)
      }
      upper.copy(
        groupingExpressions = lower.groupingExpressions,
        aggregateExpressions = functions,
        child = lower.child)
    case _ => upper
  }

  /** The result columns. */
  private def finished(
      aggregate: BaseAggregateExec,
      functions: Seq[Aggregated]): Seq[Expression] = {
    val byAttribute = AttributeMap(aggregate.aggregateAttributes.zip(functions.map(_.result)))
    aggregate.resultExpressions.map(_.transformUp { case column: Attribute =>
      byAttribute.getOrElse(column, column)
    })
  }

  private def merges(e: AggregateExpression): Boolean = e.mode == PartialMerge || e.mode == Final

  private def finishes(e: AggregateExpression): Boolean = e.mode == Final || e.mode == Complete

  private def bufferWidth(e: AggregateExpression): Int =
    e.aggregateFunction.aggBufferAttributes.length
}
