package org.apache.spark.sql.sne.python

import org.apache.spark.api.python.PythonEvalType
import org.apache.spark.rdd.RDD
import org.apache.spark.resource.ResourceProfile
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, PythonUDF}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.exec.PassesColumns
import org.apache.spark.sql.sne.stage.TaskInput

/** Scalar functions. The output is the `passed` columns of the child, and then the `results`. */
case class SneArrowEvalPythonExec(
    functions: Seq[PythonUDF],
    results: Seq[Attribute],
    passed: Seq[Attribute],
    evalType: Int,
    child: SparkPlan)
    extends SnePythonExec
    with PassesColumns {

  override def output: Seq[Attribute] = passed ++ results

  @transient override private[python] lazy val call: PythonCall =
    PythonCall.ofColumns(evalType, functions, results).copy(passed = passed)

  override def keeping(wanted: AttributeSet): SparkPlan = {
    val narrowed = copy(passed = passed.filter(wanted.contains))
    narrowed.copyTagsFrom(this)
    narrowed
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

/** `mapInPandas` and `mapInArrow`. */
case class SneMapInBatchExec(
    function: PythonUDF,
    output: Seq[Attribute],
    evalType: Int,
    isBarrier: Boolean,
    profile: Option[ResourceProfile],
    child: SparkPlan)
    extends SnePythonExec {

  override def nodeName: String =
    if (evalType == PythonEvalType.SQL_MAP_ARROW_ITER_UDF) "SneMapInArrow" else "SneMapInPandas"

  override def outputPartitioning: Partitioning = child.outputPartitioning

  @transient override private[python] lazy val call: PythonCall =
    PythonCall.ofTable(function, evalType, List(0), child.output, output).copy(sendsStruct = true)

  override protected def scheduled(results: RDD[TaskInput]): RDD[TaskInput] = {
    val rdd = if (isBarrier) results.barrier().mapPartitions(inputs => inputs) else results
    profile.fold(rdd)(rdd.withResources(_))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
