package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Expression, NamedExpression, SortOrder}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.{Columns, SortKeys, WindowCalls}

case class SneWindowExec(
    windowExpression: Seq[NamedExpression],
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {

  override protected def asSpark: SparkPlan =
    WindowExec(windowExpression, partitionSpec, orderSpec, child)

  override protected def extraCounters: Seq[Counter] = Counter.Memory

  override def addTo(stage: StageBuilder): Fragment =
    new OrderNodes(stage, this).window(
      stage.child(child),
      partitionSpec,
      orderSpec,
      windowExpression)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneWindowExec {
  def refusal(window: WindowExec): Option[String] =
    Columns
      .keyRefusal(window.partitionSpec)
      .orElse(SortKeys.refusal(window.orderSpec))
      .orElse(new WindowCalls(window.windowExpression, window.orderSpec).refusal)

  def apply(window: WindowExec): SneWindowExec =
    SneWindowExec(window.windowExpression, window.partitionSpec, window.orderSpec, window.child)
}
