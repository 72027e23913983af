package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.{Inner, InnerLike}
import org.apache.spark.sql.catalyst.plans.logical._

/** Some of a region's inputs, joined: the plan, its size, and the work of making it, in rows. */
private[rewrite] final case class Joined(plan: LogicalPlan, size: Estimate, cost: Double)

/**
 * Sizes and costs of the joins within one region.
 *
 * Columns that the conditions make equal share their values. The smallest input that has one of
 * them is taken to hold each value once, which tells a join on a foreign key from one that
 * multiplies rows.
 */
private[rewrite] final class JoinCosts(region: JoinRegion) extends PredicateHelper {
  import JoinCosts._

  val inputs: Seq[Joined] = region.inputs.map(input => Joined(input, Estimate.of(input), 0))

  private val equalColumns: Seq[AttributeSet] =
    region.conditions.foldLeft(Seq.empty[AttributeSet]) {
      case (sets, equal @ Equality(_, _)) if equal.children.forall(_.references.size == 1) =>
        val (touched, others) = sets.partition(_.intersect(equal.references).nonEmpty)
        others :+ touched.foldLeft(equal.references)(_ ++ _)
      case (sets, _) => sets
    }

  private def distinctValues(columns: AttributeSet): Double =
    inputs.filter(_.plan.outputSet.intersect(columns).nonEmpty).map(_.size.base).min

  /**
   * The inner join of two parts, if it completes all the keys of one of the user's joins. Some of
   * those alone, such as a country's, could pair nearly every row with every other.
   */
  def join(left: Joined, right: Joined): Option[Joined] = {
    val both = left.plan.outputSet ++ right.plan.outputSet
    val conjuncts = region.conditions.filter { conjunct =>
      conjunct.references.subsetOf(both) && !canEvaluate(conjunct, left.plan) &&
      !canEvaluate(conjunct, right.plan)
    }
    val plan = Join(left.plan, right.plan, Inner, conjuncts.reduceOption(And), JoinHint.NONE)
    val keys = conjuncts.filter(JoinRegion.isKey(_, left.plan, right.plan))
    val isSafe = region.keySets.exists(set =>
      set.exists(keys.contains) && set.forall(_.references.subsetOf(both)))
    Option.when(isSafe)(inner(Rewritten.mark(plan), left, right))
  }

  /** A plan made of the region's inputs, as it stands. */
  def costOf(plan: LogicalPlan): Joined = inputs
    .find(_.plan eq plan)
    .getOrElse(plan match {
      case join @ Join(left, right, _: InnerLike, _, _) => inner(join, costOf(left), costOf(right))
      case join: Join =>
        val (left, right) = (costOf(join.left), Estimate.of(join.right))
        val size = Estimate.ofJoin(join.joinType, left.size, right)
        Joined(join, size, left.cost + work(left.size.rows, right.rows, size.rows))
      case _ => costOf(plan.children.head).copy(plan = plan)
    })

  private def inner(plan: Join, left: Joined, right: Joined): Joined = {
    val (keys, others) = plan.condition.toSeq
      .flatMap(splitConjunctivePredicates)
      .partition(JoinRegion.isKey(_, plan.left, plan.right))
    val keyColumns =
      keys.map(key => equalColumns.find(key.references.subsetOf).getOrElse(key.references))
    val largest = math.max(left.size.base, right.size.base)
    val keyValues = math.min(keyColumns.distinct.map(distinctValues).product, largest)
    val pairs =
      Estimate(left.size.base * right.size.base / keyValues, left.size.kept * right.size.kept)
    val cost = left.cost + right.cost + work(left.size.rows, right.size.rows, pairs.rows)
    Joined(plan, others.foldLeft(pairs)(_ keeping Estimate.shareOf(_)), cost)
  }

  private def work(left: Double, right: Double, pairs: Double): Double =
    if (isBroadcast(left, right)) math.min(left, right) * MoveCost + pairs
    else (left + right) * MoveCost + pairs
}

private[rewrite] object JoinCosts {

  /** Shuffling or broadcasting a row, against passing it through a join. */
  private val MoveCost = 6.0
  private val MaxBroadcastRows = 1e6

  def isBroadcast(left: Double, right: Double): Boolean = math.min(left, right) <= MaxBroadcastRows
}
