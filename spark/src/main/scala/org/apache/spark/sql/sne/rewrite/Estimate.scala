package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.adaptive.{LogicalQueryStage, QueryStageExec}

/**
 * A rough size of a plan's result, from file sizes and the shape of its conditions. Without column
 * statistics Spark multiplies the sizes of a join's sides; this assumes a foreign key instead.
 *
 * @param base the rows that the plan would give if it had no conditions
 * @param kept the share of those that its conditions keep
 */
private[rewrite] final case class Estimate(base: Double, kept: Double) {
  def rows: Double = math.max(1, base * kept)
  def keeping(share: Double): Estimate = copy(kept = kept * share)
}

private[rewrite] object Estimate {

  /** What a compressed columnar file takes for each byte of its values. */
  private val Compression = 0.3
  private val EqualShare = 0.1
  private val RangeShare = 0.35
  private val UnknownShare = 0.5
  private val GroupsPerRow = 0.1

  def of(plan: LogicalPlan): Estimate = plan match {
    case stage: LogicalQueryStage =>
      val planned = of(stage.logicalPlan)
      measuredRows(stage).fold(planned) { rows =>
        val base = math.max(planned.base, rows)
        Estimate(base, rows / base)
      }
    case leaf: LeafNode =>
      val width = math.max(1, leaf.schema.defaultSize) * Compression
      Estimate(
        leaf.stats.rowCount.fold(leaf.stats.sizeInBytes.toDouble / width)(_.toDouble) max 1,
        1)
    case Filter(condition, child) => of(child).keeping(shareOf(condition))
    case join: Join => ofJoin(join.joinType, of(join.left), of(join.right))
    case aggregate: Aggregate =>
      val input = of(aggregate.child)
      if (aggregate.groupingExpressions.isEmpty) Estimate(1, 1)
      else input.copy(base = math.max(1, input.base * GroupsPerRow))
    case union: Union =>
      val parts = union.children.map(of)
      val base = parts.map(_.base).sum
      Estimate(base, parts.map(_.rows).sum / base)
    case _ =>
      val input = plan.children.map(of).maxBy(_.rows)
      plan.maxRows.filter(_ < input.rows).fold(input)(limit => Estimate(limit.toDouble max 1, 1))
  }

  /** The rows of a finished stage that nothing has been planned on top of. */
  def measuredRows(plan: LogicalPlan): Option[Double] = plan match {
    case LogicalQueryStage(_, stage: QueryStageExec) =>
      stage.computeStats().flatMap(_.rowCount).map(_.toDouble)
    case _ => None
  }

  def ofJoin(joinType: JoinType, left: Estimate, right: Estimate): Estimate = joinType match {
    case _: InnerLike if left.base < right.base => ofJoin(joinType, right, left)
    // A dimension, such as a calendar, often has many rows that no fact refers to.
    case _: InnerLike | LeftSemi => left.keeping(math.max(right.kept, EqualShare))
    case RightOuter => right
    case FullOuter => if (left.rows > right.rows) left else right
    case _ => left
  }

  /** The share of rows that a condition keeps. */
  def shareOf(condition: Expression): Double = condition match {
    case _: IsNotNull | _: DynamicPruning | _: BloomFilterMightContain => 1
    case And(left, right) => shareOf(left) * shareOf(right)
    case Or(left, right) => math.min(1, shareOf(left) + shareOf(right))
    case Not(child) => math.max(1 - shareOf(child), EqualShare)
    case Equality(_, _) | _: IsNull | _: StringPredicate | _: Like => EqualShare
    case In(_, list) => math.min(UnknownShare, EqualShare * list.length)
    case _: BinaryComparison => RangeShare
    case _ => UnknownShare
  }
}
