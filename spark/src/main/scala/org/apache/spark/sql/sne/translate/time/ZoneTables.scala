package org.apache.spark.sql.sne.translate
package time

import java.nio.{ByteBuffer, ByteOrder}
import java.time.{Duration, Instant, ZoneId}
import java.time.zone.ZoneRules

import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression

/** The JVM's time-zone rules, in the form that function/time/time_zone.h describes. */
private[translate] object ZoneTables {

  /** The 400 years after which the calendar repeats, and two more to be clear of older rules. */
  private val RecurringSpan = Duration.ofDays(146097L + 2 * 366)

  /** Far from the changes of clocks on either side. */
  private val EndMargin = Duration.ofDays(30)

  private val Repeats = Long.MinValue

  private val cache = TrieMap.empty[ZoneId, Seq[Array[Byte]]]

  /** The tables of a call in the expression's zone: none for UTC. */
  def of(e: TimeZoneAwareExpression): () => Seq[Array[Byte]] =
    () => cache.getOrElseUpdate(e.zoneId, build(e.zoneId.getRules))

  private def build(rules: ZoneRules): Seq[Array[Byte]] = {
    val listed = rules.getTransitions.asScala.toSeq
    val recurring =
      listed.lastOption.filter(_ => !rules.getTransitionRules.isEmpty).toSeq.flatMap { last =>
        Iterator
          .iterate(rules.nextTransition(last.getInstant))(one =>
            rules.nextTransition(one.getInstant))
          .takeWhile(_.getInstant.isBefore(last.getInstant.plus(RecurringSpan)))
      }
    val first = listed.headOption.fold(rules.getOffset(Instant.EPOCH))(_.getOffsetBefore)
    val changes = (listed ++ recurring).map { change =>
      (change.toEpochSecond, change.getOffsetAfter.getTotalSeconds.toLong)
    }
    val end = recurring.lastOption.map(_.getInstant.plus(EndMargin).getEpochSecond -> Repeats)
    if (changes.isEmpty && first.getTotalSeconds == 0) Nil
    else Seq(encode((Long.MinValue, first.getTotalSeconds.toLong) +: (changes ++ end)))
  }

  private def encode(periods: Seq[(Long, Long)]): Array[Byte] = {
    val table = ByteBuffer.allocate(periods.length * 16).order(ByteOrder.LITTLE_ENDIAN)
    for ((start, offset) <- periods) table.putLong(start).putLong(offset)
    table.array
  }
}
