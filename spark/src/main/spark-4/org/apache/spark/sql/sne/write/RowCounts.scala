package org.apache.spark.sql.sne.write

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources._

/** One of Spark's stats trackers, told of the rows that the engine writes and Spark never sees. */
private[write] final class RowCounts(tracker: WriteJobStatsTracker, files: NativeFiles)
    extends WriteJobStatsTracker {

  override def newTaskInstance(): WriteTaskStatsTracker = new WriteTaskStatsTracker {
    private val task = tracker.newTaskInstance()

    override def newPartition(values: InternalRow): Unit = task.newPartition(values)
    override def newFile(path: String): Unit = task.newFile(path)
    override def newRow(path: String, key: InternalRow): Unit = ()
    override def getFinalStats(commitTime: Long): WriteTaskStats = task.getFinalStats(commitTime)

    override def closeFile(path: String): Unit = {
      var rows = files.rowsInFile
      while (rows > 0) {
        task.newRow(path, InternalRow.empty)
        rows -= 1
      }
      task.closeFile(path)
    }
  }

  override def processStats(stats: Seq[WriteTaskStats], commitTime: Long): Unit =
    tracker.processStats(stats, commitTime)
}

private[write] object RowCounts {

  /** Any tracker but Spark's basic one may look at the rows' values. */
  def refusal(trackers: Seq[WriteJobStatsTracker]): Option[String] =
    trackers.map(_.getClass).find(_ != classOf[BasicWriteJobStatsTracker]).map { unknown =>
      s"${unknown.getName} tracks the rows"
    }
}
