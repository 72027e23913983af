package org.apache.spark.sql.sne.translate

import scala.collection.mutable
import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull
import org.apache.spark.sql.catalyst.util.GenericArrayData
import org.apache.spark.sql.execution.InSubqueryExec
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.sne.shims.{ExpressionShims, PlanShims}
import org.apache.spark.sql.sne.translate.ExpressionSupport.isConstant
import org.apache.spark.sql.sne.translate.nested.OrderKey
import org.apache.spark.sql.types.{ArrayType, DoubleType, FloatType, IntegerType, NullType}

/** Logic, conditionals, comparisons and the other functions that take values of any type. */
object LogicFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: And => NativeCall("and", operands[And](e))
    case e: Or => NativeCall("or", operands[Or](e))
    case Not(e: EqualTo) => comparison("not_equal", e)
    case e: Not => NativeCall("not", e.children)
    case e: IsNull => ofAnyType("is_null", e)
    case e: IsNotNull => ofAnyType("is_not_null", e)
    case e: If => ofAnyType("case", e)
    case e: CaseWhen => ofAnyType("case", e)
    case e: Coalesce => ofAnyType("coalesce", e)
    // `na.drop`, which stops at the column that decides.
    case AtLeastNNonNulls(n, values)
        if values.nonEmpty && !values.exists(ExpressionSupport.canFail) =>
      SameAs(GreaterThanOrEqual(countPresent(values), Literal(n)))
    case e: AssertNotNull =>
      NativeCall("assert_not_null", e.children, risk = Risk.Fails, accepts = Types.isCarried)
    // Spark raises every error, so this needs no kernel.
    case e: RaiseError => Bridge.call(e).copy(accepts = Types.isCarried)

    case e: EqualTo => comparison("equal", e)
    case e: LessThan => comparison("less", e)
    case e: LessThanOrEqual => comparison("less_equal", e)
    case e: GreaterThan => comparison("greater", e)
    case e: GreaterThanOrEqual => comparison("greater_equal", e)
    case e: EqualNullSafe => comparison("null_safe_equal", e, Laziness.EAGER)
    case e: Least if Types.isNested(e.dataType) => SameAs(ArrayMin(CreateArray(e.children)))
    case e: Greatest if Types.isNested(e.dataType) => SameAs(ArrayMax(CreateArray(e.children)))
    case e: Least => NativeCall("least", e.children, accepts = Types.isScalarKey)
    case e: Greatest => NativeCall("greatest", e.children, accepts = Types.isScalarKey)
    case e: OrderKey => NativeCall("order_key", e.children, accepts = Types.isKey)

    case In(value, list) if !Types.isNested(value.dataType) && list.forall(isConstant) =>
      inSet(value, list.map(_.eval()))
    case In(value, list) if list.nonEmpty && value.deterministic && Types.isKey(value.dataType) =>
      NativeCall("or", list.map(EqualTo(value, _)))
    case InSet(value, set) if Types.isNested(value.dataType) && set.nonEmpty =>
      val members = Literal(new GenericArrayData(set.toSeq), ArrayType(value.dataType))
      SameAs(ArrayContains(members, value))
    case InSet(value, set) => inSet(value, set)
    // Until its stage runs, a pruning subquery shows all the columns of its table.
    case e: InSubqueryExec if PlanShims.isDynamicPruning(e) || e.plan.output.length == 1 =>
      inSet(e.child, e.values().get)

    case e: Cast if e.child.dataType == e.dataType => SameAs(e.child)
    // `raise_error` has the null type too, and must still run.
    case e: Cast if e.child.dataType == NullType && !ExpressionSupport.canFail(e.child) =>
      SameAs(Literal(null, e.dataType))
  }

  private def ofAnyType(name: String, e: Expression): Translation =
    NativeCall(name, e.children, accepts = Types.isCarried)

  /** By halves, which keeps the sum shallow for thousands of columns. */
  private def countPresent(values: Seq[Expression]): Expression = values match {
    case Seq(value) =>
      val isPresent = value.dataType match {
        case FloatType | DoubleType => And(IsNotNull(value), Not(IsNaN(value)))
        case _ => IsNotNull(value)
      }
      Cast(isPresent, IntegerType, None, EvalMode.LEGACY)
    case _ =>
      val (first, second) = values.splitAt(values.length / 2)
      Add(countPresent(first), countPresent(second), EvalMode.LEGACY)
  }

  private def comparison(
      name: String,
      e: BinaryComparison,
      laziness: Laziness = Laziness.UNTIL_NULL): Translation = {
    val operands = if (Types.isKey(e.left.dataType)) e.children.map(OrderKey.of) else e.children
    NativeCall(name, operands, laziness = Some(laziness), accepts = Types.isScalarKey)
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
      val isAlwaysFalse = nulls.isEmpty && others.isEmpty && !ExpressionShims.nullInEmptyListIsNull
      val flags = Array(nulls.nonEmpty, isAlwaysFalse).map(flag => (if (flag) 1 else 0).toByte)
      Seq(Literals.list(others, value.dataType), flags)
    }
    NativeCall("in_set", Seq(value), tables = () => tables(), accepts = Types.isScalarKey)
  }
}
