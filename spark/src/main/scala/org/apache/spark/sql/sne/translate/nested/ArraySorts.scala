package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.translate.ExpressionSupport.canFail
import org.apache.spark.sql.sne.translate.nested.NestedFunctions.{carrying, option}
import org.apache.spark.sql.types._

/** `sort_array`, and `array_sort` with a comparator that orders elements by one key. */
private[nested] object ArraySorts extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case SortArray(array, Folded(isAscending: Boolean)) if Types.isKey(array.dataType) =>
      // Generated code sorts primitives as Java does, which puts -0.0 before 0.0.
      val defersZeros = isAscending &&
        Seq(FloatType, DoubleType).exists(ArrayType(_, containsNull = false) == array.dataType)
      val options = Seq(!isAscending, isAscending, false, defersZeros).map(option)
      carrying("array_sort", Seq(array), options: _*).copy(risk = Risk(false, defersZeros))
    case e: ArraySort =>
      new Comparator(e.function.asInstanceOf[LambdaFunction])
        .sort(e)
        .getOrElse(Bridged("array_sort has no kernel for a comparator that is not a simple order"))
  }

  /**
   * A comparator that only compares a key of one element with the same key of the other, and tests
   * them for null, is known by its results for a few pairs of keys. If those are consistent, any
   * stable sort gives Spark's result.
   */
  private final class Comparator(lambda: LambdaFunction) {
    private val left = lambda.arguments(0)
    private val right = lambda.arguments(1)

    /** In which each variable has one instance, so that equal parts are equal. */
    private val body = replace(replace(lambda.function, left, left), right, right)

    private val key: Expression = body
      .collectFirst { case BinaryComparison(operand, _) => replace(operand, right, left) }
      .getOrElse(left)
    private val rightKey = replace(key, left, right)

    def sort(e: ArraySort): Option[Translation] =
      for {
        _ <- Option.when(hasPlainKey && onlyComparesKeys(body) && sign(1, 1).contains(0))(())
        isDescending <- comesAfter(1, 2)
      } yield {
        val nullsLast = comesAfter(null, 1).filter(_ => sign(null, null).contains(0))
        val defersNulls = nullsLast.isEmpty && key.nullable
        val options = Seq(isDescending, nullsLast.contains(false), defersNulls, false).map(option)
        def call(arguments: Expression*): Translation =
          carrying("array_sort", arguments, options: _*).copy(risk = Risk(defersNulls))
        if (key == left) call(e.argument)
        else if (!Lambdas.isColumn(e.argument)) SameAs(Lambdas.let(e.argument)(withArgument(e, _)))
        else call(e.argument, Lambdas.each(e.argument)(replace(key, left, _)))
      }

    private def withArgument(e: ArraySort, array: Expression): Expression =
      e.withNewChildren(Seq(array, e.function))

    /** Spark computes no key for a lone element, so none may fail. */
    private def hasPlainKey: Boolean = key != rightKey && Types.isKey(key.dataType) &&
      key.collectLeaves().forall(leaf => leaf == left || leaf.foldable) &&
      !canFail(replace(key, left, BoundReference(0, left.dataType, left.nullable)))

    private def onlyComparesKeys(part: Expression): Boolean = part match {
      case _: BinaryComparison | _: IsNull | _: IsNotNull =>
        part.children.forall(operand => operand == key || operand == rightKey)
      case _: If | _: CaseWhen | _: And | _: Or | _: Not => part.children.forall(onlyComparesKeys)
      case _ => part.isInstanceOf[Literal]
    }

    private def sign(leftValue: Any, rightValue: Any): Option[Int] = {
      def fill(part: Expression): Expression =
        if (part == key) Literal(leftValue, IntegerType)
        else if (part == rightKey) Literal(rightValue, IntegerType)
        else part.mapChildren(fill)
      Option(fill(body).eval()).map(order => Integer.signum(order.asInstanceOf[Int]))
    }

    /** Empty unless the comparator tells the two apart, and the same way from either side. */
    private def comesAfter(first: Any, second: Any): Option[Boolean] =
      sign(first, second)
        .filter(found => found != 0 && sign(second, first).contains(-found))
        .map(_ > 0)
  }

  private def replace(part: Expression, variable: NamedExpression, value: Expression): Expression =
    part.transformUp { case name: NamedLambdaVariable if name.exprId == variable.exprId => value }
}
