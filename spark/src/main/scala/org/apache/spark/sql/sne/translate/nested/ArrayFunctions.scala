package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.translate.nested.NestedFunctions.{carrying, option}
import org.apache.spark.sql.types.{ArrayType, DataType}

/** Functions of arrays, but for those that sort and those that take a lambda. */
private[nested] object ArrayFunctions extends FunctionFamily {

  /** The longest array that a kernel makes out of a number: `SNE_MAX_MADE_LENGTH`. */
  private val MaxMadeLength = 1 << 24

  override val rows: PartialFunction[Expression, Translation] = {
    case e: CreateArray if e.children.nonEmpty => carrying("array", e.children)
    case e: GetArrayItem =>
      carrying("array_item", e.children).copy(ansi = e.failOnError, risk = Risk(e.failOnError))
    case e @ ElementAt(AnArray(), index, None, ansi) =>
      val fails = ansi || !isNumber(index)(_ != 0)
      carrying("element_at", e.children).copy(ansi = ansi, risk = Risk(fails))
    case e: GetArrayStructFields if Types.isCarried(e.child.dataType) =>
      SameAs(Lambdas.each(e.child)(GetStructField(_, e.ordinal)))
    case e: ArraysZip if e.children.nonEmpty && Types.isCarried(e.dataType) =>
      SameAs(Lambdas.eachOfAll(e.children) { elements =>
        CreateNamedStruct(e.names.zip(elements).flatMap { case (name, value) => Seq(name, value) })
      })

    case e @ Concat(AnArray() +: _) =>
      carrying("array_concat", e.children).copy(laziness = Some(Laziness.UNTIL_NULL))
    case e @ Reverse(AnArray()) => carrying("array_reverse", e.children)
    case e: Flatten => carrying("flatten", e.children)
    case e: Slice =>
      val isValid = isNumber(e.start)(_ != 0) && isNumber(e.length)(_ >= 0)
      carrying("slice", e.children).copy(risk = Risk(!isValid, defers = true))
    case e: ArrayRepeat =>
      val isShort = isNumber(e.right)(_ <= MaxMadeLength)
      carrying("array_repeat", e.children).copy(risk = Risk(!isShort))
    case e: ArrayInsert =>
      val isNear = isNumber(e.posExpr)(place => place != 0 && place.toLong.abs <= MaxMadeLength)
      carrying("array_insert", e.children, option(e.legacyNegativeIndex))
        .copy(risk = Risk(!isNear), laziness = Some(Laziness.LAST_MAY_BE_NULL))
    case ArrayAppend(array, last) => SameAs(ArrayInsert(array, Literal(-1), last, false))
    case e: ArrayJoin =>
      carrying("array_join", e.nullReplacement.toSeq :+ e.array :+ e.delimiter)
        .copy(risk = Risk.Defers, laziness = Some(Laziness.UNTIL_NULL))

    case e: ArrayContains => comparing("array_contains", e)
    case e: ArrayPosition => comparing("array_position", e)
    case e: ArrayRemove => comparing("array_remove", e)
    case e: ArrayDistinct => comparing("array_union", e)
    case e: ArrayUnion => comparing("array_union", e)
    case e: ArrayIntersect => comparing("array_intersect", e, option(true))
    case e: ArrayExcept => comparing("array_intersect", e, option(false))
    case e: ArraysOverlap => comparing("arrays_overlap", e)
    case e: ArrayMin => comparing("array_extreme", e, option(false))
    case e: ArrayMax => comparing("array_extreme", e, option(true))
  }

  def elementType(array: Expression): DataType = array.dataType.asInstanceOf[ArrayType].elementType

  private object AnArray {
    def unapply(value: Expression): Boolean = value.dataType.isInstanceOf[ArrayType]
  }

  private def comparing(name: String, e: Expression, options: Long*): Translation =
    NativeCall(name, e.children, options, accepts = Types.isKey)

  private def isNumber(value: Expression)(test: Int => Boolean): Boolean = value match {
    case Folded(number: Int) => test(number)
    case _ => false
  }
}
