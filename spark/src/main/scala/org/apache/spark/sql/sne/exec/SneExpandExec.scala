package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}

case class SneExpandExec(
    projections: Seq[Seq[Expression]],
    output: Seq[Attribute],
    child: SparkPlan)
    extends UnaryExecNode
    with SneExec {

  override def producedAttributes: AttributeSet = outputSet -- inputSet

  override def addTo(stage: StageBuilder): Fragment = {
    val input = stage.child(child)
    val expand = proto.Expand.newBuilder()
    projections.foreach { columns =>
      val project = proto.Project.newBuilder()
      columns.foreach(column => project.addExpressions(stage.expressions.add(column, input.output)))
      expand.addProjections(project)
    }
    stage.unary(this, input, output)(_.setExpand(expand))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
