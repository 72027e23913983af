package org.apache.spark.sql.sne.translate
package time

import java.nio.{ByteBuffer, ByteOrder}
import java.time.{Duration, Instant, ZoneId, ZoneOffset}
import java.time.zone.{ZoneOffsetTransition, ZoneRules}

import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Expression, TimeZoneAwareExpression}
import org.apache.spark.sql.types.TimestampType

/** The JVM's time-zone rules, in the form that function/time/time_zone.h describes. */
private[translate] object ZoneTables {

  val PeriodSize: Int = 16

  /** The 400 years after which the calendar repeats, and two more to be clear of older rules. */
  private val RecurringSpan = Duration.ofDays(146097L + 2 * 366)

  /** Far from the changes of clocks on either side. */
  private val EndMargin = Duration.ofDays(30)

  private val Repeats = Long.MinValue

  private val cache = TrieMap.empty[ZoneId, Array[Byte]]

  /** The tables of a call in the expression's zone: none for UTC. */
  def of(e: TimeZoneAwareExpression): () => Seq[Array[Byte]] = () =>
    if (e.zoneId.normalized == ZoneOffset.UTC) Nil else Seq(allPeriods(e.zoneId))

  /** The same, if any of the values is a TIMESTAMP: no other type is in the session's zone. */
  def ifNeeded(e: TimeZoneAwareExpression, values: Expression*): () => Seq[Array[Byte]] =
    if (values.exists(_.dataType == TimestampType)) of(e) else () => Nil

  def allPeriods(zone: ZoneId): Array[Byte] = cache.getOrElseUpdate(zone, build(zone.getRules))

  def periodsBetween(rules: ZoneRules, start: Instant, end: Instant): Array[Byte] =
    encode(rules.getOffset(start), changes(rules, start, end).map(period))

  private def build(rules: ZoneRules): Array[Byte] = {
    val listed = rules.getTransitions.asScala.toSeq
    val recurring =
      listed.lastOption.filter(_ => !rules.getTransitionRules.isEmpty).toSeq.flatMap { last =>
        changes(rules, last.getInstant, last.getInstant.plus(RecurringSpan))
      }
    val first = listed.headOption.fold(rules.getOffset(Instant.EPOCH))(_.getOffsetBefore)
    val end = recurring.lastOption.map(_.getInstant.plus(EndMargin).getEpochSecond -> Repeats)
    encode(first, (listed ++ recurring).map(period) ++ end)
  }

  private def changes(rules: ZoneRules, after: Instant, end: Instant): Seq[ZoneOffsetTransition] =
    Iterator
      .iterate(rules.nextTransition(after))(change => rules.nextTransition(change.getInstant))
      .takeWhile(change => change != null && change.getInstant.isBefore(end))
      .toSeq

  private def period(change: ZoneOffsetTransition): (Long, Long) =
    (change.toEpochSecond, change.getOffsetAfter.getTotalSeconds.toLong)

  private def encode(first: ZoneOffset, later: Seq[(Long, Long)]): Array[Byte] = {
    val periods = (Long.MinValue, first.getTotalSeconds.toLong) +: later
    val table = ByteBuffer.allocate(periods.length * PeriodSize).order(ByteOrder.LITTLE_ENDIAN)
    for ((start, offset) <- periods) table.putLong(start).putLong(offset)
    table.array
  }
}
