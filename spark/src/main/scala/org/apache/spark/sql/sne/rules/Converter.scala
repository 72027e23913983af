package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.catalyst.plans.logical.TypedFilter
import org.apache.spark.sql.catalyst.trees.TreePattern.IN_SUBQUERY_EXEC
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.sne.exec.FallbackExec
import org.apache.spark.sql.sne.rewrite.AggregateBeforeExpand
import org.apache.spark.sql.sne.scan.InputFiles
import org.apache.spark.sql.sne.translate.ExpressionSupport
import org.apache.spark.sql.sne.translate.text.TextFunctions

/** Replaces each node that the engine can run by its native form, and notes why others stay. */
private[rules] final class Converter(policy: Policy) {

  private val payoff = new Payoff(refusal(_).nonEmpty)

  def apply(plan: SparkPlan): SparkPlan =
    SparkLimits.announce(convert(plan, orderMatters = true, feedsSpark = true))

  private def convert(plan: SparkPlan, orderMatters: Boolean, feedsSpark: Boolean): SparkPlan = {
    def withInputs(inputs: Seq[SparkPlan], isNative: Boolean): SparkPlan = {
      val inputOrderMatters = RowOrder.mattersBelow(plan, isNative, orderMatters)
      convertPruning(plan).withNewChildren(inputs.map {
        case leaf if !isNative && NativeLeaf.staysBelow(plan, leaf) => leaf
        case input => convert(input, inputOrderMatters, !isNative)
      })
    }
    def loss = Option.when(feedsSpark && policy.allowsFallback && payoff.isLoss(plan)) {
      "converting its rows would cost more than the engine saves"
    }
    if (InputFiles.areAskedFor(plan)) {
      InputFiles.asColumns(plan).map(convert(_, orderMatters, feedsSpark)).getOrElse {
        fallBack(plan, "input_file_name and its kin need Spark to read the rows, one at a time")
      }
    } else if (Writes.isParquet(plan)) {
      Writes.convert(plan, policy, withInputs(plan.children, _))
    } else if (Operators.isExempt(plan)) {
      withInputs(plan.children, isNative = false)
    } else {
      refusal(plan).orElse(loss).orElse(earlyError(plan)) match {
        case Some(reason) => fallBack(withInputs(plan.children, isNative = false), reason)
        case None =>
          val native = toNative(withInputs(RowOrder.nativeInputs(plan), isNative = true))
          val lostOrder = if (orderMatters) RowOrder.lostBy(plan) else Nil
          if (lostOrder.isEmpty) native else convertNode(SortExec(lostOrder, false, native))
      }
    }
  }

  /** The engine would raise this error only once a row reached the expression. */
  private def earlyError(plan: SparkPlan): Option[String] =
    Option.when(policy.allowsFallback && plan.expressions.exists(TextFunctions.failsUnused)) {
      "Spark rejects a malformed pattern even where no row reaches it"
    }

  private def refusal(plan: SparkPlan): Option[String] =
    policy.refusal(plan).orElse(Operators.refusal(plan))

  /** Converts one node, whose children are ready. */
  private def convertNode(plan: SparkPlan): SparkPlan =
    refusal(plan).fold(toNative(plan))(fallBack(plan, _))

  private def toNative(plan: SparkPlan): SparkPlan = {
    if (!policy.allowsFallback && !plan.logicalLink.exists(_.isInstanceOf[TypedFilter])) {
      for ((part, reason) <- plan.expressions.flatMap(ExpressionSupport.bridged)) {
        if (!ExpressionSupport.isUserFunction(part)) {
          policy.requireFallback(s"SNE cannot run ${Operators.nameOf(plan)}: $reason")
        }
      }
    }
    val direct = LateColumns.native(plan).getOrElse(Operators.native(plan))
    val native = if (policy.rewrites) AggregateBeforeExpand(direct) else direct
    native.copyTagsFrom(plan)
    native
  }

  private def fallBack(plan: SparkPlan, reason: String): SparkPlan = {
    val note = s"${Operators.nameOf(plan)}: $reason"
    if (!Operators.runsUserCode(plan)) policy.requireFallback(s"SNE cannot run $note")
    plan match {
      // Whatever reads these must find them directly.
      case _: Exchange => plan.mapChildren(FallbackExec(note, _))
      case _: BaseSubqueryExec => plan
      case _ => FallbackExec(note, plan)
    }
  }

  /**
   * Other subqueries are converted as queries of their own, but Spark puts these nodes on top of
   * one afterwards. An exchange left as it is would not match the join's, and be built twice.
   */
  private def convertPruning(plan: SparkPlan): SparkPlan =
    plan.transformExpressionsWithPruning(_.containsPattern(IN_SUBQUERY_EXEC)) {
      case in: InSubqueryExec => in.withNewPlan(convertPruningKeys(in.plan))
    }

  private def convertPruningKeys(subquery: BaseSubqueryExec): BaseSubqueryExec = subquery match {
    case ReusedSubqueryExec(shared) => ReusedSubqueryExec(convertPruningKeys(shared))
    case keys: SubqueryBroadcastExec =>
      val overNative = keys.mapChildren {
        case exchange: Exchange => convertNode(exchange)
        case adaptive => adaptive
      }
      convertNode(overNative).asInstanceOf[BaseSubqueryExec]
    case _ => subquery
  }
}
