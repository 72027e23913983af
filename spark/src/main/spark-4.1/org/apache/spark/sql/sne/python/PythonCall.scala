package org.apache.spark.sql.sne.python

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.types.{StructField, StructType}

/**
 * What an operator asks of a Python worker. The operators differ in little else.
 *
 * @param sent the columns that the worker gets, with their names in `schema`
 * @param takesTable whether the one function takes all columns as a table, and returns a table.
 *   Otherwise each function takes some columns and returns one.
 * @param sendsStruct whether the worker expects the columns as the fields of one struct
 * @param groupKeys if given, the worker gets one group at a time; the input is sorted by them
 * @param passed columns that stay behind, and come before the `results` in the output
 * @param settings for the worker, besides the session's
 */
private[python] final case class PythonCall(
    evalType: Int,
    functions: Seq[PythonCall.Function],
    sent: Seq[Expression],
    schema: StructType,
    results: Seq[Attribute],
    takesTable: Boolean = false,
    sendsStruct: Boolean = false,
    groupKeys: Option[Seq[Expression]] = None,
    passed: Seq[NamedExpression] = Nil,
    passesOneRowPerGroup: Boolean = false,
    settings: Map[String, String] = Map.empty)

private[python] object PythonCall {

  final case class Argument(position: Int, name: Option[String] = None)

  /** Each of `chain` takes the result of the one before. */
  final case class Function(chain: Seq[PythonFuncExpression], arguments: Seq[Argument])

  /** Functions of columns. An argument that several share is sent once. */
  def ofColumns(
      evalType: Int,
      functions: Seq[PythonFuncExpression],
      results: Seq[Attribute]): PythonCall = {
    val sent = mutable.ArrayBuffer.empty[Expression]
    def argument(expression: Expression): Argument = expression match {
      case NamedArgumentExpression(name, value) => argument(value).copy(name = Some(name))
      case value =>
        val known = sent.indexWhere(_.semanticEquals(value))
        if (known < 0) sent += value
        Argument(if (known < 0) sent.length - 1 else known)
    }
    def chained(function: PythonFuncExpression): Function = function.children match {
      case Seq(inner: PythonFuncExpression) =>
        val before = chained(inner)
        before.copy(chain = before.chain :+ function)
      case arguments => Function(List(function), arguments.toList.map(argument))
    }
    val calls = functions.toList.map(chained)
    val fields = sent.zipWithIndex.map { case (value, i) => StructField(s"_$i", value.dataType) }
    PythonCall(evalType, calls, sent.toSeq, StructType(fields.toArray), results)
  }

  /** A function of a table. What `positions` mean depends on the kind of function. */
  def ofTable(
      function: PythonUDF,
      evalType: Int,
      positions: Seq[Int],
      columns: Seq[Attribute],
      results: Seq[Attribute]): PythonCall = {
    val call = Function(List(function), positions.map(Argument(_)))
    val schema = DataTypeUtils.fromAttributes(columns)
    PythonCall(evalType, List(call), columns, schema, results, takesTable = true)
  }
}
