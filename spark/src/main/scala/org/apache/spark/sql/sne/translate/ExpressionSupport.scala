package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.execution
import org.apache.spark.sql.types.DataType

/** What the planner may ask about an expression, before any subquery has run. */
object ExpressionSupport {

  /** Translation and evaluation both recurse. A chain of ANDs or of ORs is one level. */
  val MaxDepth: Int = 500

  private val families: Seq[FunctionFamily] =
    Seq(LogicFunctions, NumberFunctions, NumberCasts, TextFunctions, TimeFunctions, HashFunctions)

  private val rows: Expression => Option[Translation] = families.map(_.rows).reduce(_ orElse _).lift

  /** Why the engine cannot compute the expression, if it cannot. */
  def refusal(expression: Expression): Option[String] = expression match {
    case alias: Alias => refusal(alias.child)
    // A struct can be a result, but not an argument.
    case struct: CreateNamedStruct => firstRefusal(struct.valExprs, 1)
    case _ => refusal(expression, 0)
  }

  /** False only if no row can make any part of the expression raise an error. */
  def canFail(expression: Expression): Boolean = canFail(expression, 0)

  /** Whether any part of the expression is code that the user supplied. */
  def usesUserFunction(expression: Expression): Boolean = expression.exists(isUserFunction)

  /** Matches a value that is the same for all rows, and known once subqueries have run. */
  private[translate] def isConstant(expression: Expression): Boolean = expression match {
    case _: Literal | _: execution.ScalarSubquery => true
    case field: GetStructField => isConstant(field.child)
    case _ => Folded.unapply(expression).isDefined
  }

  private[translate] def translation(expression: Expression): Translation = expression match {
    case _: Alias | _: TaggingExpression | _: DynamicPruningExpression =>
      SameAs(expression.children.head)
    // The same computation, but Spark's form words the error differently.
    case insert: CheckOverflowInTableInsert =>
      if (insert.child.isInstanceOf[Cast]) translation(insert.child) else SameAs(insert.child)
    case _ =>
      rows(expression).getOrElse(expression match {
        case replaceable: RuntimeReplaceable => SameAs(replaceable.replacement)
        case _ => Refused(s"${describe(expression)} is not supported")
      })
  }

  private def isLeaf(expression: Expression): Boolean = expression match {
    case _: Attribute | _: BoundReference => true
    case _ => isConstant(expression)
  }

  private def refusal(expression: Expression, depth: Int): Option[String] =
    if (depth > MaxDepth) Some(s"an expression is nested more than $MaxDepth levels deep")
    else if (isLeaf(expression)) Types.refusal(expression.dataType)
    else {
      translation(expression) match {
        case Refused(reason) => Some(reason)
        case SameAs(other) => refusal(other, depth + 1)
        case call: NativeCall =>
          firstRefusal(call.arguments, depth + 1).orElse(Types.refusal(expression.dataType))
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
      case _: Refused => true
      case SameAs(other) => canFail(other, depth + 1)
      case call: NativeCall =>
        call.risk == Risk.Fails || call.arguments.exists(canFail(_, depth + 1))
    })

  private def isUserFunction(expression: Expression): Boolean = expression match {
    case _: UserDefinedExpression | _: ApplyFunctionExpression => true
    case invoke: StaticInvoke => invoke.scalarFunction.isDefined
    case _ => !expression.getClass.getName.startsWith("org.apache.spark.")
  }

  private def describe(expression: Expression): String = expression match {
    case function: UserDefinedExpression => s"the user-defined function ${function.name}"
    case cast: Cast => describeCast(cast.child.dataType, cast.dataType)
    case invoke: StaticInvoke => s"the function ${invoke.functionName}"
    case invoke: Invoke => s"the function ${invoke.functionName} of ${invoke.targetObject}"
    case _ => s"the function ${expression.prettyName}"
  }

  private def describeCast(from: DataType, to: DataType): String =
    s"a cast from ${from.sql} to ${to.sql}"
}
