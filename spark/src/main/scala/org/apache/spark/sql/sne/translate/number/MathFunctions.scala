package org.apache.spark.sql.sne.translate
package number

import org.apache.spark.sql.catalyst.expressions._

/** Mathematics, and the functions of a row's place in its task. */
private[number] object MathFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Pow => NativeCall("pow", e.children, risk = Risk.Defers)
    case e: Sqrt => NativeCall("sqrt", e.children)
    case e: Cbrt => NativeCall("cbrt", e.children)
    case e: Exp => NativeCall("exp", e.children)
    case e: Expm1 => NativeCall("expm1", e.children)
    case e: Log => NativeCall("log", e.children)
    case e: Log2 => NativeCall("log2", e.children)
    case e: Log10 => NativeCall("log10", e.children)
    case e: Log1p => NativeCall("log1p", e.children)
    case e: Logarithm => NativeCall("log_base", e.children)

    case e: Sin => NativeCall("sin", e.children)
    case e: Cos => NativeCall("cos", e.children)
    case e: Tan => NativeCall("tan", e.children)
    case e: Cot => NativeCall("cot", e.children)
    case e: Sec => NativeCall("sec", e.children)
    case e: Csc => NativeCall("csc", e.children)
    case e: Asin => NativeCall("asin", e.children)
    case e: Acos => NativeCall("acos", e.children)
    case e: Atan => NativeCall("atan", e.children)
    case e: Atan2 => NativeCall("atan2", e.children)
    case e: Sinh => NativeCall("sinh", e.children)
    case e: Cosh => NativeCall("cosh", e.children)
    case e: Tanh => NativeCall("tanh", e.children)
    case e: Asinh => NativeCall("asinh", e.children)
    case e: Acosh => NativeCall("acosh", e.children)
    case e: Atanh => NativeCall("atanh", e.children)
    case e: Hypot => NativeCall("hypot", e.children)
    case ToDegrees(angle) => NativeCall("multiply", Seq(angle, Literal(Math.toDegrees(1))))
    case ToRadians(angle) => NativeCall("multiply", Seq(angle, Literal(Math.toRadians(1))))

    case e: Signum => NativeCall("signum", e.children)
    case e: Rint => NativeCall("rint", e.children)
    case e: Factorial => NativeCall("factorial", e.children)
    case e: WidthBucket => NativeCall("width_bucket", e.children)

    case Rand(Seed(seed), _) => volatile("rand", seed)
    case Randn(Seed(seed), _) => volatile("randn", seed)
    case _: MonotonicallyIncreasingID => volatile("row_id")
    case _: SparkPartitionID => volatile("partition_id")
  }

  private object Seed {
    def unapply(seed: Expression): Option[Long] = Folded.unapply(seed).collect {
      case null => 0L
      case number: Number => number.longValue
    }
  }

  /** Like a call that can fail, it must see exactly the rows that it does in Spark. */
  private def volatile(name: String, options: Long*): Translation =
    NativeCall(name, Nil, options, risk = Risk.Fails)
}
