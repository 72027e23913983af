package org.apache.spark.sql.sne.python

import org.apache.spark.api.python.PythonEvalType.{SQL_MAP_ARROW_ITER_UDF, SQL_MAP_PANDAS_ITER_UDF}
import org.apache.spark.sql.catalyst.expressions.{Expression, PythonUDF}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python._

/** Matches those of Spark's Python operators that have a native form, and gives it. */
object PythonOperators {

  def unapply(plan: SparkPlan): Option[SnePythonExec] = PartialFunction.condOpt(plan) {
    case p: ArrowEvalPythonExec =>
      SneArrowEvalPythonExec(p.udfs, p.resultAttrs, p.child.output, p.evalType, p.child)
    case p: MapInPandasExec =>
      val evalType = SQL_MAP_PANDAS_ITER_UDF
      SneMapInBatchExec(udf(p.func), p.output, evalType, p.isBarrier, p.profile, p.child)
    case p: MapInArrowExec =>
      val evalType = SQL_MAP_ARROW_ITER_UDF
      SneMapInBatchExec(udf(p.func), p.output, evalType, p.isBarrier, p.profile, p.child)
    case p: FlatMapGroupsInPandasExec =>
      val keys = p.groupingAttributes
      SneFlatMapGroupsInBatchExec(keys, udf(p.func), p.output, takesArrow = false, p.child)
    case p: FlatMapGroupsInArrowExec =>
      val keys = p.groupingAttributes
      SneFlatMapGroupsInBatchExec(keys, udf(p.func), p.output, takesArrow = true, p.child)
    case p: ArrowAggregatePythonExec =>
      val keys = p.groupingExpressions
      SneArrowAggregatePythonExec(keys, p.aggExpressions, p.resultExpressions, p.evalType, p.child)
    case p: ArrowWindowPythonExec =>
      val functions = p.windowExpression
      SneArrowWindowPythonExec(functions, p.partitionSpec, p.orderSpec, p.evalType, p.child)
  }

  private def udf(function: Expression): PythonUDF = function.asInstanceOf[PythonUDF]
}
