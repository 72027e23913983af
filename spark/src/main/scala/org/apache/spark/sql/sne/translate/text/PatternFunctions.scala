package org.apache.spark.sql.sne.translate
package text

import java.util.regex.Pattern

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.shims.ExpressionShims.UrlParsing
import org.apache.spark.unsafe.types.UTF8String

/** LIKE, the functions of regular expressions, and parse_url. */
private object PatternFunctions extends FunctionFamily {

  /** Java matches a repeated group by recursion, which can overflow the stack. */
  private val RepeatedGroup = """\)[*+{]""".r.unanchored

  private val PlainKey = """[\w-]*""".r

  private val Truncation = "spark.sql.legacy.truncateForEmptyRegexSplit"

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Like => like(e)
    case e: LikeAny => likeList(e.child, e.patterns, any = true, negated = false)
    case e: NotLikeAny => likeList(e.child, e.patterns, any = true, negated = true)
    case e: LikeAll => likeList(e.child, e.patterns, any = false, negated = false)
    case e: NotLikeAll => likeList(e.child, e.patterns, any = false, negated = true)

    case e: RLike => regex("rlike", e)(_ => true)
    case e: RegExpExtract => regex("regexp_extract", e)(hasGroup(_, e.idx))
    case e: RegExpReplace => regex("regexp_replace", e)(_ => isPlainReplacement(e.rep))
    case e: RegExpInStr => regex("regexp_instr", e)(_ => true)
    case e: RegExpExtractAll => regex("regexp_extract_all", e)(hasGroup(_, e.idx))
    case e @ (_: StringSplit | _: StringToMap) if isSet(Truncation) =>
      Bridged(s"${e.prettyName} has no kernel under $Truncation")
    case e: StringSplit => regex("split", e)(_ => true)
    case e: StringToMap => strToMap(e)

    case UrlParsing(arguments, ansi) => parseUrl(arguments, ansi)
  }

  /** Generated code compiles these constant patterns when a task starts. */
  def isMalformed(expression: Expression): Boolean = expression match {
    case RLike(_, FoldedText(source)) => Try(Pattern.compile(source)).isFailure
    case Like(_, FoldedText(source), escape) => !isLikePattern(source, escape)
    case _ => false
  }

  private def isSet(key: String): Boolean =
    SQLConf.get.getConfString(key, "false").trim.equalsIgnoreCase("true")

  private def isLikePattern(pattern: Any, escape: Char): Boolean =
    pattern == null || Try(StringUtils.escapeLikeRegex(pattern.toString, escape)).isSuccess

  private def like(e: Like): Translation = {
    val isValid = Folded.unapply(e.right).exists(isLikePattern(_, e.escapeChar))
    NativeCall("like", e.children, Seq(e.escapeChar.toLong), risk = Risk(!isValid, defers = true))
  }

  private def likeList(
      text: Expression,
      patterns: Seq[UTF8String],
      any: Boolean,
      negated: Boolean): Translation = NativeCall(
    "like_list",
    Seq(text),
    flags(any, negated, patterns.contains(null)),
    () => patterns.filter(_ != null).map(_.getBytes),
    risk = Risk(!patterns.forall(isLikePattern(_, '\\')), defers = true))

  /** `suits` tells whether the other arguments are sure to be valid for a constant pattern. */
  def regex(name: String, e: Expression)(suits: Pattern => Boolean): NativeCall = {
    val risk = Risk(!safePattern(e.children(1)).exists(suits), defers = true)
    NativeCall(name, e.children, risk = risk, accepts = isBasicOrTexts)
  }

  private def safePattern(pattern: Expression): Option[Pattern] = pattern match {
    case FoldedText(source) if !RepeatedGroup.matches(source) =>
      Try(Pattern.compile(source)).toOption
    case _ => None
  }

  private def strToMap(e: StringToMap): Translation = {
    val lastWins = SQLConf.get.getConf(SQLConf.MAP_KEY_DEDUP_POLICY).toString == "LAST_WIN"
    val call = regex("str_to_map", e)(_ => lastWins && safePattern(e.keyValueDelim).isDefined)
    call.copy(options = flags(lastWins))
  }

  private def hasGroup(pattern: Pattern, group: Expression): Boolean = group match {
    case Folded(index: Int) => index >= 0 && index <= pattern.matcher("").groupCount
    case _ => false
  }

  private def isPlainReplacement(replacement: Expression): Boolean = replacement match {
    case Folded(text: UTF8String) => !text.toString.exists("$\\".contains(_))
    case _ => false
  }

  /** A key becomes part of a regular expression, which may be malformed. */
  private def parseUrl(arguments: Seq[Expression], ansi: Boolean): Translation = {
    val key = arguments.lift(2)
    val isKeySafe = key.forall(Folded.unapply(_).exists(text => PlainKey.matches(s"$text")))
    NativeCall(
      if (key.isEmpty) "url_part" else "url_parameter",
      arguments,
      ansi = ansi,
      risk = Risk(ansi || !isKeySafe, defers = true),
      laziness = UntilNull)
  }
}
