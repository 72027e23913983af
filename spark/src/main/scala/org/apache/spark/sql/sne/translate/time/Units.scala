package org.apache.spark.sql.sne.translate
package time

import org.apache.spark.sql.catalyst.expressions.Expression

/** Calls that change the unit of a count, as function/time/units.c does. */
private[time] object Units {

  /** The same number in another type of the same width. */
  def retype(count: Expression): NativeCall =
    NativeCall("retype", Seq(count), accepts = Types.isScalarKey)

  /** `count % modulus / divisor * factor`, without the steps that are 1. */
  def convert(
      count: Expression,
      modulus: Long = 1,
      divisor: Long = 1,
      floors: Boolean = false,
      factor: Long = 1,
      mayOverflow: Boolean = false): NativeCall = NativeCall(
    "convert_units",
    Seq(count),
    Seq(modulus, divisor, if (floors) 1L else 0L, factor),
    risk = Risk(mayOverflow),
    accepts = Types.isScalarKey)
}
