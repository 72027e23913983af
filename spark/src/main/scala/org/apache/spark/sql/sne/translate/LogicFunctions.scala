package org.apache.spark.sql.sne.translate

import scala.collection.mutable
import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.InSubqueryExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.types.NullType

/** Logic, conditionals, comparisons and the other functions that take values of any type. */
object LogicFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: And => NativeCall("and", operands[And](e))
    case e: Or => NativeCall("or", operands[Or](e))
    case Not(e: EqualTo) =>
      NativeCall("not_equal", e.children, laziness = Some(Laziness.UNTIL_NULL))
    case e: Not => NativeCall("not", e.children)
    case e: IsNull => NativeCall("is_null", e.children)
    case e: IsNotNull => NativeCall("is_not_null", e.children)
    case e: If => NativeCall("case", e.children)
    case e: CaseWhen => NativeCall("case", e.children)
    case e: Coalesce => NativeCall("coalesce", e.children)

    case e: EqualTo => NativeCall("equal", e.children)
    case e: LessThan => NativeCall("less", e.children)
    case e: LessThanOrEqual => NativeCall("less_equal", e.children)
    case e: GreaterThan => NativeCall("greater", e.children)
    case e: GreaterThanOrEqual => NativeCall("greater_equal", e.children)
    case e: EqualNullSafe =>
      NativeCall("null_safe_equal", e.children, laziness = Some(Laziness.EAGER))
    case e: Least => NativeCall("least", e.children)
    case e: Greatest => NativeCall("greatest", e.children)

    case In(value, list) if list.forall(ExpressionSupport.isConstant) =>
      inSet(value, list.map(_.eval()))
    case In(value, list) => NativeCall("or", list.map(EqualTo(value, _)))
    case InSet(value, set) => inSet(value, set)
    case e: InSubqueryExec if e.plan.output.length == 1 => inSet(e.child, e.values().get)

    case e: CreateNamedStruct => NativeCall("named_struct", e.valExprs)
    case e: Cast if e.child.dataType == e.dataType => SameAs(e.child)
    // `raise_error` has the null type too, and must still run.
    case e: Cast if e.child.dataType == NullType && !ExpressionSupport.canFail(e.child) =>
      SameAs(Literal(null, e.dataType))
  }

  /** The operands of a chain of one connective, in order. Generated queries have thousands. */
  private def operands[Connective <: Expression: ClassTag](chain: Expression): Seq[Expression] = {
    val found = Seq.newBuilder[Expression]
    val pending = mutable.Stack(chain)
    while (pending.nonEmpty) {
      pending.pop() match {
        case link: Connective => pending.pushAll(link.children.reverse)
        case operand => found += operand
      }
    }
    found.result()
  }

  /** The tables are the members, and two flags: one of them is null; a null value gives false. */
  private def inSet(value: Expression, members: => Iterable[Any]): Translation = {
    def tables(): Seq[Array[Byte]] = {
      val (nulls, others) = members.partition(_ == null)
      val isAlwaysFalse = nulls.isEmpty && others.isEmpty && !SQLConf.get.legacyNullInEmptyBehavior
      val flags = Array(nulls.nonEmpty, isAlwaysFalse).map(flag => (if (flag) 1 else 0).toByte)
      Seq(Literals.list(others, value.dataType), flags)
    }
    NativeCall("in_set", Seq(value), tables = () => tables())
  }
}
