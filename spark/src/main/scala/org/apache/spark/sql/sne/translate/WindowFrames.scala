package org.apache.spark.sql.sne.translate

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.proto.FrameEdge
import org.apache.spark.sql.sne.shims.ExpressionShims.TimestampAddInterval
import org.apache.spark.sql.types._

/** One end of a window's frame: see `FrameEdge` in the plan schema. */
private[translate] sealed trait Edge

private[translate] object Edge {
  case object Unbounded extends Edge
  case object Peers extends Edge
  final case class Rows(offset: Long) extends Edge
  final case class KeyOffset(offset: Literal) extends Edge
  final case class KeyColumn(reach: Expression) extends Edge
}

private[translate] final case class Frame(start: Edge, end: Edge) {
  def arguments: Seq[Expression] = Seq(start, end).collect { case Edge.KeyColumn(reach) => reach }
}

/** Spark's window frames in terms of the engine's. */
private[translate] object WindowFrames {

  /** None if the engine has no such frame. */
  def frame(spec: WindowFrame, order: Seq[SortOrder]): Option[Frame] = spec match {
    case SpecifiedWindowFrame(frameType, lower, upper) =>
      for (start <- edge(frameType, lower, order); end <- edge(frameType, upper, order))
        yield Frame(start, end)
    case _ => None
  }

  def translate(
      edge: Edge,
      column: Expression => Int,
      expressions: ExpressionBuilder): FrameEdge.Builder = {
    val message = FrameEdge.newBuilder()
    edge match {
      case Edge.Unbounded => message.setKind(FrameEdge.Kind.UNBOUNDED)
      case Edge.Peers => message.setKind(FrameEdge.Kind.PEERS)
      case Edge.Rows(offset) => message.setKind(FrameEdge.Kind.ROWS).setRows(offset)
      case Edge.KeyColumn(reach) =>
        message.setKind(FrameEdge.Kind.KEY_COLUMN).setColumn(column(reach))
      case Edge.KeyOffset(offset) =>
        if (offset.dataType.isInstanceOf[IntegralType] && SQLConf.get.ansiEnabled) {
          val key = BoundReference(0, offset.dataType, nullable = false)
          message.addHostFunction(expressions.addHostFunction(Add(key, offset), 1))
        }
        message
          .setKind(FrameEdge.Kind.KEY_OFFSET)
          .setOffset(Literals.translate(offset.value, offset.dataType))
    }
  }

  private def edge(frameType: FrameType, bound: Expression, order: Seq[SortOrder]): Option[Edge] =
    (frameType, bound, order) match {
      case (_, UnboundedPreceding | UnboundedFollowing, _) => Some(Edge.Unbounded)
      case (RowFrame, CurrentRow, _) => Some(Edge.Rows(0))
      case (RowFrame, IntegerLiteral(offset), _) => Some(Edge.Rows(offset.toLong))
      case (RangeFrame, CurrentRow, _) => Some(Edge.Peers)
      case (RangeFrame, _, Seq(key)) if bound.foldable =>
        val signed = if (key.direction == Descending) UnaryMinus(bound) else bound
        Try(Literal(signed.eval(), signed.dataType)).toOption
          .filter(_.value != null)
          .flatMap(byKey(key.child, _))
      case _ => None
    }

  /**
   * The window itself adds integers, since Spark raises their overflow only for the rows whose edge
   * has to move, and decimals, whose sum need not fit their type.
   */
  private def byKey(key: Expression, offset: Literal): Option[Edge] = {
    val zone = Some(SQLConf.get.sessionLocalTimeZone)
    PartialFunction.condOpt((key.dataType, offset.dataType)) {
      case (DateType, IntegerType) => Edge.KeyColumn(DateAdd(key, offset))
      case (DateType, _: YearMonthIntervalType) => Edge.KeyColumn(DateAddYMInterval(key, offset))
      case (DateType, DayTimeIntervalType(DayTimeIntervalType.DAY, DayTimeIntervalType.DAY)) =>
        Edge.KeyColumn(DateAdd(key, Literal(ExtractANSIIntervalDays(offset).eval())))
      case (TimestampType | TimestampNTZType, _: YearMonthIntervalType) =>
        Edge.KeyColumn(TimestampAddYMInterval(key, offset, zone))
      case (TimestampType | TimestampNTZType, CalendarIntervalType | _: DayTimeIntervalType) =>
        Edge.KeyColumn(new TimestampAddInterval(key, offset, zone))
      case (FloatType, FloatType) | (DoubleType, DoubleType) => Edge.KeyColumn(Add(key, offset))
      case (_: IntegralType | _: DecimalType, same) if same == key.dataType =>
        Edge.KeyOffset(offset)
    }
  }
}
