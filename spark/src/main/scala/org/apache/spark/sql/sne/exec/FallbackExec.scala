package org.apache.spark.sql.sne.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.AttributeSet
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan}

/**
 * Says why Spark runs the operator next to it. It joins its child's generated code, so it does not
 * split a whole-stage pipeline.
 */
case class FallbackExec(reason: String, child: SparkPlan)
    extends PassThroughExec
    with CodegenSupport {

  override def supportCodegen: Boolean = child match {
    case generated: CodegenSupport => generated.supportCodegen
    case _ => false
  }

  override def usedInputs: AttributeSet = AttributeSet.empty

  override def inputRDDs(): Seq[RDD[InternalRow]] = child.asInstanceOf[CodegenSupport].inputRDDs()

  override protected def doProduce(ctx: CodegenContext): String =
    child.asInstanceOf[CodegenSupport].produce(ctx, this)

  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String =
    consume(ctx, input)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
