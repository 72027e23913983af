package org.apache.spark.sql.sne.translate

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.Ranking
import org.apache.spark.sql.types.{DecimalType, DoubleType, FloatType, LongType}

/**
 * The native calls of one window node, for `windowExpressions`.
 *
 * Unless there is a `refusal`, make columns of `arguments`, `translate`, and project `results`.
 */
final class WindowCalls(windowExpressions: Seq[NamedExpression], order: Seq[SortOrder]) {
  import WindowCalls._

  private val rankings = mutable.LinkedHashMap.empty[Ranking, Attribute]
  private val picks = mutable.LinkedHashMap.empty[Pick, Attribute]
  private val aggregates = mutable.LinkedHashMap.empty[Frame, AggregateCalls]
  private val refusals = mutable.ArrayBuffer.empty[String]

  /** The window expressions, over the node's input and `outputs`. */
  val results: Seq[Expression] =
    windowExpressions.toVector.map(_.transformDown { case call: WindowExpression => add(call) })

  /** What the calls read: expressions over the node's input. */
  def arguments: Seq[Expression] =
    picks.keys.toSeq.flatMap(pick => pick.value +: pick.default ++: pick.frame.arguments) ++
      aggregates.toSeq.flatMap { case (frame, calls) => calls.arguments ++ frame.arguments }

  /** The columns that the calls add to the node's output. */
  def outputs: Seq[Attribute] =
    rankings.values.toSeq ++ picks.values ++ aggregates.values.flatMap(_.outputs)

  def refusal: Option[String] =
    refusals.headOption.orElse(Columns.refusal(arguments ++ results))

  /** `columns` has the position of each of `arguments` in `input`, the node's. */
  def translate(
      columns: Seq[Int],
      input: Seq[Attribute],
      expressions: ExpressionBuilder): Seq[proto.WindowCall] = {
    val column = arguments.zip(columns).toMap
    def over(frame: Frame) = proto.WindowCall
      .newBuilder()
      .setStart(WindowFrames.translate(frame.start, column, expressions))
      .setEnd(WindowFrames.translate(frame.end, column, expressions))

    val rankingCalls = rankings.keys.toSeq.map(proto.WindowCall.newBuilder().setRanking(_))
    val pickCalls = picks.keys.toSeq.map(pick => over(pick.frame).setPick(pick.translate(column)))
    val aggregateCalls = for {
      (frame, calls) <- aggregates.toSeq
      call <- calls.translate(calls.arguments.map(column), expressions)
    } yield over(frame).setAggregate(
      proto.FrameAggregate.newBuilder().setCall(call).setIsCommutative(isCommutative(call, input)))
    (rankingCalls ++ pickCalls ++ aggregateCalls).map(_.build())
  }

  private def add(call: WindowExpression): Expression = {
    def column = AttributeReference("window", call.dataType, call.nullable)()
    def refuse(reason: String): Expression = {
      refusals += reason
      column
    }
    def pick(wanted: Pick) = picks.getOrElseUpdate(wanted, column)
    def framed(use: Frame => Expression) = {
      val spec = call.windowSpec.frameSpecification
      WindowFrames.frame(spec, order).fold(refuse(s"no native window frame ${spec.sql}"))(use)
    }

    call.windowFunction match {
      case AsRanking(ranking) => rankings.getOrElseUpdate(ranking, column)
      case shift: FrameLessOffsetWindowFunction =>
        shifted(shift).fold(refuse(s"the offset of ${shift.prettyName} is not an integer"))(pick)
      case NthValue(value, IntegerLiteral(position), ignoresNulls) =>
        framed(frame => pick(Pick(frame, value, position, fromEnd = false, ignoresNulls)))
      case AggregateExpression(function, _, false, None, _) =>
        framed { frame =>
          function match {
            case First(value, ignoresNulls) =>
              pick(Pick(frame, value, 1, fromEnd = false, ignoresNulls))
            case Last(value, ignoresNulls) =>
              pick(Pick(frame, value, 1, fromEnd = true, ignoresNulls))
            case _ =>
              Aggregates
                .refusal(function)
                .orElse(frameRefusal(function, frame))
                .map(refuse)
                .getOrElse {
                  val calls = aggregates.getOrElseUpdate(frame, new AggregateCalls)
                  calls.update(function, None).result
                }
          }
        }
      case other => refuse(s"no native window function ${other.prettyName}")
    }
  }
}

object WindowCalls {
  private val MaxCollectedRows = 1000

  /** Matches the functions of a row's position alone. */
  object AsRanking {
    def unapply(function: Expression): Option[Ranking] = {
      def of(kind: Ranking.Kind, buckets: Int = 0) =
        Ranking.newBuilder().setKind(kind).setBuckets(buckets).build()
      PartialFunction.condOpt(function) {
        case _: RowNumber => of(Ranking.Kind.ROW_NUMBER)
        case _: Rank => of(Ranking.Kind.RANK)
        case _: DenseRank => of(Ranking.Kind.DENSE_RANK)
        case _: PercentRank => of(Ranking.Kind.PERCENT_RANK)
        case _: CumeDist => of(Ranking.Kind.CUME_DIST)
        case NTile(IntegerLiteral(buckets)) => of(Ranking.Kind.NTILE, buckets)
      }
    }
  }

  /** See `FramePick` in the plan schema. */
  private final case class Pick(
      frame: Frame,
      value: Expression,
      position: Int,
      fromEnd: Boolean,
      ignoresNulls: Boolean,
      default: Option[Expression] = None) {

    def translate(column: Expression => Int): proto.FramePick.Builder = {
      val message = proto.FramePick.newBuilder().setColumn(column(value)).setPosition(position)
      default.map(column).foreach(message.addDefaultColumn)
      message.setCountsFromEnd(fromEnd).setIgnoresNulls(ignoresNulls)
    }
  }

  /** A batch of rows has the results of all its frames at once, so large ones must be few. */
  private def frameRefusal(function: AggregateFunction, frame: Frame): Option[String] = {
    val suits = (function, frame) match {
      case (_, Frame(Edge.Unbounded, Edge.Unbounded)) => true
      case (_: Collect[_], Frame(Edge.Rows(start), Edge.Rows(end))) =>
        end - start < MaxCollectedRows
      case _ => !function.isInstanceOf[TypedImperativeAggregate[_]]
    }
    Option.unless(suits)(s"no native ${function.prettyName} over a frame that moves or grows")
  }

  /** Lag and lead. */
  private def shifted(shift: FrameLessOffsetWindowFunction): Option[Pick] = {
    val default = Option(shift.default).filter {
      case Literal(null, _) => false
      case _ => true
    }
    IntegerLiteral.unapply(shift.offset).map { offset =>
      if (shift.ignoreNulls && offset != 0) {
        val side =
          if (offset < 0) Frame(Edge.Unbounded, Edge.Rows(-1))
          else Frame(Edge.Rows(1), Edge.Unbounded)
        Pick(side, shift.input, offset.abs, fromEnd = offset < 0, ignoresNulls = true, default)
      } else {
        val row = Frame(Edge.Rows(offset.toLong), Edge.Rows(offset.toLong))
        Pick(row, shift.input, 1, fromEnd = false, ignoresNulls = false, default)
      }
    }
  }

  /**
   * Order decides how floating sums round, which of 0.0 and -0.0 is the least, and whether a sum
   * that only just fits overflows on the way.
   */
  private def isCommutative(call: proto.AggregateCall, input: Seq[Attribute]): Boolean =
    call.getName == "count" || PartialFunction.cond(
      (call.getName, input(call.getArguments(0)).dataType)) {
      case (_, FloatType | DoubleType) => false
      case ("sum", LongType) => call.getHostFunctionCount == 0
      case ("decimal_sum", _) => call.getOutputs(0).getPrecision < DecimalType.MAX_PRECISION
      case ("min" | "max" | "sum", _) => true
    }
}
