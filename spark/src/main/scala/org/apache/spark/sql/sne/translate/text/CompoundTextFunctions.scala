package org.apache.spark.sql.sne.translate
package text

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.shims.ExpressionShims.Transcoding
import org.apache.spark.sql.sne.translate.ExpressionSupport.canFail
import org.apache.spark.sql.types.IntegerType
import org.apache.spark.unsafe.types.UTF8String

/**
 * Text functions that Spark spells as a node of another family over one of text. One kernel
 * computes both, so this family is asked first.
 */
object CompoundTextFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case ElementAt(split: StringSplitSQL, part, Some(Literal(UTF8String.EMPTY_UTF8, _)), false) =>
      val risk = riskUnless(part)(number => number != 0 && number != Int.MinValue)
      NativeCall("split_part", split.children :+ part, risk = risk)
    case Size(matches @ RegExpExtractAll(_, _, Literal(0, IntegerType)), false) =>
      PatternFunctions.regex("regexp_count", matches)(_ => true).copy(laziness = UntilNull)

    // try_to_binary, which also hides the errors of its argument.
    case TryEval(e: Unhex) if !canFail(e.child) =>
      CodecFunctions.checked("unhex", e.child, raises = false)
    case TryEval(UnBase64(text, true)) if !canFail(text) =>
      CodecFunctions.checked("unbase64", text, raises = false).copy(options = flags(true))
    case TryEval(e @ Transcoding("encode", _, _, _)) if !canFail(e) => SameAs(e)
  }
}
