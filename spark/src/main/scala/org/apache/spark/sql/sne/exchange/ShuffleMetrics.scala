package org.apache.spark.sql.sne.exchange

import org.apache.spark.{SparkContext, TaskContext}
import org.apache.spark.executor.TempShuffleReadMetrics
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/**
 * A shuffle's SQL metrics, under Spark's names. Each is deserialised and reported by every task on
 * both sides, so there are fewer than Spark's; the tasks' own metrics have the rest.
 */
private[exchange] final class ShuffleMetrics(context: SparkContext) extends Serializable {
  val recordsWritten: SQLMetric = SQLMetrics.createMetric(context, "shuffle records written")
  val recordsRead: SQLMetric = SQLMetrics.createMetric(context, "records read")
  private val bytesWritten = SQLMetrics.createSizeMetric(context, "shuffle bytes written")
  private val writeTime = SQLMetrics.createNanoTimingMetric(context, "shuffle write time")
  private val localBytesRead = SQLMetrics.createSizeMetric(context, "local bytes read")
  private val remoteBytesRead = SQLMetrics.createSizeMetric(context, "remote bytes read")
  private val fetchWaitTime = SQLMetrics.createTimingMetric(context, "fetch wait time")

  /** Each task has its own copy of this object, however many of the partitions it reads. */
  @transient private var reading: TempShuffleReadMetrics = _

  def byName: Map[String, SQLMetric] = Map(
    "shuffleRecordsWritten" -> recordsWritten,
    "shuffleBytesWritten" -> bytesWritten,
    "shuffleWriteTime" -> writeTime,
    "recordsRead" -> recordsRead,
    "localBytesRead" -> localBytesRead,
    "remoteBytesRead" -> remoteBytesRead,
    "fetchWaitTime" -> fetchWaitTime)

  /** The task's own metrics have the bytes and the time. What they count as records are blocks. */
  def reportWrite(task: TaskContext, rows: Long): Unit = {
    val written = task.taskMetrics().shuffleWriteMetrics
    written.incRecordsWritten(rows - written.recordsWritten)
    recordsWritten.add(rows)
    bytesWritten.add(written.bytesWritten)
    writeTime.add(written.writeTime)
  }

  /** Where the task's fetches are counted. They are reported when it ends. */
  def readBy(task: TaskContext): TempShuffleReadMetrics = synchronized {
    if (reading == null) {
      reading = task.taskMetrics().createTempShuffleReadMetrics()
      task.addTaskCompletionListener[Unit](reportRead(_))
    }
    reading
  }

  private def reportRead(task: TaskContext): Unit = {
    reading.incRecordsRead(recordsRead.value - reading.recordsRead)
    localBytesRead.add(reading.localBytesRead)
    remoteBytesRead.add(reading.remoteBytesRead)
    fetchWaitTime.add(reading.fetchWaitTime)
    task.taskMetrics().mergeShuffleReadMetrics()
  }
}
