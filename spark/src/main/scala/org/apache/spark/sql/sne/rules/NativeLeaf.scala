package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.execution._
import org.apache.spark.sql.sne.cache.SneInMemoryTableScanExec
import org.apache.spark.sql.sne.exec.{SneLocalTableScanExec, SneOneRowRelationExec, SneRangeExec}
import org.apache.spark.sql.sne.shims.PlanShims.OneRowRelationExec
import org.apache.spark.sql.sne.translate.Types

/** The native forms of the sources that are in memory. Any other gives the engine Spark's rows. */
private[rules] object NativeLeaf {

  def unapply(plan: SparkPlan): Option[SparkPlan] = {
    def isCarried = plan.output.forall(column => Types.isCarried(column.dataType))
    plan match {
      case range: RangeExec => Option.when(SneRangeExec.isExact(range))(SneRangeExec(range))
      case table: LocalTableScanExec => Option.when(isCarried)(SneLocalTableScanExec(table))
      case _: OneRowRelationExec => Some(SneOneRowRelationExec())
      case _ if SneInMemoryTableScanExec.canRead(plan) && isCarried =>
        Some(SneInMemoryTableScanExec(plan))
      case _ => None
    }
  }

  /** Whether `child` is left as it is below a node that is not being made native. */
  def staysBelow(parent: SparkPlan, child: SparkPlan): Boolean = child match {
    // Spark's generated code makes these rows in passing.
    case _: RangeExec | _: LocalTableScanExec | _: OneRowRelationExec => true
    // A plan may be converted twice.
    case _ => parent.isInstanceOf[SneInMemoryTableScanExec]
  }
}
