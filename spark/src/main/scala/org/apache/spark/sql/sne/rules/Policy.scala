package org.apache.spark.sql.sne.rules

import java.util.concurrent.atomic.AtomicBoolean

import org.apache.spark.internal.Logging
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.sne.SneConf
import org.apache.spark.sql.sne.native.NativeLibrary
import org.apache.spark.sql.sne.scan.Connectors

/** What the session's settings allow, as they stand while one plan is made. */
private[sne] final case class Policy(
    allowsFallback: Boolean,
    sparkOperators: Seq[String],
    allowsRewrites: Boolean) {

  /** The rewrites count on the engine's costs, not on Spark's. */
  def rewrites: Boolean = allowsRewrites && sparkOperators.isEmpty

  def refusal(plan: SparkPlan): Option[String] =
    if (sparkOperators.exists(listed => namesOf(plan).exists(listed.equalsIgnoreCase))) {
      Some(s"listed in ${SneConf.SparkOperators.key}")
    } else {
      None
    }

  private def namesOf(plan: SparkPlan): Seq[String] = Operators.nameOf(plan) +: (plan match {
    case aggregate: BaseAggregateExec =>
      val isPartial = aggregate.requiredChildDistributionExpressions.isEmpty
      Seq(if (isPartial) "PartialAggregate" else "FinalAggregate")
    case _ => Nil
  })

  /** Fails, unless Spark may run what SNE cannot. It always may in a connector's own queries. */
  def requireFallback(problem: => String): Unit =
    if (!allowsFallback && !Connectors.isCaller) {
      throw new UnsupportedOperationException(
        s"$problem. Set ${SneConf.Fallback.key}=true to let Spark run it.")
    }
}

private[sne] object Policy extends Logging {
  private val hasWarned = new AtomicBoolean

  /** None where SNE takes no part: it is off, the query is a stream, or the library is missing. */
  def of(session: SparkSession, isStreaming: => Boolean): Option[Policy] = {
    val conf = session.sessionState.conf
    if (!conf.getConf(SneConf.Enabled) || isStreaming) {
      None
    } else {
      val policy = Policy(
        conf.getConf(SneConf.Fallback),
        conf.getConf(SneConf.SparkOperators),
        conf.getConf(SneConf.Rewrites))
      NativeLibrary.failure.foreach { cause =>
        val problem = s"SNE cannot load its native library: $cause"
        policy.requireFallback(problem)
        if (!hasWarned.getAndSet(true)) logWarning(s"$problem. Spark runs all queries.")
      }
      Option.when(NativeLibrary.failure.isEmpty)(policy)
    }
  }

  def of(session: SparkSession, plan: SparkPlan): Option[Policy] =
    of(session, isStreaming = plan.exists(_.logicalLink.exists(_.isStreaming)))
}
