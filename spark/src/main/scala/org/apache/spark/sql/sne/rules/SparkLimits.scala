package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.execution.{LimitExec, SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.sne.exec.{SneLimitExec, SneLocalLimitExec, SneTakeOrderedAndProjectExec}
import org.apache.spark.sql.sne.stage.SneExec

/**
 * Below a limit the engine starts with a few rows, to spare costly functions. Where one of Spark's
 * nodes reads native rows for a limit, a limit without a bound tells the engine so.
 */
private[rules] object SparkLimits {
  private val NoBound = -1

  def announce(plan: SparkPlan): SparkPlan = announce(plan, isLimited = false)

  private def announce(plan: SparkPlan, isLimited: Boolean): SparkPlan = {
    val mayStopEarly = plan match {
      case _: Exchange | _: SortExec | _: HashAggregateExec | _: SneTakeOrderedAndProjectExec =>
        false
      case _: LimitExec | _: SneLimitExec => true
      case _ => isLimited
    }
    plan.mapChildren { child =>
      announce(child, mayStopEarly) match {
        case exchange: Exchange => exchange
        case native: SneExec if mayStopEarly && !plan.isInstanceOf[SneExec] =>
          SneLocalLimitExec(NoBound, native)
        case other => other
      }
    }
  }
}
