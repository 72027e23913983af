package org.apache.spark.sql.sne.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.{CoalesceExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}

/** As in Spark, the nodes below it see their own partitions' numbers, and those above the task's. */
case class SneCoalesceExec(numPartitions: Int, child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {

  override protected def asSpark: SparkPlan = CoalesceExec(numPartitions, child)

  /** It only arranges partitions, and touches no row. */
  override lazy val metrics: Map[String, SQLMetric] = Map.empty

  override def addTo(stage: StageBuilder): Fragment =
    stage.coalesce(this, stage.child(child), numPartitions)

  // Rows that go straight to Spark need no second pipeline.
  override protected def doExecute(): RDD[InternalRow] = session.withActive(asSpark.execute())
  override def executeCollect(): Array[InternalRow] = session.withActive(asSpark.executeCollect())

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
