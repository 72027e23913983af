package org.apache.spark.sql.sne.translate
package time

import java.io.ByteArrayOutputStream
import java.nio.{ByteBuffer, ByteOrder}
import java.nio.charset.StandardCharsets.UTF_8
import java.time.{Duration, Instant, ZoneId}

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.util.DateTimeUtils

/** The zones that arguments name, in the form that function/time/zone_names.h describes. */
private[time] object ZoneNames {

  private val NameSize = 36
  private val EntrySize = 64

  /** A column may name any zone. These years of them all take some 400 KB of the plan. */
  private val CommonStart = Instant.parse("1969-12-01T00:00:00Z")
  private val CommonEnd = Instant.parse("2050-01-01T00:00:00Z")

  /** More than a local time is from its instant. */
  private val Margin = Duration.ofDays(2)

  private lazy val everyZone: Seq[Array[Byte]] = {
    val regions = ZoneId.getAvailableZoneIds.asScala ++ ZoneId.SHORT_IDS.keySet.asScala
    val offsets = for {
      prefix <- Seq("+", "-", "UTC+", "UTC-", "GMT+", "GMT-")
      hour <- 0 to 14
      padded = hour.toString.reverse.padTo(2, '0').reverse
      digits <- Seq(hour.toString, padded + "00", s"$padded:00", s"$padded:30", s"$padded:45")
    } yield prefix + digits
    val names = regions.toSeq ++ offsets :+ "Z"
    build(names, CommonStart.getEpochSecond, CommonEnd.getEpochSecond) { zone =>
      ZoneTables.periodsBetween(zone.getRules, CommonStart.minus(Margin), CommonEnd.plus(Margin))
    }
  }

  def of(zones: Seq[Expression]): () => Seq[Array[Byte]] = () => {
    val names = zones.flatMap(Folded.unapply).map(String.valueOf)
    if (names.length < zones.length) everyZone
    else build(names, Long.MinValue, Long.MaxValue)(ZoneTables.allPeriods)
  }

  private def build(names: Seq[String], from: Long, until: Long)(
      periodsOf: ZoneId => Array[Byte]): Seq[Array[Byte]] = {
    val zones = for {
      name <- names.distinct if name.length <= NameSize
      zone <- Try(DateTimeUtils.getZoneId(name)).toOption
    } yield (name.getBytes(UTF_8), zone)
    val periods = new ByteArrayOutputStream()
    val entries = ByteBuffer.allocate(zones.length * EntrySize).order(ByteOrder.LITTLE_ENDIAN)
    for (alike <- zones.groupBy(_._2.getRules).values) {
      val own = periodsOf(alike.head._2)
      for ((name, _) <- alike) {
        entries.putLong(from).putLong(until)
        entries.putInt(periods.size / ZoneTables.PeriodSize)
        entries.putInt(own.length / ZoneTables.PeriodSize)
        entries.putInt(name.length).put(name.padTo(NameSize, 0.toByte))
      }
      periods.writeBytes(own)
    }
    Seq(periods.toByteArray, entries.array)
  }
}
