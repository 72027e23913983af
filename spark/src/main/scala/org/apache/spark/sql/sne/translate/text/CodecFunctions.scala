package org.apache.spark.sql.sne.translate
package text

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.Invoke
import org.apache.spark.sql.sne.shims.ExpressionShims.Transcoding
import org.apache.spark.sql.types.LongType

/** Encodings, character sets, digests and bases. */
private object CodecFunctions extends FunctionFamily {

  /** In the order of `charset` in function/text/charset.c. */
  private val Charsets =
    Seq("utf-8", "us-ascii", "iso-8859-1", "utf-16", "utf-16be", "utf-16le", "utf-32")

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Md5 => deferring("md5", e)
    case e: Sha1 => deferring("sha1", e)
    case e: Sha2 => deferring("sha2", e)
    case e: Crc32 => NativeCall("crc32", e.children)
    case e @ Method("ExpressionImplUtils", "isLuhnNumber", _) => deferring("luhn_check", e)

    case e: Bin => NativeCall("in_base", e.children, Seq(2L))
    case e: Hex if e.child.dataType == LongType => NativeCall("in_base", e.children, Seq(16L))
    case e: Conv => NativeCall("conv", e.children, ansi = e.ansiEnabled, risk = Risk(e.ansiEnabled))

    case e: Hex => deferring("hex", e)
    case e: Unhex => checked("unhex", e.child, e.failOnError)
    case e @ Method("Base64", "encode", _) => deferring("base64", e)
    case e: UnBase64 =>
      checked("unbase64", e.child, raises = true).copy(options = flags(e.failOnError))
    case Method("UrlCodec", "encode", text +: _) => checked("url_encode", text, raises = false)
    // Spark 3 always raises, and names the charset in place of the flag.
    case Method("UrlCodec", "decode", Seq(text, flag)) =>
      checked("url_decode", text, raises = flag != Literal.FalseLiteral)

    case Invoke(text, "isValid", _, Seq(), _, _, _, _) if Types.isBasic(text.dataType) =>
      NativeCall("is_valid_utf8", Seq(text))
    case e @ Invoke(text, "makeValid", _, Seq(), _, _, _, _) if Types.isBasic(text.dataType) =>
      deferring("make_valid_utf8", e)
    case Method("ExpressionImplUtils", "validateUTF8String", Seq(text)) =>
      checked("validate_utf8", text, raises = true)
    case Method("ExpressionImplUtils", "tryValidateUTF8String", Seq(text)) =>
      checked("validate_utf8", text, raises = false)
    case Transcoding(name, input, charset, replaces) => convert(name, input, charset, replaces)
  }

  /** A call whose malformed input raises an error, or else gives null. */
  def checked(name: String, text: Expression, raises: Boolean): NativeCall =
    NativeCall(name, Seq(text), ansi = raises, risk = Risk(raises, defers = true))

  private def convert(
      name: String,
      input: Expression,
      charset: Expression,
      replaces: Boolean): Translation =
    FoldedText.unapply(charset).map(_.toLowerCase(Locale.ROOT)).filter(Charsets.contains) match {
      case Some(known) =>
        val takesAll = if (name == "encode") known.startsWith("utf") else known == "iso-8859-1"
        val risk = Risk(!replaces && !takesAll, defers = true)
        NativeCall(name, Seq(input), Seq(Charsets.indexOf(known).toLong), risk = risk)
      case None => Bridged(s"$name has no kernel for this character set")
    }
}
