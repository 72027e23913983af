package org.apache.spark.sql.sne.rewrite

import scala.annotation.tailrec

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.And
import org.apache.spark.sql.catalyst.optimizer.{ColumnPruning, JoinSelectionHelper}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern.JOIN
import org.apache.spark.sql.sne.rules.Policy

/**
 * Puts selective joins first, so that fewer rows reach the shuffles and the joins that multiply.
 *
 * Estimates are rough, so the user's order stays unless another is several times cheaper. It also
 * stays under a hint, where Spark's cost-based reordering is on, and where nothing is shuffled: a
 * chain of broadcast joins hands all its keys to the scan, whatever its order.
 */
final class ReorderJoins(session: SparkSession) extends Rule[LogicalPlan] with JoinSelectionHelper {
  import ReorderJoins._

  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!Policy
        .of(session, plan.isStreaming)
        .exists(_.rewrites) || conf.cboEnabled && conf.joinReorderEnabled) {
      plan
    } else if (SampledJoins.areIn(plan)) {
      plan
    } else {
      val reordered = LiftSubqueryFilters(reorder(plan))
      if (reordered fastEquals plan) plan else ColumnPruning(reordered)
    }

  private def reorder(plan: LogicalPlan): LogicalPlan = plan match {
    case _ if !plan.containsPattern(JOIN) => plan
    case _: Join =>
      val region = JoinRegion.of(plan)
      if (region.inputs.length < 2) {
        plan.mapChildren(reorder)
      } else {
        val best = cheaperOrder(plan, region).fold(plan)(Project(plan.output, _))
        reorderInputs(best, region)
      }
    case _ => plan.mapChildren(reorder)
  }

  private def reorderInputs(plan: LogicalPlan, region: JoinRegion): LogicalPlan =
    if (region.inputs.exists(_ eq plan) || region.tail.exists(
        _.children.drop(1).exists(_ eq plan))) {
      reorder(plan)
    } else {
      plan.mapChildren(reorderInputs(_, region))
    }

  private def cheaperOrder(plan: LogicalPlan, region: JoinRegion): Option[LogicalPlan] = {
    val joined = region.inputs ++ region.tail.collect { case join: Join => join.right }
    val shuffles = joined.count(!canBroadcastBySize(_, conf)) > 1
    if (!shuffles || joined.length < 3 || region.inputs.length > MaxInputs) {
      None
    } else {
      val costs = new JoinCosts(region)
      greedyOrder(costs, costs.inputs)
        .map(inner => withTail(inner.plan, region))
        .filter(costs.costOf(_).cost * MinGain < costs.costOf(plan).cost)
        .filter(GuardingPruning.isKept(plan, _, joined))
    }
  }

  /** Joins two parts at a time: a broadcast that drops rows if there is one, else the smallest. */
  @tailrec
  private def greedyOrder(costs: JoinCosts, parts: Seq[Joined]): Option[Joined] = {
    val choices = for {
      (left, index) <- parts.zipWithIndex
      right <- parts.drop(index + 1)
      both <- costs.join(left, right)
    } yield {
      val reduces = JoinCosts.isBroadcast(left.size.rows, right.size.rows) &&
        both.size.rows < math.max(left.size.rows, right.size.rows) * MaxReducedShare
      (!reduces, both, parts.filterNot(part => (part eq left) || (part eq right)))
    }
    choices.minByOption { case (isLater, both, _) => (isLater, both.size.rows) } match {
      case Some((_, both, others)) => greedyOrder(costs, both +: others)
      case None => parts.headOption.filter(_ => parts.length == 1)
    }
  }

  private def withTail(inner: LogicalPlan, region: JoinRegion): LogicalPlan = {
    // No join has taken the conjuncts that read a single input.
    val unplaced =
      region.conditions.filter(c => region.inputs.exists(c.references subsetOf _.outputSet))
    val filtered = unplaced.reduceOption(And).fold(inner)(Filter(_, inner))
    region.tail.foldLeft(filtered)((below, node) =>
      node.withNewChildren(below +: node.children.tail))
  }
}

private object ReorderJoins {
  private val MinGain = 2.0
  private val MaxReducedShare = 0.9

  /** The search takes cubic time. */
  private val MaxInputs = 24
}
