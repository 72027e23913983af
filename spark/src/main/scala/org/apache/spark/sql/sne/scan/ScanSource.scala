package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.ExpressionBuilder

/**
 * One of Spark's scans whose data is in Parquet files. Spark or the connector still chooses the
 * files and makes tasks of them, and reads any that the engine cannot. Each kind is a case class,
 * since plans are compared.
 */
private[sne] trait ScanSource extends Serializable {
  def plan: SparkPlan

  /** The format and the table, for EXPLAIN. */
  private[scan] def name: String
  private[scan] def details: Seq[(String, String)]

  /** How many of the plan's columns are asked of each file. [[SplitConstant]]s follow them. */
  private[scan] def fileColumnCount: Int

  private[scan] def canonicalized: ScanSource

  /** The same scan with no subquery in it, and the filters that [[prunedBy]] puts back. */
  private[scan] def withoutSubqueries: (ScanSource, Seq[Expression])
  private[scan] def prunedBy(filters: Seq[Expression]): ScanSource

  private[scan] def outputOrdering: Seq[SortOrder]
  private[scan] def driverMetrics: Map[String, SQLMetric]

  /** Says how to find the columns in a file. */
  private[scan] def addRequest(scan: proto.Scan.Builder, expressions: ExpressionBuilder): Unit

  /** Plans the tasks. The subqueries must have finished. The engine applies the `conditions`. */
  private[scan] def splits(columns: ScanColumns, conditions: Seq[Expression]): Splits
}

private[sne] object ScanSource {

  /** None if Spark or the connector reads all of it. */
  def of(plan: SparkPlan): Option[ScanSource] = plan match {
    case scan: FileSourceScanExec if ParquetSource.accepts(scan) => Some(ParquetSource(scan))
    case scan: FileSourceScanExec if DeltaSource.accepts(scan) => Some(DeltaSource(scan))
    case scan: BatchScanExec => V2Source.of(scan)
    case _ => None
  }
}
