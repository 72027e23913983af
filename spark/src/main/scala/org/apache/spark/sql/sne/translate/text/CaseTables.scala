package org.apache.spark.sql.sne.translate
package text

import java.nio.{ByteBuffer, ByteOrder}
import java.util.Locale

import scala.collection.concurrent.TrieMap

import org.apache.spark.sql.catalyst.util.{CollationFactory, CollationSupport}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.unsafe.types.UTF8String

/** Spark's case mappings beyond ASCII, in the form that function/text/letter_case.c reads. */
private object CaseTables {

  /** The first plane, without the ideographs, Hangul and private use, which have no case. */
  private val Characters = Seq(0x80 until 0x3000, 0xa640 until 0xac00, 0xfb00 until 0x10000)

  /** In these default locales a character's case depends on its neighbours. */
  private val ContextualLanguages = Set("az", "el", "hy", "lt", "tr")

  /** Its lower case differs at the end of a word. */
  private val CapitalSigma = '\u03a3'

  private val MaxMappedLength = 3

  private val cache = TrieMap.empty[(Boolean, Boolean), Array[Byte]]

  val upper: () => Seq[Array[Byte]] = () => tables(toUpper = true)
  val lower: () => Seq[Array[Byte]] = () => tables(toUpper = false)

  private def tables(toUpper: Boolean): Seq[Array[Byte]] = {
    val usesIcu = SQLConf.get.getConf(SQLConf.ICU_CASE_MAPPINGS_ENABLED)
    if (ContextualLanguages(Locale.getDefault.getLanguage)) Nil
    else Seq(cache.getOrElseUpdate((toUpper, usesIcu), build(toUpper, usesIcu)))
  }

  /** Maps all characters in one call, which costs a JVM that is still cold the least. */
  private def build(toUpper: Boolean, usesIcu: Boolean): Array[Byte] = {
    val source = new java.lang.StringBuilder
    Characters.foreach(_.foreach(character => source.append(character.toChar).append(' '): Unit))
    val text = UTF8String.fromString(source.toString)
    val collation = CollationFactory.UTF8_BINARY_COLLATION_ID
    val converted =
      if (toUpper) CollationSupport.Upper.exec(text, collation, usesIcu)
      else CollationSupport.Lower.exec(text, collation, usesIcu)
    val mapped = converted.toString.split(' ')

    val table = ByteBuffer.allocate(mapped.length * 2 * (1 + MaxMappedLength))
    table.order(ByteOrder.LITTLE_ENDIAN)
    for (index <- mapped.indices) {
      val from = source.charAt(2 * index)
      val to = mapped(index)
      if (to.length != 1 || to.charAt(0) != from) {
        val isKnown = from != CapitalSigma && to.length <= MaxMappedLength && !to.last.isSurrogate
        table.putChar(from)
        (if (isKnown) to else "").padTo(MaxMappedLength, '\u0000').foreach(table.putChar)
      }
    }
    java.util.Arrays.copyOf(table.array, table.position())
  }
}
