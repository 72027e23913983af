package org.apache.spark.sql.sne.translate
package text

import java.util.regex.Pattern

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.catalyst.expressions.url.ParseUrlEvaluator
import org.apache.spark.sql.catalyst.util.{CharVarcharCodegenUtils, StringUtils}
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.translate.time.{TimeFunctions, ZoneTables}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Functions of strings, patterns and URLs, and casts from and to strings. */
object TextFunctions extends FunctionFamily {

  /** Java matches a repeated group by recursion, which can overflow the stack. */
  private val RepeatedGroup = """\)[*+{]""".r.unanchored

  private val PlainKey = """[\w-]*""".r

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Length if e.child.dataType == BinaryType => NativeCall("octet_length", e.children)
    case e: Length => NativeCall("length", e.children)
    case e: OctetLength => NativeCall("octet_length", e.children)
    // An extreme length makes Spark's bounds for binary wrap, and it tries to allocate gigabytes.
    case e: Substring =>
      NativeCall("substring", e.children, risk = Risk(e.dataType == BinaryType, defers = true))
    case e: Concat if e.children.nonEmpty => NativeCall("concat", e.children, risk = Risk.Defers)
    case e: Upper => changeCase("upper", e, CaseTables.upper)
    case e: Lower => changeCase("lower", e, CaseTables.lower)
    case e: StringInstr => NativeCall("instr", e.children)
    case e: StringLocate => NativeCall("locate", Seq(e.start, e.substr, e.str))
    case e: StringTrim => trim(e, start = true, end = true)
    case e: StringTrimLeft => trim(e, start = true, end = false)
    case e: StringTrimRight => trim(e, start = false, end = true)
    case e: StringLPad => pad(e, e.len, left = true)
    case e: StringRPad => pad(e, e.len, left = false)
    case e: Empty2Null => NativeCall("empty_to_null", e.children)
    case CharCheck("readSidePadding", e) => fit(e, pads = true, checks = false)
    case CharCheck("charTypeWriteSideCheck", e) => fit(e, pads = true, checks = true)
    case CharCheck("varcharTypeWriteSideCheck", e) => fit(e, pads = false, checks = true)

    case e: StartsWith => NativeCall("starts_with", e.children)
    case e: EndsWith => NativeCall("ends_with", e.children)
    case e: Contains => NativeCall("contains", e.children)
    case e: Like => like(e)
    case e: LikeAny => likeList(e.child, e.patterns, any = true, negated = false)
    case e: NotLikeAny => likeList(e.child, e.patterns, any = true, negated = true)
    case e: LikeAll => likeList(e.child, e.patterns, any = false, negated = false)
    case e: NotLikeAll => likeList(e.child, e.patterns, any = false, negated = true)

    case e: RLike => regex("rlike", e)(_ => true)
    case e: RegExpExtract => regex("regexp_extract", e)(hasGroup(_, e.idx))
    case e: RegExpReplace => regex("regexp_replace", e)(_ => isPlainReplacement(e.rep))
    case e @ Invoke(Literal(evaluator: ParseUrlEvaluator, _), _, _, _, _, _, _, _) =>
      parseUrl(e.arguments, evaluator.failOnError)

    case e: Cast if e.dataType == StringType && Types.isBasic(e.child.dataType) =>
      print("print", e, plainDecimals = e.ansiEnabled)
    case e: Cast if e.child.dataType == StringType => parse(e)
    case e: ToPrettyString => print("show", e, plainDecimals = true)
  }

  /** Matches what Spark adds for CHAR and VARCHAR columns, by the name of its method. */
  private object CharCheck {
    def unapply(e: StaticInvoke): Option[(String, StaticInvoke)] =
      Option.when(e.staticObject == classOf[CharVarcharCodegenUtils])((e.functionName, e))
  }

  private def flags(values: Boolean*): Seq[Long] = values.map(value => if (value) 1L else 0L)

  private def changeCase(name: String, e: Expression, table: () => Seq[Array[Byte]]): Translation =
    NativeCall(name, e.children, tables = table, risk = Risk.Defers)

  private def trim(e: Expression, start: Boolean, end: Boolean): Translation = {
    val risk = Risk(fails = false, defers = e.children.length > 1)
    NativeCall(
      "trim",
      e.children,
      flags(start, end),
      risk = risk,
      laziness = Some(Laziness.UNTIL_NULL))
  }

  /** A length that comes from the data may be too much to allocate. */
  private def pad(e: Expression, length: Expression, left: Boolean): Translation =
    NativeCall("pad", e.children, flags(left), risk = Risk(!length.foldable, defers = true))

  private def fit(e: StaticInvoke, pads: Boolean, checks: Boolean): Translation =
    NativeCall("fit", e.arguments, flags(pads, checks), risk = Risk(checks, defers = true))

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
  private def regex(name: String, e: Expression)(suits: Pattern => Boolean): Translation = {
    val isSafe = e.children(1) match {
      case Folded(pattern: UTF8String) if !RepeatedGroup.matches(pattern.toString) =>
        Try(Pattern.compile(pattern.toString)).toOption.exists(suits)
      case _ => false
    }
    NativeCall(name, e.children, risk = Risk(!isSafe, defers = true))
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
      laziness = Some(Laziness.UNTIL_NULL))
  }

  private def print(
      name: String,
      e: UnaryExpression with TimeZoneAwareExpression,
      plainDecimals: Boolean): Translation = e.child.dataType match {
    case DateType => TimeFunctions.unlessLegacyFormats(NativeCall(name, e.children))
    case TimestampType => NativeCall(name, e.children, tables = ZoneTables.of(e))
    case _: DecimalType => NativeCall(name, e.children, flags(plainDecimals))
    case FloatType | DoubleType | BinaryType => NativeCall(name, e.children, risk = Risk.Defers)
    case _ => NativeCall(name, e.children)
  }

  private def parse(e: Cast): Translation = {
    val ansi = e.evalMode == EvalMode.ANSI
    val call = NativeCall("parse", e.children, ansi = ansi, risk = Risk(ansi, defers = true))
    e.dataType match {
      case BinaryType => NativeCall("parse", e.children)
      case _: IntegralType => call.copy(options = flags(!e.ansiEnabled), risk = Risk(ansi))
      case BooleanType | DateType => call.copy(risk = Risk(ansi))
      // Java cannot round a number with an exponent in the billions.
      case _: DecimalType => call.copy(risk = Risk.Fails)
      case TimestampType => call.copy(tables = ZoneTables.of(e))
      case _ => call
    }
  }
}
