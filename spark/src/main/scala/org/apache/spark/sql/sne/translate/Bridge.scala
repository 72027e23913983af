package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions.{Expression, LambdaFunction}
import org.apache.spark.sql.sne.proto.Call.Laziness

/** The call that has Spark evaluate an expression for which the engine has no kernel. */
private[translate] object Bridge {

  /**
   * The engine computes the largest parts that cannot fail, as arguments. All else stays in Spark's
   * form, which alone knows for which rows, and in what order, it evaluates its children.
   */
  def call(expression: Expression): NativeCall = NativeCall(
    "spark",
    expression.children.flatMap(arguments),
    risk = Risk.Fails,
    laziness = Some(Laziness.EAGER))

  private def arguments(part: Expression): Seq[Expression] = part match {
    case _ if part.foldable => Nil
    case lambda: LambdaFunction => arguments(lambda.function)
    case _ if Types.isCarried(part.dataType) && !ExpressionSupport.canFail(part) => Seq(part)
    case _ => part.children.flatMap(arguments)
  }
}
