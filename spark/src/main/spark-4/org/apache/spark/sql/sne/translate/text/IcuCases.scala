package org.apache.spark.sql.sne.translate
package text

import com.ibm.icu.lang.UCharacter
import org.apache.spark.sql.internal.SQLConf

/** ICU's case mappings, which Spark 3 lacks. */
private object IcuCases extends CaseTables.Mapping {
  def ifEnabled: Option[CaseTables.Mapping] =
    Option.when(SQLConf.get.getConf(SQLConf.ICU_CASE_MAPPINGS_ENABLED))(this)

  override def toUpper(text: String): String = UCharacter.toUpperCase(text)
  override def toLower(text: String): String = UCharacter.toLowerCase(text)

  // Only ICU's rules for words, which are slow to load, give titles of several characters.
  override def toTitle(text: String): String =
    if (toUpper(text).length > 1) ""
    else Character.toString(UCharacter.toTitleCase(text(0).toInt))
}
