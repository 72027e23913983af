package org.apache.spark.sql.sne.native

import java.nio.ByteBuffer
import java.util.UUID
import java.util.concurrent.atomic.AtomicLong

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.proto.Plan

/**
 * An encoded plan and what the host needs to run it.
 *
 * @param id unique to the plan: an executor's tasks share its decoded form under this
 * @param exchangesRows whether Spark's operators may run in the same task, needing memory too
 */
final class NativePlan private (
    private[native] val id: Array[Byte],
    private[native] val bytes: Array[Byte],
    private[native] val functions: HostFunctions,
    private[native] val metrics: MetricRoutes,
    private[native] val exchangesRows: Boolean)
    extends Serializable

object NativePlan {
  private val Origin = UUID.randomUUID().getLeastSignificantBits
  private val count = new AtomicLong

  def apply(plan: Plan, functions: HostFunctions, metrics: MetricRoutes): NativePlan = {
    val id = ByteBuffer.allocate(16).putLong(Origin).putLong(count.incrementAndGet()).array()
    // Another shuffle manager's writer takes memory as Spark's operators do.
    val exchangesRows = !Exchanges.ownsShuffleFiles ||
      plan.getNodesList.asScala.exists { node =>
        node.hasRowInput || node.hasRowOutput || node.hasArrowInput || node.hasArrowOutput
      }
    new NativePlan(id, plan.toByteArray, functions, metrics, exchangesRows)
  }
}
