package org.apache.spark.sql.sne.translate
package nested

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.translate.ExpressionSupport.{canFail, isConstant}
import org.apache.spark.sql.sne.translate.nested.MapFunctions.{entries, mapOf}
import org.apache.spark.sql.sne.translate.nested.NestedFunctions.carrying
import org.apache.spark.sql.types._

/** Spark's functions that take a lambda, in terms of the forms in engine/src/expr/lambda.c. */
private[nested] object Lambdas extends FunctionFamily {

  /** The time to translate lambdas inside one another can double with each. */
  private val MaxDepth = 6

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Form =>
      val (captured, body) = close(e.function)
      val counts = Seq(e.inputs.length, e.function.asInstanceOf[LambdaFunction].arguments.length)
      carrying(e.name, e.inputs ++ captured :+ body, counts.map(_.toLong): _*)

    // The engine takes elements in another order than Spark does.
    case e: HigherOrderFunction if !e.children.tail.forall(_.deterministic) =>
      Bridged(s"${e.prettyName} has no kernel for a lambda that is not deterministic")
    case e: HigherOrderFunction if !(e +: e.children).map(_.dataType).forall(Types.isCarried) =>
      Bridged(s"${e.prettyName} has no kernel for the types that it takes and gives")
    case e: HigherOrderFunction if e.functions.exists(depth(_) > MaxDepth) =>
      Bridged(s"lambdas are nested more than $MaxDepth levels deep")

    case e: ArrayTransform => SameAs(transform(e.arguments, e.function))
    case e: ZipWith => SameAs(transform(e.arguments, e.function))
    case e: ArrayFilter => SameAs(Form("filter", e.children, e.dataType))
    case e: ArrayExists if e.followThreeValuedLogic => SameAs(exists(e.argument, e.function))
    case e: ArrayExists =>
      SameAs(exists(e.argument, withBody(e.function)(body => Coalesce(Seq(body, Literal(false))))))
    case e: ArrayForAll => SameAs(Not(exists(e.argument, withBody(e.function)(Not))))
    case e: ArrayAggregate => SameAs(aggregate(e))

    case e: MapFilter =>
      SameAs(let(e.argument)(map => Form("filter", entries(map) :+ e.function, e.dataType)))
    case e: TransformValues =>
      SameAs(let(e.argument)(map => mapOf(MapKeys(map), transform(entries(map), e.function))))
    case e: TransformKeys if Types.isKey(e.function.dataType) =>
      SameAs(let(e.argument) { map =>
        MapFromArrays(transform(entries(map), e.function), MapValues(map))
      })
    // A setting chooses how Spark matches keys that are floats.
    case e: MapZipWith
        if Types.isKey(e.keyType) && e.keyType != FloatType && e.keyType != DoubleType =>
      SameAs(zipMaps(e))
  }

  /** The array of `body` for each element of `array`. */
  def each(array: Expression)(body: Expression => Expression): Expression =
    eachOfAll(Seq(array))(elements => body(elements.head))

  /** The same for arrays side by side, of which the shorter ones are filled up with nulls. */
  def eachOfAll(arrays: Seq[Expression])(body: Seq[Expression] => Expression): Expression = {
    val elements = arrays.map(array => variable(ArrayFunctions.elementType(array)))
    transform(arrays, LambdaFunction(body(elements), elements))
  }

  /** Lets `body` use a value several times that is computed, and translated, once. */
  def let(value: Expression)(body: Expression => Expression): Expression =
    if (isColumn(value)) body(value)
    else {
      val name = variable(value.dataType)
      call(LambdaFunction(body(name), Seq(name)), value)
    }

  /** As `let`, but null where the value is. */
  def unlessNull(value: Expression)(body: Expression => Expression): Expression = let(value) {
    name =>
      val result = body(name)
      If(IsNull(name), Literal(null, result.dataType), result)
  }

  def isColumn(value: Expression): Boolean =
    value.isInstanceOf[Attribute] || value.isInstanceOf[BoundReference]

  /** The children are the form's arguments and then its lambda. */
  private final case class Form(name: String, children: Seq[Expression], dataType: DataType)
      extends Expression
      with Unevaluable {
    def inputs: Seq[Expression] = children.init
    def function: Expression = children.last
    override def nullable: Boolean = true
    override protected def withNewChildrenInternal(all: IndexedSeq[Expression]): Expression =
      copy(children = all)
  }

  private def depth(part: Expression): Int = {
    val below = part.children.map(depth).maxOption.getOrElse(0)
    if (part.isInstanceOf[LambdaFunction]) below + 1 else below
  }

  private def variable(dataType: DataType): NamedLambdaVariable =
    NamedLambdaVariable("value", dataType, nullable = true)

  private def call(function: Expression, value: Expression): Expression =
    Form("let", Seq(value, function), function.dataType)

  private def transform(arrays: Seq[Expression], function: Expression): Expression =
    Form("transform", arrays :+ function, ArrayType(function.dataType))

  private def fold(array: Expression, start: Expression, merge: Expression): Expression =
    Form("fold", Seq(array, start, merge), start.dataType.asNullable)

  private def withBody(function: Expression)(change: Expression => Expression): Expression = {
    val lambda = function.asInstanceOf[LambdaFunction]
    lambda.copy(function = change(lambda.function))
  }

  /** A test that can fail must not see the elements after the first that passes. */
  private def exists(array: Expression, test: Expression): Expression =
    if (canFail(close(test)._2)) {
      val lambda = test.asInstanceOf[LambdaFunction]
      val found = variable(BooleanType)
      val merge = LambdaFunction(Or(found, lambda.function), found +: lambda.arguments)
      fold(array, Literal(false), merge)
    } else ArrayContains(transform(Seq(array), test), Literal(true))

  private def aggregate(e: ArrayAggregate): Expression = e.finish match {
    case LambdaFunction(body: NamedLambdaVariable, Seq(total), _) if body.exprId == total.exprId =>
      fold(e.argument, e.zero, e.merge)
    case _ => unlessNull(e.argument)(array => call(e.finish, fold(array, e.zero, e.merge)))
  }

  private def zipMaps(e: MapZipWith): Expression = {
    val fields = Seq(e.keyType, e.leftValueType, e.rightValueType)
    val alignedType = StructType(fields.map(field => StructField("", ArrayType(field))))
    val aligned = NestedStep("map_align", e.arguments, alignedType)
    let(aligned) { struct =>
      val arrays = fields.indices.map(GetStructField(struct, _))
      mapOf(arrays.head, transform(arrays, e.function))
    }
  }

  /**
   * What a lambda captures, and its body over references to its variables and then to those. It
   * captures the largest parts that use no variable and cannot fail, so they are computed once per
   * row. An inner lambda's variable counts as failing, as does all that has no kernel.
   */
  private def close(function: Expression): (Seq[Expression], Expression) = {
    val lambda = function.asInstanceOf[LambdaFunction]
    val ordinals = lambda.arguments.map(_.exprId).zipWithIndex.toMap
    def isVariable(part: Expression): Boolean = part match {
      case name: NamedLambdaVariable => ordinals.contains(name.exprId)
      case _ => false
    }
    def isCaptured(part: Expression): Boolean = isColumn(part) ||
      !part.exists(isVariable) && Types.isCarried(part.dataType) && !canFail(part)

    val captured = mutable.LinkedHashMap.empty[Expression, Int]
    def bind(part: Expression): Expression = part match {
      case name: NamedLambdaVariable if isVariable(name) =>
        BoundReference(ordinals(name.exprId), name.dataType, name.nullable)
      case _ if part.foldable || isConstant(part) => part
      case _ if isCaptured(part) =>
        val ordinal = captured.getOrElseUpdate(part, lambda.arguments.length + captured.size)
        BoundReference(ordinal, part.dataType, part.nullable)
      case _ => part.mapChildren(bind)
    }
    val body = bind(lambda.function)
    (captured.keys.toSeq, body)
  }
}
