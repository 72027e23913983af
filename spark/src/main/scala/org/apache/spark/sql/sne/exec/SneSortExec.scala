package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.SortOrder
import org.apache.spark.sql.execution.{SortExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.SortKeys

case class SneSortExec(sortOrder: Seq[SortOrder], global: Boolean, child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {

  override protected def asSpark: SparkPlan = SortExec(sortOrder, global, child)
  override protected def extraCounters: Seq[Counter] = Counter.Memory

  override def addTo(stage: StageBuilder): Fragment =
    new OrderNodes(stage, this).sort(stage.child(child), sortOrder)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneSortExec {
  def refusal(sort: SortExec): Option[String] = SortKeys.refusal(sort.sortOrder)

  def apply(sort: SortExec): SneSortExec = SneSortExec(sort.sortOrder, sort.global, sort.child)
}
