package org.apache.spark.sql.sne.ui

/** A SQL metric in rows, bytes or milliseconds: its sum over tasks, and the largest task's part. */
private[ui] final case class Measure(total: Long, largest: Long)

private[ui] object Measure {
  private val Sizes = Seq("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
  private val Units = Map("ms" -> 1L, "s" -> 1000L, "m" -> 60000L, "h" -> 3600000L) ++
    Sizes.zip(Seq.iterate(1L, Sizes.length)(_ * 1024))
  private val Count = "([0-9,]+)".r
  private val Amount = "([0-9.]+) ([A-Za-z]+)".r

  /**
   * Spark keeps only the text that its SQL tab shows, so sizes and times are as rounded there. It
   * is `1,234`, `5.0 MiB`, or a heading and `9 ms (1 ms, 3 ms, 5 ms (stage 1.0: task 2))`.
   */
  def parse(text: String): Option[Measure] = {
    val amounts = text match {
      case Count(digits) => List(digits.replace(",", "").toLong)
      case _ =>
        Amount.findAllMatchIn(text).toList.collect {
          case Amount(number, unit) if Units.contains(unit) => (number.toDouble * Units(unit)).round
        }
    }
    amounts.headOption.map(Measure(_, amounts.last))
  }
}
