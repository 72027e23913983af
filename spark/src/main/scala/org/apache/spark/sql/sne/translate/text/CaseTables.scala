package org.apache.spark.sql.sne.translate
package text

import java.nio.{ByteBuffer, ByteOrder}
import java.util.Locale

/**
 * Spark's case mappings beyond ASCII, in the form that function/text/letter_case.c reads. They come
 * from the libraries that Spark calls, since its own class for them takes seconds to initialise.
 */
private object CaseTables {

  /** The first plane, without the ideographs, Hangul and private use, which have no case. */
  private val Characters = Seq(0x80 until 0x2e00, 0xa640 until 0xac00, 0xfb00 until 0x10000)

  /** In these default locales a character's case depends on its neighbours. */
  private val ContextualLanguages = Set("az", "el", "hy", "lt", "tr")

  /** Its lower case differs at the end of a word. */
  private val CapitalSigma = '\u03a3'

  private val MaxMappedLength = 3

  val upper: () => Seq[Array[Byte]] = tables(mapping => Seq(mapping.upper))
  val lower: () => Seq[Array[Byte]] = tables(mapping => Seq(mapping.lower))
  val initCap: () => Seq[Array[Byte]] = tables(mapping => Seq(mapping.lower, mapping.title))

  private def tables(choose: Mapping => Seq[Array[Byte]]): () => Seq[Array[Byte]] = () =>
    if (ContextualLanguages(Locale.getDefault.getLanguage)) Nil
    else choose(IcuCases.ifEnabled.getOrElse(Jvm))

  /** Its functions take one character, and give nothing for one that is left to Spark. */
  abstract class Mapping {
    def toUpper(text: String): String
    def toLower(text: String): String
    def toTitle(text: String): String

    lazy val upper: Array[Byte] = build(toUpper)
    lazy val lower: Array[Byte] = build(text => if (text(0) == CapitalSigma) "" else toLower(text))
    lazy val title: Array[Byte] = build(toTitle)
  }

  private object Jvm extends Mapping {
    override def toUpper(text: String): String = text.toUpperCase(Locale.ROOT)
    override def toLower(text: String): String = text.toLowerCase(Locale.ROOT)
    override def toTitle(text: String): String = {
      val lowered = toLower(text)
      lowered.updated(0, Character.toTitleCase(lowered(0)))
    }
  }

  private def build(convert: String => String): Array[Byte] = {
    val table = ByteBuffer.allocate(Characters.map(_.length).sum * 2 * (1 + MaxMappedLength))
    table.order(ByteOrder.LITTLE_ENDIAN)
    for (range <- Characters; from <- range) {
      val source = Character.toString(from)
      val to = convert(source)
      if (to != source) {
        val isKnown = to.length <= MaxMappedLength && !to.exists(_.isSurrogate)
        table.putChar(from.toChar)
        (if (isKnown) to else "").padTo(MaxMappedLength, '\u0000').foreach(table.putChar)
      }
    }
    java.util.Arrays.copyOf(table.array, table.position())
  }
}
