package org.apache.spark.sql.sne.translate
package text

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.translate.time.{TimeFunctions, ZoneTables}
import org.apache.spark.sql.types._

/** Casts from and to strings. */
private object TextCasts extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Cast if e.dataType == StringType && Types.isBasic(e.child.dataType) =>
      print("print", e, plainDecimals = e.ansiEnabled)
    case e: Cast if e.child.dataType == StringType => parse(e)
    case e: ToPrettyString => print("show", e, plainDecimals = true)
  }

  private def print(
      name: String,
      e: UnaryExpression with TimeZoneAwareExpression,
      plainDecimals: Boolean): Translation = e.child.dataType match {
    case DateType => TimeFunctions.unlessLegacyFormats(NativeCall(name, e.children))
    case TimestampType => NativeCall(name, e.children, tables = ZoneTables.of(e))
    case _: DecimalType => NativeCall(name, e.children, flags(plainDecimals))
    case FloatType | DoubleType | BinaryType => NativeCall(name, e.children, risk = Risk.Defers)
    case _ => NativeCall(name, e.children)
  }

  private def parse(e: Cast): Translation = {
    val ansi = e.evalMode == EvalMode.ANSI
    val call = NativeCall("parse", e.children, ansi = ansi, risk = Risk(ansi, defers = true))
    e.dataType match {
      case BinaryType => NativeCall("parse", e.children)
      case _: IntegralType => call.copy(options = flags(!e.ansiEnabled), risk = Risk(ansi))
      case BooleanType | DateType => call.copy(risk = Risk(ansi))
      // Java cannot round a number with an exponent in the billions.
      case _: DecimalType => call.copy(risk = Risk.Fails)
      case TimestampType => call.copy(tables = ZoneTables.of(e))
      case _ => call
    }
  }
}
