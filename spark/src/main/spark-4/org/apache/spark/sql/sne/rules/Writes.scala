package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.sne.exec.FallbackExec
import org.apache.spark.sql.sne.write.SneWriteFilesExec

/** A write that is left to Spark is never an error, and the query below it stays native. */
private[rules] object Writes {

  def isParquet(plan: SparkPlan): Boolean = plan match {
    case write: WriteFilesExec => SneWriteFilesExec.isPlainParquet(write)
    case _ => false
  }

  /** `withInputs` gives the node over converted children, given whether it will be native. */
  def convert(plan: SparkPlan, policy: Policy, withInputs: Boolean => SparkPlan): SparkPlan = {
    val write = plan.asInstanceOf[WriteFilesExec]
    policy.refusal(write).orElse(SneWriteFilesExec.refusal(write)) match {
      case Some(reason) =>
        // Spark's command must find the write directly.
        withInputs(false).mapChildren(FallbackExec(s"${Operators.nameOf(write)}: $reason", _))
      case None =>
        val native = SneWriteFilesExec.from(withInputs(true).asInstanceOf[WriteFilesExec])
        native.copyTagsFrom(write)
        native
    }
  }
}
