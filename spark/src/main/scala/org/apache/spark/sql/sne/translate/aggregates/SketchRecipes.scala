package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.HyperLogLogPlusPlusHelper._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.translate.EngineCall.{retype, table}
import org.apache.spark.sql.sne.translate.aggregates.NumberRecipes.widen
import org.apache.spark.sql.types._

/** The aggregates that summarise their values approximately, each just as Spark's does. */
private[aggregates] object SketchRecipes {

  private val MinPrecision = 4

  /** The registers are columns, and this many bits of a hash make 6,554 of them. */
  private val MaxPrecision = 16

  val rows: PartialFunction[AggregateFunction, Recipe] = {
    case e: HyperLogLogPlusPlus if Types.isKey(e.child.dataType) && precision(e) <= MaxPrecision =>
      hyperLogLog(e)
    case e: ApproximatePercentile => quantiles(e)
    case e: BloomFilterAggregate if e.child.dataType.isInstanceOf[IntegralType] => bloomFilter(e)
  }

  /** There are just enough words for a power of two of registers. */
  private def precision(e: HyperLogLogPlusPlus): Int =
    31 - Integer.numberOfLeadingZeros(e.hllppHelper.numWords * REGISTERS_PER_WORD)

  private def hyperLogLog(e: HyperLogLogPlusPlus): Recipe = {
    val bits = precision(e)
    val hash = If(IsNull(e.child), Literal(null, LongType), new XxHash64(e.children))
    val options = Seq(bits.toLong, THRESHOLDS(bits - MinPrecision).toLong)
    def tables = Seq(RAW_ESTIMATE_DATA, BIAS_DATA).map(all => table(all(bits - MinPrecision).toSeq))
    Recipe
      .direct("hyperloglog", Seq(hash), e.aggBufferAttributes.map(_.dataType), options)
      .copy(result = Some(words =>
        EngineCall("hyperloglog_estimate", words.head, LongType, options, tables)))
  }

  /** Spark summarises every type as doubles, a date or a time by its number. */
  private def quantiles(e: ApproximatePercentile): Recipe = {
    val number = e.child.dataType match {
      case numeric: NumericType => numeric
      case other => if (other.defaultSize == IntegerType.defaultSize) IntegerType else LongType
    }
    val accuracy = e.accuracyExpression.eval().asInstanceOf[Number].longValue
    val (fractions, places) =
      FrequencyResult.fractions(e.percentageExpression).zipWithIndex.sortBy(_._1).unzip
    def shaped(element: DataType): DataType =
      if (e.dataType.isInstanceOf[ArrayType]) ArrayType(element, containsNull = false) else element
    def result(summary: Expression): Expression = {
      val options = accuracy +: places.map(_.toLong)
      val doubles =
        EngineCall("quantile", Seq(summary), shaped(DoubleType), options, Seq(table(fractions)))
      val numbers = if (number == DoubleType) doubles else widen(doubles, shaped(number).asNullable)
      retype(numbers, e.dataType)
    }
    val values =
      widen(if (number == e.child.dataType) e.child else retype(e.child, number), DoubleType)
    val part = NativeAggregate("quantiles", Seq(values), Seq(BinaryType), Seq(accuracy))
    Recipe.serialised(part)(identity, identity, result)
  }

  /** Spark gives null for a filter with nothing in it, which rejects the same rows. */
  private def bloomFilter(e: BloomFilterAggregate): Recipe = {
    def capped(size: Expression, limit: Long) = size.eval().asInstanceOf[Long].min(limit)
    val conf = SQLConf.get
    val sizes = Seq(
      capped(e.second, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_ITEMS)),
      capped(e.third, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_BITS)))
    val part =
      NativeAggregate("bloom_filter", Seq(widen(e.child, LongType)), Seq(BinaryType), sizes)
    Recipe.serialised(part)(identity, identity, identity)
  }
}
