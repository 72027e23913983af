package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.connector.catalog.functions.BoundFunction
import org.apache.spark.sql.execution
import org.apache.spark.sql.sne.translate.aggregates.FrequencyResult
import org.apache.spark.sql.sne.translate.json.JsonFunctions
import org.apache.spark.sql.sne.translate.nested.NestedFunctions
import org.apache.spark.sql.sne.translate.number.{NumberCasts, NumberFunctions}
import org.apache.spark.sql.sne.translate.text.{CompoundTextFunctions, TextFunctions}
import org.apache.spark.sql.sne.translate.time.TimeFunctions

/** What the planner may ask about an expression, before any subquery has run. */
object ExpressionSupport {

  /** Translation and evaluation both recurse. A chain of ANDs or of ORs is one level. */
  val MaxDepth: Int = 500

  /** The first with a row for an expression decides. Those for particular types go first. */
  private val families: Seq[FunctionFamily] = Seq(
    Differences,
    LogicFunctions,
    CompoundTextFunctions,
    NestedFunctions,
    TimeFunctions,
    NumberFunctions,
    NumberCasts,
    TextFunctions,
    HashFunctions,
    JsonFunctions,
    FrequencyResult)

  private val rows: Expression => Option[Translation] = families.map(_.rows).reduce(_ orElse _).lift

  /** Why the expression cannot be computed in a native pipeline, not even through the bridge. */
  def refusal(expression: Expression): Option[String] = refusal(expression, 0)

  /** False only if the expression is deterministic, and no row can make any part of it fail. */
  def canFail(expression: Expression): Boolean = canFail(expression, 0)

  /**
   * The parts that Spark evaluates, with the reason for each. This also looks into what only an
   * operator can evaluate, such as a sort order or an aggregate.
   */
  def bridged(expression: Expression): Seq[(Expression, String)] =
    if (isLeaf(expression)) Nil
    else {
      translation(expression) match {
        case SameAs(other) => bridged(other)
        case call: NativeCall => call.arguments.flatMap(bridged)
        case _ if belongsToOperator(expression) => expression.children.flatMap(bridged)
        case Bridged(reason) => (expression, reason) +: expression.children.flatMap(bridged)
      }
    }

  /** The calls that the engine makes itself, but for the arguments of bridged ones. */
  def calls(expression: Expression): Seq[NativeCall] =
    if (isLeaf(expression)) Nil
    else {
      translation(expression) match {
        case SameAs(other) => calls(other)
        case call: NativeCall => call +: call.arguments.flatMap(calls)
        case _ => if (belongsToOperator(expression)) expression.children.flatMap(calls) else Nil
      }
    }

  /** Whether the node is code that the user supplied. */
  def isUserFunction(expression: Expression): Boolean = expression match {
    case _: UserDefinedExpression | _: ApplyFunctionExpression => true
    case invoke: StaticInvoke => classOf[BoundFunction].isAssignableFrom(invoke.staticObject)
    case _ => !expression.getClass.getName.startsWith("org.apache.spark.")
  }

  /** Spark replaces many functions by calls to methods, whose names are all that is left. */
  def nameOf(function: Expression): String = function match {
    case defined: UserDefinedExpression => defined.name
    case invoke: StaticInvoke => invoke.functionName
    case Invoke(Literal(target: AnyRef, _), _, _, _, _, _, _, _) => target.getClass.getSimpleName
    case _ => function.prettyName
  }

  /** Matches a value that is the same for all rows, and known once subqueries have run. */
  private[translate] def isConstant(expression: Expression): Boolean = expression match {
    case _: Literal | _: execution.ScalarSubquery => true
    case field: GetStructField => isConstant(field.child)
    case _ => Folded.unapply(expression).isDefined
  }

  private[translate] def translation(expression: Expression): Translation = expression match {
    case _: Alias | _: TaggingExpression | _: DynamicPruningExpression =>
      SameAs(expression.children.head)
    case call: EngineCall => call.translation
    // The same computation, but Spark's form words the error differently.
    case insert: CheckOverflowInTableInsert =>
      if (insert.child.isInstanceOf[Cast]) translation(insert.child) else SameAs(insert.child)
    case _ =>
      rows(expression) match {
        case Some(call: NativeCall) =>
          (expression +: call.arguments).map(_.dataType).find(!call.accepts(_)) match {
            case Some(other) => Bridged(s"${describe(expression)} has no kernel for ${other.sql}")
            case None => call
          }
        case Some(other) => other
        case None =>
          expression match {
            case replaceable: RuntimeReplaceable => SameAs(replaceable.replacement)
            case _ => Bridged(s"${describe(expression)} has no kernel")
          }
      }
  }

  private def isLeaf(expression: Expression): Boolean = expression match {
    case _: Attribute | _: BoundReference => true
    case _ => isConstant(expression)
  }

  private def belongsToOperator(expression: Expression): Boolean = expression match {
    case _: Unevaluable | _: AggregateFunction | _: WindowFunction | _: Generator => true
    case _ => false
  }

  private def refusal(expression: Expression, depth: Int): Option[String] =
    if (depth > MaxDepth) Some(s"an expression is nested more than $MaxDepth levels deep")
    else if (isLeaf(expression)) Types.refusal(expression.dataType)
    else {
      translation(expression) match {
        case SameAs(other) => refusal(other, depth + 1)
        case call: NativeCall => firstRefusal(call.arguments, depth + 1)
        case Bridged(reason) =>
          if (Bridge.inSpark(expression).exists(part => belongsToOperator(part) && !isLeaf(part))) {
            Some(reason)
          } else {
            Types.refusal(expression.dataType)
          }
      }
    }

  private def firstRefusal(expressions: Seq[Expression], depth: Int): Option[String] = {
    val remaining = expressions.iterator
    var reason: Option[String] = None
    while (reason.isEmpty && remaining.hasNext) reason = refusal(remaining.next(), depth)
    reason
  }

  private def canFail(expression: Expression, depth: Int): Boolean =
    depth > MaxDepth || !isLeaf(expression) && (translation(expression) match {
      case _: Bridged => true
      case SameAs(other) => canFail(other, depth + 1)
      case call: NativeCall =>
        call.risk == Risk.Fails || call.arguments.exists(canFail(_, depth + 1))
    })

  private[translate] def describe(expression: Expression): String = expression match {
    case function: UserDefinedExpression => s"the user-defined function ${function.name}"
    case cast: Cast => s"a cast from ${cast.child.dataType.sql} to ${cast.dataType.sql}"
    case _ => s"the function ${nameOf(expression)}"
  }
}
