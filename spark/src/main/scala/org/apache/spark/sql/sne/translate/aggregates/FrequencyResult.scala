package org.apache.spark.sql.sne.translate
package aggregates

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.sne.translate.EngineCall.flags
import org.apache.spark.sql.types.{DataType, LongType, MapType}

/** The result of a percentile or a mode, from a map of each value to its count. */
final case class FrequencyResult(function: TypedAggregateWithHashMapAsBuffer, child: Expression)
    extends UnaryExpression
    with CodegenFallback {

  override def dataType: DataType = function.dataType
  override def nullable: Boolean = true
  override def foldable: Boolean = false

  override protected def nullSafeEval(counts: Any): Any = {
    val buffer = function.createAggregationBuffer()
    val valueType = child.dataType.asInstanceOf[MapType].keyType
    counts
      .asInstanceOf[MapData]
      .foreach(
        valueType,
        LongType,
        (value, count) =>
          buffer
            .update(InternalRow.copyValue(value).asInstanceOf[AnyRef], count.asInstanceOf[Long]))
    function.eval(buffer)
  }

  override protected def withNewChildInternal(newChild: Expression): Expression =
    copy(child = newChild)
}

object FrequencyResult extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e @ FrequencyResult(percentile: PercentileBase, _) =>
      val isDiscrete = PartialFunction.cond(percentile) { case disc: PercentileDisc =>
        !disc.legacyCalculation
      }
      if (!isDiscrete && percentile.isInstanceOf[PercentileDisc]) {
        Bridged("the legacy percentile_disc has no kernel")
      } else {
        val table = EngineCall.table(fractions(percentile.percentageExpression))
        call("percentile", e)
          .copy(options = flags(percentile.reverse, isDiscrete), tables = () => Seq(table.toArray))
      }
    case e: FrequencyResult => call("mode", e)
  }

  /** The values of a constant that is a fraction or an array of them. */
  private[aggregates] def fractions(constant: Expression): Seq[Double] = constant.eval() match {
    case array: ArrayData => array.toDoubleArray().toSeq
    case one => Seq(one.asInstanceOf[Double])
  }

  private def call(name: String, e: FrequencyResult): NativeCall =
    NativeCall(name, e.children, risk = Risk.Defers, accepts = Types.isCarried)
}
