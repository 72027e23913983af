package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.Count
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.{ExpressionSupport, SortKeys, WindowCalls}

/** Adds the native nodes that make or need an order, for `owner`. All keep their input's columns. */
private[sne] final class OrderNodes(stage: StageBuilder, owner: SparkPlan) {

  /** All rows in order, or only the first `limit`. */
  def sort(rows: Fragment, order: Seq[SortOrder], limit: Option[Int] = None): Fragment = {
    val risky = order.indexWhere(key => ExpressionSupport.canFail(key.child), from = 1)
    val sorted =
      if (limit.nonEmpty && order.take(1).map(_.child).exists(ExpressionSupport.canFail)) {
        val (input, key) = evaluateUnlessAlone(rows, order.head.child)
        sort(input, order.updated(0, order.head.copy(child = key)), limit)
      } else if (risky < 0) {
        val (input, columns) = stage.columns(owner, rows, SortKeys.values(order))
        val keys = SortKeys.translate(order, columns)
        stage.unary(owner, input, input.output) { node =>
          limit.fold(node.setSort(proto.Sort.newBuilder().addAllKeys(keys))) { count =>
            node.setTopN(proto.TopN.newBuilder().addAllKeys(keys).setLimit(count))
          }
        }
      } else {
        val (input, key) = evaluateForTies(rows, order.take(risky), order(risky).child, limit)
        sort(input, order.updated(risky, order(risky).copy(child = key)), limit)
      }
    stage.results(owner, sorted, rows.output, rows.output)
  }

  /** Adds a column for each of `functions` to rows that are sorted by partition and order. */
  def window(
      rows: Fragment,
      partition: Seq[Expression],
      order: Seq[SortOrder],
      functions: Seq[NamedExpression]): Fragment = {
    val calls = new WindowCalls(functions, order)
    val keys = partition ++ SortKeys.values(order)
    val (input, columns) = stage.columns(owner, rows, keys ++ calls.arguments)
    val window = proto.Window.newBuilder().setPassedColumns(rows.output.length)
    columns.take(partition.length).foreach(window.addPartitionKeys)
    window.addAllOrderKeys(SortKeys.translate(order, columns.drop(partition.length)))
    calls
      .translate(columns.drop(keys.length), input.output, stage.expressions)
      .foreach(window.addCalls(_))
    val computed = stage.unary(owner, input, rows.output ++ calls.outputs)(_.setWindow(window))
    val output = rows.output ++ functions.map(_.toAttribute)
    stage.results(owner, computed, rows.output ++ calls.results, output)
  }

  /** See `WindowGroupLimit` in the plan schema. */
  def groupLimit(
      rows: Fragment,
      partition: Seq[Expression],
      order: Seq[SortOrder],
      ranking: proto.Ranking.Kind,
      limit: Int,
      isPartial: Boolean): Fragment = {
    val (input, columns) = stage.columns(owner, rows, partition ++ SortKeys.values(order))
    val groupLimit =
      proto.WindowGroupLimit
        .newBuilder()
        .setRanking(ranking)
        .setLimit(limit)
        .setIsPartial(isPartial)
    columns.take(partition.length).foreach(groupLimit.addPartitionKeys)
    groupLimit.addAllOrderKeys(SortKeys.translate(order, columns.drop(partition.length)))
    val kept = stage.unary(owner, input, input.output)(_.setWindowGroupLimit(groupLimit))
    stage.results(owner, kept, rows.output, rows.output)
  }

  /** Spark's top-N evaluates its first key only to compare two rows. This makes it a column. */
  private def evaluateUnlessAlone(rows: Fragment, key: Expression): (Fragment, Attribute) = {
    val column = AttributeReference("key", key.dataType)()
    val project = proto.Project.newBuilder().setSparesLoneRow(true)
    (rows.output :+ key).foreach(e => project.addExpressions(stage.expressions.add(e, rows.output)))
    (stage.unary(owner, rows, rows.output :+ column)(_.setProject(project)), column)
  }

  /**
   * Spark evaluates a later sort key only to break a tie, so one that can fail must not see other
   * rows. This makes it a column that is null for them, and drops rows that cannot make the limit.
   */
  private def evaluateForTies(
      rows: Fragment,
      earlier: Seq[SortOrder],
      key: Expression,
      limit: Option[Int]): (Fragment, Attribute) = {
    def withinLimit(input: Fragment, isPartial: Boolean) = limit.filter(_ > 0).fold(input) {
      groupLimit(input, Nil, earlier, proto.Ranking.Kind.RANK, _, isPartial)
    }
    val sorted = withinLimit(sort(withinLimit(rows, isPartial = true), earlier), isPartial = false)
    val allPeers = SpecifiedWindowFrame(RowFrame, UnboundedPreceding, UnboundedFollowing)
    val peerCount = WindowExpression(
      Count(Literal(1)).toAggregateExpression(),
      WindowSpecDefinition(Nil, Nil, allPeers))
    val guarded = If(GreaterThan(peerCount, Literal(1L)), key, Literal(null, key.dataType))
    val column = Alias(guarded, "key")()
    (window(sorted, SortKeys.values(earlier), Nil, Seq(column)), column.toAttribute)
  }
}
