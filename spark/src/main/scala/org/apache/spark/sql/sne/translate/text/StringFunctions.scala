package org.apache.spark.sql.sne.translate
package text

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** Functions that measure, cut, search, join and change strings. */
private object StringFunctions extends FunctionFamily {

  /** A greater count of characters or copies may be too much to allocate. */
  private val MaxSafeCount = 1 << 16

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Length if e.child.dataType == BinaryType => NativeCall("octet_length", e.children)
    case e: Length => NativeCall("length", e.children)
    case e: OctetLength => NativeCall("octet_length", e.children)
    case e: BitLength => NativeCall("bit_length", e.children)
    case e: Ascii => deferring("ascii", e)
    case e: Chr => NativeCall("chr", e.children)

    case e: Substring => cut("substring", e)
    case e: Overlay => cut("overlay", e)
    case e: SubstringIndex =>
      NativeCall("substring_index", e.children, risk = riskUnless(e.countExpr)(_ != Int.MinValue))
    case e: StringTrim => trim(e, start = true, end = true)
    case e: StringTrimLeft => trim(e, start = true, end = false)
    case e: StringTrimRight => trim(e, start = false, end = true)
    case e: Empty2Null => NativeCall("empty_to_null", e.children)

    case e: StringInstr => NativeCall("instr", e.children)
    case e: StringLocate => locate(e)
    case e: FindInSet => NativeCall("find_in_set", e.children)
    case e @ (_: StartsWith | Method("ByteArrayMethods", "startsWith", _)) => test("starts_with", e)
    case e @ (_: EndsWith | Method("ByteArrayMethods", "endsWith", _)) => test("ends_with", e)
    case e @ (_: Contains | Method("ByteArrayMethods", "contains", _)) => test("contains", e)
    // A null threshold gives null in Spark's generated code, and counts as 0 when interpreted.
    case e: Levenshtein if e.threshold.exists(_.nullable) =>
      Bridged("levenshtein has no kernel for a threshold that may be null")
    case e: Levenshtein => deferring("levenshtein", e).copy(laziness = UntilNull)
    case e: SoundEx => NativeCall("soundex", e.children)

    case e: Concat if e.children.nonEmpty => deferring("concat", e).copy(laziness = UntilNull)
    case e: ConcatWs => deferring("concat_ws", e).copy(accepts = isBasicOrTexts)
    case e: Elt => elt(e)
    case e: StringRepeat => repeat(e.str, e.times)
    case e: StringSpace => repeat(Literal(" "), e.child)
    case e @ (_: StringLPad | Method("ByteArray", "lpad", _)) => pad(e, left = true)
    case e @ (_: StringRPad | Method("ByteArray", "rpad", _)) => pad(e, left = false)
    case e @ Method("CharVarcharCodegenUtils", "readSidePadding", _) =>
      fit(e, pads = true, checks = false)
    case e @ Method("CharVarcharCodegenUtils", "charTypeWriteSideCheck", _) =>
      fit(e, pads = true, checks = true)
    case e @ Method("CharVarcharCodegenUtils", "varcharTypeWriteSideCheck", _) =>
      fit(e, pads = false, checks = true)

    case e: Upper => deferring("upper", e).copy(tables = CaseTables.upper)
    case e: Lower => deferring("lower", e).copy(tables = CaseTables.lower)
    case e: InitCap => deferring("initcap", e).copy(tables = CaseTables.initCap)
    case e: Reverse => deferring("reverse", e)
    case e: StringReplace => deferring("replace", e)
    case e: StringTranslate => deferring("translate", e)
    case e: Mask => mask(e)
    case e @ Method("ExpressionImplUtils", "quote", _) => deferring("quote", e)
  }

  private def test(name: String, e: Expression): Translation =
    NativeCall(name, e.children, laziness = UntilNull)

  /** An extreme length makes Spark's bounds for binary wrap, and it tries to allocate gigabytes. */
  private def cut(name: String, e: Expression): Translation =
    NativeCall(name, e.children, risk = Risk(e.dataType == BinaryType, defers = true))

  private def trim(e: Expression, start: Boolean, end: Boolean): Translation = {
    val risk = Risk(fails = false, defers = e.children.length > 1)
    NativeCall("trim", e.children, flags(start, end), risk = risk, laziness = UntilNull)
  }

  /** A null position gives 0, whatever the other arguments are. */
  private def locate(e: StringLocate): Translation =
    if (!e.start.nullable) NativeCall("locate", Seq(e.start, e.substr, e.str))
    else if (!e.start.deterministic) Bridged("locate has no kernel for a random position")
    else SameAs(If(IsNull(e.start), Literal(0), e.copy(start = KnownNotNull(e.start))))

  /** Spark evaluates only the chosen argument, and the engine all. */
  private def elt(e: Elt): Translation =
    if (e.children.tail.exists(ExpressionSupport.canFail)) {
      Bridged("elt has no kernel for choices that can fail")
    } else NativeCall("elt", e.children, ansi = e.failOnError, risk = Risk(e.failOnError))

  private def repeat(text: Expression, times: Expression): Translation =
    NativeCall("repeat", Seq(text, times), risk = riskUnless(times)(_ <= MaxSafeCount))

  private def pad(e: Expression, left: Boolean): Translation = {
    val risk = riskUnless(e.children(1))(length => length >= 0 && length <= MaxSafeCount)
    NativeCall("pad", e.children, flags(left), risk = risk, laziness = UntilNull)
  }

  private def fit(e: Expression, pads: Boolean, checks: Boolean): Translation =
    NativeCall("fit", e.children, flags(pads, checks), risk = Risk(checks, defers = true))

  /** Spark takes one UTF-16 unit of each mask. */
  private def mask(e: Mask): Translation = {
    val masks = e.children.tail.collect {
      case Folded(null) => -1L
      case FoldedText(mask) if mask.length == 1 => mask.head.toLong
    }
    if (masks.length < e.children.tail.length) Bridged("mask has no kernel for these characters")
    else NativeCall("mask", Seq(e.input), masks, risk = Risk.Defers)
  }
}
