package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.shims.PrintsOtherPlan

/**
 * The root of an adaptive plan that has not started. It prints `converted`, the native form of its
 * child, in the child's place, and vanishes as soon as the child changes.
 */
final class PreviewExec(val child: SparkPlan, @transient val converted: SparkPlan)
    extends PassThroughExec
    with PrintsOtherPlan {

  override protected def printed: SparkPlan = converted

  /** EXPLAIN FORMATTED numbers and describes the nodes that this visits. */
  override def foreachUp(visit: SparkPlan => Unit): Unit = converted.foreachUp(visit)

  /** It then looks for their subqueries with this, by which all other rules must find the child. */
  override def foreach(visit: SparkPlan => Unit): Unit =
    if (QueryPlan.localIdMap.get().containsKey(converted)) converted.foreach(visit)
    else super.foreach(visit)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = newChild

  // Not a case class, since Spark would take `converted` for a part of the plan.
  override def productArity: Int = 1
  override def productElement(index: Int): Any = child
  override def canEqual(other: Any): Boolean = other.isInstanceOf[PreviewExec]
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(converted)
}

object PreviewExec {
  def remove(plan: SparkPlan): SparkPlan = plan match {
    case preview: PreviewExec => preview.child
    case _ => plan.mapChildren(remove)
  }
}
