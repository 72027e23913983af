package org.apache.spark.sql.sne.native

import org.apache.spark.SparkContext
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/**
 * One of the engine's counters for each node.
 *
 * @param index its `sne_metric`
 * @param key the name of the SQL metric that gets it, in a plan node that has one
 * @param label what the UI calls that metric
 */
final class Counter private (
    val index: Int,
    val key: String,
    val label: String,
    create: (SparkContext, String) => SQLMetric) {
  def createMetric(context: SparkContext): SQLMetric = create(context, label)
}

object Counter {
  val Rows: Counter = count(0, "numOutputRows", "number of output rows")
  val Time: Counter = new Counter(1, "time", "native time", SQLMetrics.createNanoTimingMetric(_, _))
  val PeakMemory: Counter = size(2, "peakMemory", "peak memory")
  val SpilledBytes: Counter = size(3, "spillSize", "spill size")
  val IoBytes: Counter = size(4, "bytesRead", "bytes read")
  val RowBytes: Counter = size(5, "dataSize", "data size")
  val HostRows: Counter = count(6, "hostRows", "rows handed to Spark")
  val PrunedRows: Counter = count(7, "prunedRows", "rows skipped without decoding")
  val KeyFilteredRows: Counter = count(8, "keyFilteredRows", "rows dropped by join keys")
  val RowChecksum: Counter = count(9, "rowChecksum", "checksum of rows")

  val All: List[Counter] = List(
    Rows,
    Time,
    PeakMemory,
    SpilledBytes,
    IoBytes,
    RowBytes,
    HostRows,
    PrunedRows,
    KeyFilteredRows,
    RowChecksum)

  /** For a node that holds rows. */
  val Memory: List[Counter] = List(PeakMemory, SpilledBytes)

  def metrics(context: SparkContext, counters: Seq[Counter]): Map[String, SQLMetric] =
    counters.map(counter => counter.key -> counter.createMetric(context)).toMap

  private def count(index: Int, key: String, label: String): Counter =
    new Counter(index, key, label, SQLMetrics.createMetric(_, _))

  private def size(index: Int, key: String, label: String): Counter =
    new Counter(index, key, label, SQLMetrics.createSizeMetric(_, _))
}
