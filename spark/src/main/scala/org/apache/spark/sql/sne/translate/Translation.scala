package org.apache.spark.sql.sne.translate

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.types.DataType

/**
 * A table of functions, with a row for each:
 * {{{
 * case e: Upper => NativeCall("upper", e.children, risk = Risk.Defers)
 * }}}
 * Rows are consulted while planning, before subqueries have run, so they must be cheap and must not
 * look below their arguments. What has no row, or a type that its row does not accept, is bridged.
 */
trait FunctionFamily {
  def rows: PartialFunction[Expression, Translation]
}

/** How the engine computes one Spark expression. */
sealed trait Translation

/**
 * A call to the function of that name in engine/src/function.
 *
 * @param arguments
 *   If the kernel can defer, Spark evaluates the expression itself with these, which are then
 *   compared by identity, replaced by their values. Every column must be under one of them.
 * @param tables
 *   Made only when the stage is built, after its subqueries have run.
 * @param ansi
 *   Invalid input is deferred, for Spark to raise its error, instead of giving null.
 * @param laziness
 *   By default, that of the class of the Spark expression.
 * @param accepts
 *   Must hold for the types of the result and of each argument. `Types` has the usual tests.
 */
final case class NativeCall(
    name: String,
    arguments: Seq[Expression],
    options: Seq[Long] = Nil,
    tables: () => Seq[Array[Byte]] = () => Nil,
    ansi: Boolean = false,
    risk: Risk = Risk.Safe,
    laziness: Option[Laziness] = None,
    accepts: DataType => Boolean = Types.isBasic)
    extends Translation

/** The value of another expression. */
final case class SameAs(expression: Expression) extends Translation

/**
 * Evaluated by Spark's generated code, a batch at a time, inside the native pipeline. The reason is
 * shown to users.
 */
final case class Bridged(reason: String) extends Translation

/** What a call may need Spark for. */
sealed trait Risk

object Risk {

  /** The kernel computes every row. */
  case object Safe extends Risk

  /** The kernel may defer rows, and Spark has a result for each. */
  case object Defers extends Risk

  /** Spark may raise an error for a deferred row. Such a call is never evaluated ahead of need. */
  case object Fails extends Risk

  def apply(fails: Boolean, defers: Boolean = false): Risk =
    if (fails) Fails else if (defers) Defers else Safe
}

/** Matches an expression whose value, possibly null, is known while planning. */
object Folded {
  def unapply(expression: Expression): Option[Any] = expression match {
    case literal: Literal => Some(literal.value)
    // The optimiser leaves a constant that fails in place, since no row may reach it.
    case _ if expression.foldable => Try(expression.eval()).toOption
    case _ => None
  }
}
