package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.stage.SneExec

/** A native node whose columns, partitioning and order are those of Spark's own form of it. */
trait MirrorsSpark extends SneExec {

  /** Spark's form, over the same children. It never runs. */
  protected def asSpark: SparkPlan

  @transient private lazy val mirrored = asSpark

  override lazy val output: Seq[Attribute] = mirrored.output
  override def outputPartitioning: Partitioning = mirrored.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = mirrored.outputOrdering
}
