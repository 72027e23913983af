package org.apache.spark.sql.sne.translate
package text

import org.apache.spark.sql.catalyst.expressions._

/** Functions of strings and binary values, and casts from and to strings. */
object TextFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] =
    Seq(StringFunctions, PatternFunctions, CodecFunctions, FormatFunctions, TextCasts)
      .map(_.rows)
      .reduce(_ orElse _)

  /** Whether Spark may raise an error for the expression without evaluating it for any row. */
  def failsUnused(expression: Expression): Boolean = expression.exists(PatternFunctions.isMalformed)
}
