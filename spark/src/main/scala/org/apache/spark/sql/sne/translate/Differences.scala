package org.apache.spark.sql.sne.translate

import scala.PartialFunction.cond

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.InSubqueryExec
import org.apache.spark.sql.sne.shims.MinorShims
import org.apache.spark.sql.sne.translate.aggregates.FrequencyResult
import org.apache.spark.sql.sne.translate.text.Method
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String
import org.apache.spark.util.VersionUtils

/**
 * The kernels give the results of Spark 4.1.2. These are the calls for which another release gives
 * others: there a function is bridged, and an aggregate falls back.
 *
 * An error needs no row, nor does an input that its kernel defers, since Spark handles both.
 */
object Differences extends FunctionFamily {
  private val release = VersionUtils.majorMinorPatchVersion(SPARK_VERSION).get

  /** Whether the Spark that is running is this release or a later one. */
  def isSince(major: Int, minor: Int, patch: Int = 0): Boolean =
    Ordering[(Int, Int, Int)].gteq(release, (major, minor, patch))

  private val before4: PartialFunction[Expression, Boolean] = {
    // Overflows wrap, and digits are lost to a double.
    case Cast(Typed(TimestampType), ByteType | ShortType | IntegerType, _, mode) =>
      mode == EvalMode.LEGACY
    case Cast(Typed(TimestampType | _: DayTimeIntervalType), _: DecimalType, _, _) => true
    // -0.0 and 0.0 are two keys.
    case e @ (_: CreateMap | _: MapFromArrays | _: MapFromEntries | _: MapConcat |
        _: TransformKeys) =>
      cond(e.dataType) { case MapType(FloatType | DoubleType, _, _) => true }
    // An empty pattern drops the text past the limit.
    case e: StringSplit => !isText(e.regex)(_.nonEmpty) && !isNumber(e.limit)(_ <= 0)
    case e: StringToMap => !isText(e.keyValueDelim)(_.nonEmpty)
    // Text without digits is an error.
    case _: TryToNumber => true
    // Another order, that of Scala 2.12's sets.
    case _: CollectSet => true
    // The first format of filter.
    case _: BloomFilterAggregate | _: BloomFilterMightContain => true
  }

  private val since414: PartialFunction[Expression, Boolean] = {
    // -0.0 is 0.0.
    case e @ (_: ArraySetLike | _: ArraysOverlap | _: Mode) => hasFloats(e.children.head)
    // Positions count characters, not UTF-16 units.
    case _: RegExpInStr => true
    case e: RegExpReplace => !isNumber(e.pos)(_ == 1)
    // Extreme bounds do not wrap.
    case e @ (_: Substring | _: Overlay | Method("ByteArray", "lpad" | "rpad", _)) =>
      e.dataType == BinaryType
  }

  private val since43: PartialFunction[Expression, Boolean] = {
    // Other formulas.
    case _: Asinh | _: Acosh => true
    case FrequencyResult(e: PercentileBase, _) => !e.isInstanceOf[PercentileDisc]
    // Extreme bounds do not wrap, for text either.
    case e: Overlay => !Seq(e.pos, e.len).forall(isNumber(_)(_.isValidShort))
    // A NUL character is a replacement like any other.
    case e: StringTranslate => !isText(e.replaceExpr)(!_.contains('\u0000'))
    // Overflow is an error.
    case e: TruncTimestamp => isText(e.format)(_.matches("(?i)(milli)?second"))
    // Nulls may be kept, and floats are kept as their bits.
    case e: CollectList => keepsNulls(e)
    case e: CollectSet => keepsNulls(e) || hasFloats(e.child)
    case e: InSubqueryExec => MinorShims.mayHaveNoResult(e)
  }

  private val tables =
    Seq(before4 -> !isSince(4, 0), since414 -> isSince(4, 1, 4), since43 -> isSince(4, 3)).collect {
      case (table, true) => table
    }

  override val rows: PartialFunction[Expression, Translation] =
    Function.unlift(reason(_).map(Bridged))

  def reason(e: Expression): Option[String] = Option.when(tables.exists(cond(e)(_))) {
    s"${ExpressionSupport.describe(e)} has no kernel that is exact for Spark $SPARK_VERSION"
  }

  private object Typed {
    def unapply(e: Expression): Some[DataType] = Some(e.dataType)
  }

  private def hasFloats(e: Expression): Boolean =
    e.dataType.existsRecursively(part => part == FloatType || part == DoubleType)

  private def keepsNulls(e: Expression): Boolean = e.dataType.asInstanceOf[ArrayType].containsNull

  private def isNumber(e: Expression)(test: Int => Boolean): Boolean =
    cond(e) { case Folded(number: Int) => test(number) }

  private def isText(e: Expression)(test: String => Boolean): Boolean =
    cond(e) { case Folded(text: UTF8String) => test(text.toString) }
}
