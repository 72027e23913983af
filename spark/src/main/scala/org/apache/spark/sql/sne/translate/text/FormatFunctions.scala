package org.apache.spark.sql.sne.translate
package text

import java.nio.charset.StandardCharsets.UTF_8
import java.text.{DecimalFormat, DecimalFormatSymbols}
import java.util.Locale

import scala.util.Try
import scala.util.matching.Regex

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** Functions that print or parse by a format, which they hand to the engine taken apart. */
private object FormatFunctions extends FunctionFamily {

  private val PlainNumberFormat = """(?:[#,]*0)?[#,]*(?:\.0*#*)?""".r

  /** What follows each `%`. The last branch takes whatever has no kernel. */
  private val Specifier = """%(?:([-0+,]*)([1-9]\d{0,3})?(?:\.(\d{1,4}))?([sdfxXo])|([%n])|)""".r

  private val PictureRun = """[09]+""".r

  override val rows: PartialFunction[Expression, Translation] = {
    // Millions of places are too many to allocate.
    case FormatNumber(number, places) if places.dataType == IntegerType =>
      val risk = riskUnless(places)(_ <= Short.MaxValue)
      NativeCall("format_number", Seq(number, places), Seq(Int.MaxValue, 1L, 1L), risk = risk)
    case e: FormatNumber => withFormat(e, e.d)(formatNumber(e.x, _))
    case e: FormatString => withFormat(e, e.children.head)(formatString(e, _))
    case e: ToCharacter => withFormat(e, e.right)(format => Some(pictured("to_char", e, format)))
    case e: ToNumber => withFormat(e, e.right)(toNumber(e, _, raises = true))
    case e: TryToNumber => withFormat(e, e.right)(toNumber(e, _, raises = false))
  }

  private def withFormat(e: Expression, format: Expression)(
      translate: String => Option[Translation]): Translation = FoldedText
    .unapply(format)
    .flatMap(translate)
    .getOrElse(Bridged(s"${e.prettyName} has no kernel for this format"))

  private def formatNumber(number: Expression, pattern: String): Option[Translation] = for {
    format <- Try(new DecimalFormat(pattern, new DecimalFormatSymbols(Locale.US))).toOption
    if pattern.nonEmpty && PlainNumberFormat.matches(pattern)
    if format.getMinimumIntegerDigits <= 1 && !format.isDecimalSeparatorAlwaysShown
    if !format.isGroupingUsed || format.getGroupingSize == 3
  } yield NativeCall(
    "format_number",
    Seq(number, Literal(format.getMaximumFractionDigits)),
    format.getMinimumFractionDigits.toLong +:
      flags(format.isGroupingUsed, format.getMinimumIntegerDigits == 1),
    risk = Risk.Defers)

  private def formatString(e: FormatString, format: String): Option[Translation] = {
    val values = e.children.tail
    val fields = Specifier.findAllMatchIn(format).filter(_.group(5) == null).toSeq
    val printed = fields.zip(values).flatMap { case (field, value) => printable(field, value) }
    Option.when(printed.length == fields.length && fields.length == values.length) {
      if (printed.corresponds(values)(_ eq _)) {
        val starts = 0 +: fields.map(_.end)
        val ends = fields.map(_.start) :+ format.length
        val between = starts.zip(ends).map { case (start, end) => format.substring(start, end) }
        val texts = () => between.map(_.format().getBytes(UTF_8))
        NativeCall("format_string", values, fields.flatMap(options), texts, risk = Risk.Defers)
      } else SameAs(e.withNewChildren(e.children.head +: printed))
    }
  }

  /** The value in the type that the kernel prints for this field, if Java takes the two. */
  private def printable(field: Regex.Match, value: Expression): Option[Expression] = {
    val converted = (field.group(4), value.dataType) match {
      case ("s", StringType) | ("f", FloatType | DoubleType) => Some(value)
      case ("d" | "x" | "X" | "o", _: IntegralType) => Some(value)
      case ("s", _: NumericType | BooleanType) =>
        Some(Cast(value, StringType, None, EvalMode.LEGACY))
      case _ => None
    }
    // Some flags are checked only against a value.
    converted.filter(e => Try(field.matched.format(Literal.default(e.dataType).value)).isSuccess)
  }

  /** As `specifier` in function/text/format.c. */
  private def options(field: Regex.Match): Seq[Long] = {
    def number(group: Int): Option[Long] = Option(field.group(group)).map(_.toLong)
    Seq(field.group(4).head.toLong, number(2).getOrElse(0L), number(3).getOrElse(-1L)) ++
      flags("-0+,".toSeq.map(field.group(1).contains(_)): _*)
  }

  /** Spark's sums overflow for whole digits where it pictured only a fraction. */
  private def toNumber(e: BinaryExpression, form: String, raises: Boolean): Option[NativeCall] = {
    val call = pictured("to_number", e, form)
    Some(call.copy(ansi = raises, risk = Risk(raises || call.options.head == 0, defers = true)))
  }

  /** The picture as function/text/number_picture.c reads it. A run's first digit decides. */
  private def pictured(name: String, e: BinaryExpression, format: String): NativeCall = {
    val plain = format.toUpperCase(Locale.ROOT).replace('D', '.').replace('G', ',')
    val bracketed = if (plain.endsWith("PR")) s"<${plain.dropRight(2)}>" else plain
    val (whole, fraction) = bracketed.replace("MI", "M").span(_ != '.')
    val runs = PictureRun.replaceAllIn(whole, run => run.matched.take(1) * run.matched.length)
    val picture = runs + fraction.replace('0', '9')
    val digits = Seq(whole, fraction).map(_.count(_.isDigit).toLong)
    NativeCall(name, Seq(e.left), digits, () => Seq(picture.getBytes(UTF_8)), risk = Risk.Defers)
  }
}
