package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions.{BloomFilterMightContain, Expression}
import org.apache.spark.sql.sne.proto.Call.Laziness

/** The call that has Spark evaluate an expression for which the engine has no kernel. */
private[translate] object Bridge {

  /**
   * The engine computes the largest parts that cannot fail, as arguments. All else stays in Spark's
   * form, which alone knows for which rows, and in what order, it evaluates its children.
   *
   * The option says that it calls a user's function. That gets every row, even those of a repeated
   * value, since many that are not pure are not marked so.
   */
  def call(expression: Expression): NativeCall = NativeCall(
    "spark",
    inputs(expression).flatMap(arguments),
    EngineCall.flags(expression.exists(ExpressionSupport.isUserFunction)),
    risk = Risk.Fails,
    laziness = Some(Laziness.EAGER))

  /** The nodes that are left for Spark to evaluate. */
  def inSpark(expression: Expression): Seq[Expression] =
    expression +: expression.children.filterNot(isArgument).flatMap(inSpark)

  /** Spark reads a Bloom filter once, and not from a row. */
  private def inputs(expression: Expression): Seq[Expression] = expression match {
    case probe: BloomFilterMightContain => Seq(probe.valueExpression)
    case _ => expression.children
  }

  private def arguments(part: Expression): Seq[Expression] =
    if (isArgument(part)) Seq(part) else part.children.flatMap(arguments)

  private def isArgument(part: Expression): Boolean =
    !part.foldable && Types.isCarried(part.dataType) && !ExpressionSupport.canFail(part)
}
