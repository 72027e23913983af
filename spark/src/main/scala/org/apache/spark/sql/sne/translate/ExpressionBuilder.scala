package org.apache.spark.sql.sne.translate

import scala.collection.mutable
import scala.util.Try

import com.google.protobuf.ByteString

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.sne.native.HostFunction
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.Call.Laziness
import org.apache.spark.sql.types.DataType

/**
 * Collects the expressions of one stage as the plan's flat list, with one entry for equal
 * subexpressions. Use it after the stage's subqueries have run: their results become literals.
 */
final class ExpressionBuilder {
  import ExpressionBuilder._

  private val messages = mutable.ArrayBuffer.empty[proto.Expression]
  private val positions = mutable.HashMap.empty[Entry, Int]
  private val functions = mutable.ArrayBuffer.empty[HostFunction]

  // Callers add many expressions over one input, which may be thousands of columns wide.
  private var lastInput: AttributeSeq = AttributeSeq(Nil)

  private var hasVolatileCall = false

  private var isInterpreted = false

  /** Whether some expression depends on its task's partition, or on the rows that came before. */
  def isVolatile: Boolean = hasVolatileCall

  def expressions: Seq[proto.Expression] = messages.toSeq

  /** Spark's forms of the calls that can defer. */
  def hostFunctions: Seq[HostFunction] = functions.toSeq

  /** Adds an expression that has no refusal, and returns its position. */
  def add(expression: Expression, input: Seq[Attribute]): Int = {
    if (lastInput.attrs ne input) lastInput = AttributeSeq(input)
    add(expression)
  }

  /** For expressions that Spark would interpret, and so must their deferred rows be. */
  def interpreted[T](adding: => T): T = {
    val before = isInterpreted
    isInterpreted = true
    try adding
    finally isInterpreted = before
  }

  def addHostFunction(bound: Expression, argumentCount: Int): Int = {
    functions += HostFunction(bound, argumentCount)
    functions.length - 1
  }

  private def add(expression: Expression): Int = expression match {
    case attribute: Attribute =>
      val ordinal = lastInput.indexOf(attribute.exprId)
      require(ordinal >= 0, s"$attribute is not among ${lastInput.attrs.mkString(", ")}")
      addColumn(ordinal, attribute.dataType)
    case reference: BoundReference => addColumn(reference.ordinal, reference.dataType)
    case _ if ExpressionSupport.isConstant(expression) =>
      addLiteral(expression.eval(), expression.dataType)
    // Spark interprets all that is below a function that takes a lambda and generates no code.
    case _: HigherOrderFunction with CodegenFallback => interpreted(addTranslated(expression))
    case _ => addTranslated(expression)
  }

  private def addTranslated(expression: Expression): Int =
    ExpressionSupport.translation(expression) match {
      case SameAs(other) => add(other)
      case call: NativeCall if !(isInterpreted && skipsMoreIfInterpreted(expression)) =>
        val arguments = call.arguments.map(add(_))
        fold(expression, arguments).getOrElse(addCall(expression, call, arguments))
      case _ =>
        val call = Bridge.call(expression)
        addCall(expression, call, call.arguments.map(add(_)))
    }

  /** Computes here what subqueries have made constant. An error waits for a row to reach it. */
  private def fold(expression: Expression, arguments: Seq[Int]): Option[Int] =
    if (arguments.forall(messages(_).hasLiteral) &&
      expression.deterministic && expression.references.isEmpty) {
      Try(expression.eval()).toOption.map(addLiteral(_, expression.dataType))
    } else None

  private def addColumn(ordinal: Int, dataType: DataType): Int =
    intern(ColumnEntry(ordinal, dataType))(_.setColumn(ordinal))

  private def addLiteral(value: Any, dataType: DataType): Int = {
    val literal = Literals.translate(value, dataType)
    intern(LiteralEntry(literal.getIsNull, literal.getData, dataType))(_.setLiteral(literal))
  }

  private def addCall(expression: Expression, call: NativeCall, arguments: Seq[Int]): Int = {
    val host = Option
      .when(call.risk != Risk.Safe)(hostForm(expression, call.arguments))
      .map(form => if (isInterpreted) Interpreted(form) else form)
    val tables = call.tables().map(table => ByteString.copyFrom(table))
    val laziness = call.laziness.getOrElse(usualLaziness(expression))
    val isVolatile = host.exists(!_.deterministic)
    hasVolatileCall ||= isVolatile
    val entry = CallEntry(
      call.name,
      arguments,
      call.options,
      tables,
      call.ansi,
      laziness,
      host,
      Option.when(isVolatile)(messages.length),
      expression.dataType)
    intern(entry) { message =>
      val native = proto.Call.newBuilder().setName(call.name).setAnsi(call.ansi)
      native.setCanFail(call.risk == Risk.Fails).setLaziness(laziness).setIsVolatile(isVolatile)
      arguments.foreach(native.addArguments)
      call.options.foreach(native.addOptions)
      tables.foreach(native.addTables)
      host.foreach(function => native.addHostFunction(addHostFunction(function, arguments.length)))
      message.setCall(native)
    }
  }

  private def intern(entry: Entry)(
      describe: proto.Expression.Builder => proto.Expression.Builder): Int =
    positions.getOrElseUpdate(
      entry, {
        val message = proto.Expression.newBuilder().setType(Types.translate(entry.dataType))
        messages += describe(message).build()
        messages.length - 1
      })
}

private object ExpressionBuilder {

  /** What makes two expressions the same. */
  private sealed trait Entry { def dataType: DataType }
  private final case class ColumnEntry(ordinal: Int, dataType: DataType) extends Entry
  private final case class LiteralEntry(isNull: Boolean, data: ByteString, dataType: DataType)
      extends Entry
  private final case class CallEntry(
      name: String,
      arguments: Seq[Int],
      options: Seq[Long],
      tables: Seq[ByteString],
      ansi: Boolean,
      laziness: Laziness,
      host: Option[Expression],
      volatileInstance: Option[Int],
      dataType: DataType)
      extends Entry

  /** For a few inputs, Spark's interpreter and its generated code give different results. */
  private final case class Interpreted(child: Expression)
      extends UnaryExpression
      with CodegenFallback {
    override def dataType: DataType = child.dataType
    override def nullable: Boolean = true
    override def eval(input: InternalRow): Any = child.eval(input)
    override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
  }

  /** Whether the interpreter may skip a failing argument that a kernel would evaluate. */
  private def skipsMoreIfInterpreted(expression: Expression): Boolean = expression match {
    case ArrayRepeat(value, count) => count.nullable && ExpressionSupport.canFail(value)
    case ArrayJoin(_, _, replacement) => replacement.exists(ExpressionSupport.canFail)
    case _ => false
  }

  /**
   * The expression over references to its arguments. Copies keep their origin, which gives errors
   * their place in the query. Constants stay, since Spark prepares patterns and formats from them.
   */
  private def hostForm(expression: Expression, arguments: Seq[Expression]): Expression = {
    def bind(node: Expression): Expression = arguments.indexWhere(_ eq node) match {
      case -1 if !node.foldable && ExpressionSupport.isConstant(node) =>
        Literal(node.eval(), node.dataType)
      case -1 => node.mapChildren(bind)
      case _ if node.foldable => node
      case ordinal => BoundReference(ordinal, node.dataType, nullable = true)
    }
    expression.mapChildren(bind)
  }

  private def usualLaziness(expression: Expression): Laziness = expression match {
    case _: BinaryExpression | _: TernaryExpression | _: QuaternaryExpression => Laziness.UNTIL_NULL
    case _ => Laziness.EAGER
  }
}
