package org.apache.spark.sql.sne.scan

import java.nio.{ByteBuffer, ByteOrder}
import java.util.TimeZone

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.RebaseDateTime
import org.apache.spark.sql.types.{BinaryType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/**
 * Spark's tables for timestamps in the legacy calendar, as parquet/calendar.h describes them. Only
 * a file tells which time zone's is needed, so the engine asks for it.
 */
private[scan] object CalendarShifts {
  private lazy val byZone = RebaseDateTime.loadRebaseRecords("julian-gregorian-rebase-micros.json")

  /** Calls [[of]] on the first column of a row. */
  def function: Expression = StaticInvoke(
    getClass,
    BinaryType,
    "of",
    List(BoundReference(0, StringType, nullable = true)),
    propagateNull = false)

  /** Empty for a zone that Spark has no table for. Null stands for the JVM's zone. */
  def of(zone: UTF8String): Array[Byte] =
    byZone.get(Option(zone).fold(TimeZone.getDefault.getID)(_.toString)) match {
      case Some(record) =>
        val table = ByteBuffer.allocate(16 * record.switches.length).order(ByteOrder.LITTLE_ENDIAN)
        for ((from, diff) <- record.switches.zip(record.diffs)) table.putLong(from).putLong(diff)
        table.array
      case None => Array.emptyByteArray
    }
}
