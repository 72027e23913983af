package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.adaptive.{
  BroadcastQueryStageExec,
  LogicalQueryStage,
  QueryStageExec
}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.shims.PlanShims.{isSingleJoin, maxBroadcastBytes}
import org.apache.spark.sql.sne.translate.{Columns, ExpressionSupport}

/**
 * A shuffled join with one side much smaller than the other, which has not been shuffled yet.
 *
 * Spark shuffles both at once. It pays to wait for the small side ([[PostponeLargeShuffles]]) and
 * then, if it really is small, to send it or its keys to the large one ([[UseSmallSides]]).
 */
private[rewrite] final class SmallSideFirst private (
    session: SparkSession,
    join: Join,
    val isLeftSmall: Boolean,
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression])
    extends JoinSelectionHelper {
  import SmallSideFirst._

  private val (small, large) = if (isLeftSmall) (join.left, join.right) else (join.right, join.left)
  private val (smallKeys, largeKeys) =
    if (isLeftSmall) (leftKeys, rightKeys) else (rightKeys, leftKeys)
  private val smallRows = Estimate.of(small).rows
  private val largeRows = Estimate.of(large).rows

  /** Whether waiting may pay, allowing for the estimate to be too high. */
  def isPromising: Boolean =
    Estimate.measuredRows(small).isEmpty &&
      (canSendRows(smallRows / Doubt, rowBytes(small.output)) || canSendKeys(smallRows / Doubt))

  /** The better join, once the small side has been measured. */
  def improved: Option[Join] = Estimate.measuredRows(small).collect {
    case _ if canSend(small.stats) =>
      val hint = if (isLeftSmall) JoinHint(Broadcast, None) else JoinHint(None, Broadcast)
      Rewritten.mark(join.copy(hint = hint))
    case rows if canSendKeys(rows) =>
      val keys = smallKeys.map(Alias(_, "key")())
      val matches = largeKeys.zip(keys).map { case (own, key) => EqualTo(own, key.toAttribute) }
      val hint = JoinHint(None, Broadcast)
      val reduced = Join(large, Project(keys, small), LeftSemi, matches.reduceOption(And), hint)
      // The hint also marks the join as done.
      if (isLeftSmall) join.copy(right = reduced, hint = JoinHint(NoBroadcast, NoBroadcast))
      else join.copy(left = reduced, hint = JoinHint(NoBroadcast, NoBroadcast))
  }

  /** Whether a small side of this measured size should be broadcast. */
  def canSend(size: Statistics): Boolean = size.rowCount.exists { rows =>
    canSendRows(rows.toDouble, size.sizeInBytes.toDouble / rows.toDouble.max(1))
  }

  private def canSendRows(rows: Double, bytesPerRow: Double): Boolean = {
    val canBuild = if (isLeftSmall) canBuildBroadcastLeft _ else canBuildBroadcastRight _
    canBuild(join.joinType) && isWorthSending(rows, bytesPerRow, gain = 1)
  }

  private def canSendKeys(rows: Double): Boolean = {
    val dropsUnmatched = join.joinType match {
      case _: InnerLike | LeftSemi => true
      case RightOuter => !isLeftSmall
      case FullOuter => false
      case _ => isLeftSmall
    }
    dropsUnmatched && isWorthSending(rows, keyBytes(rows), KeysGain)
  }

  /** A string or nested key may be as long as its whole row. */
  private def keyBytes(rows: Double): Double =
    if (smallKeys.forall(key => UnsafeRow.isFixedLength(key.dataType))) rowBytes(smallKeys)
    else if (Estimate.measuredRows(small).isEmpty) rowBytes(smallKeys)
    else small.stats.sizeInBytes.toDouble / rows.max(1)

  /** Every core waits while its executor builds the table, and each executor has to hold it. */
  private def isWorthSending(rows: Double, bytesPerRow: Double, gain: Double): Boolean = {
    val context = session.sparkContext
    val heap =
      if (context.isLocal) Runtime.getRuntime.maxMemory else context.executorMemory.toLong << 20
    val conf = session.sessionState.conf
    val limit = List(
      conf.autoBroadcastJoinThreshold.toDouble * ThresholdFactor,
      math.min(heap, Runtime.getRuntime.maxMemory) * HeapShare,
      maxBroadcastBytes(conf) * MaxSizeShare).min
    largeRows >= MinLargeRows && rows * bytesPerRow <= limit &&
    rows * gain * math.max(2, context.defaultParallelism) <= largeRows
  }
}

private[rewrite] object SmallSideFirst {

  /** Below this, a shuffle costs less than the extra stage that would avoid it. */
  private val MinLargeRows = 1e6
  private val Doubt = 1.5
  private val KeysGain = 4.0

  /**
   * Spark's threshold is in bytes of compressed files, or of rows on the heap. The engine's tables
   * are neither, so it goes further, within a share of the memory.
   */
  private val ThresholdFactor = 12.0
  private val HeapShare = 1.0 / 32

  /** A broadcast that reaches Spark's maximum fails the query. */
  private val MaxSizeShare = 0.5

  private val Broadcast = Some(HintInfo(Some(BROADCAST)))
  private val NoBroadcast = Some(HintInfo(Some(NO_BROADCAST_HASH)))

  def of(session: SparkSession, plan: LogicalPlan): Option[SmallSideFirst] = plan match {
    case _ if SampledJoins.isMarked(plan) => None
    // Spark runs a single join only by hash or by nested loops, so the hints would force the loops.
    case join: Join if isSingleJoin(join.joinType) || join.children.exists(isBroadcast) => None
    case join @ ExtractEquiJoinKeys(_, leftKeys, rightKeys, condition, _, left, right, hint)
        if !isUsersOrDone(hint) && allowsBroadcast(session) &&
          !(leftKeys ++ rightKeys).exists(ExpressionSupport.canFail) &&
          Columns.keyRefusal(leftKeys ++ rightKeys).isEmpty && condition.forall(_.deterministic) &&
          Columns.refusal(left.output ++ right.output ++ condition).isEmpty =>
      val isLeftSmall = (isShuffled(left), isShuffled(right)) match {
        case (true, true) => None
        case (false, false) => Some(Estimate.of(left).rows < Estimate.of(right).rows)
        case (isLeft, _) => Some(isLeft)
      }
      isLeftSmall.map(new SmallSideFirst(session, join, _, leftKeys, rightKeys))
    case _ => None
  }

  /** Adaptive execution adds hints of its own to one side, which say nothing of the user's wishes. */
  private def isUsersOrDone(hint: JoinHint): Boolean =
    hint == JoinHint(NoBroadcast, NoBroadcast) ||
      (hint.leftHint ++ hint.rightHint).flatMap(_.strategy).exists { strategy =>
        strategy != NO_BROADCAST_HASH && strategy.displayName != "prefer_shuffle_hash"
      }

  private def allowsBroadcast(session: SparkSession): Boolean = {
    val conf = session.sessionState.conf
    conf
      .getConf(SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD)
      .forall(_ >= conf.autoBroadcastJoinThreshold)
  }

  /** Such a side can no longer be read as rows. */
  private def isBroadcast(side: LogicalPlan): Boolean = side match {
    case LogicalQueryStage(_, _: BroadcastQueryStageExec) => true
    case _ => false
  }

  private def isShuffled(side: LogicalPlan): Boolean = side match {
    case LogicalQueryStage(_, _: QueryStageExec) => true
    case _ => false
  }

  private def rowBytes(columns: Seq[Expression]): Double =
    8.0 + columns.map(_.dataType.defaultSize max 8).sum
}
