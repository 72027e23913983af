package org.apache.spark.sql.sne.stage

import scala.util.control.NonFatal

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.types.DataType

/** The rows of a plan node that Spark runs, as an input of a native stage. */
private[stage] final class RowInputRDD(rows: RDD[InternalRow], types: Array[DataType])
    extends RDD[TaskInput](rows) {

  override protected def getPartitions: Array[Partition] = firstParent[InternalRow].partitions

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] =
    Iterator.single(new RowInput(firstParent[InternalRow].iterator(split, task), types))
}

/**
 * The engine reads ahead, and a row that fails may lie past a LIMIT, where Spark would never get
 * to. So a failure only ends the stream, and is thrown if the engine asks for another.
 */
private final class RowInput(rows: Iterator[InternalRow], types: Array[DataType])
    extends TaskInput {
  private var isStarted = false
  private var failure: Option[Throwable] = None

  private object RowsBeforeFailure extends Iterator[InternalRow] {
    private var row: InternalRow = _

    override def hasNext: Boolean = {
      try if (row == null && failure.isEmpty && rows.hasNext) row = rows.next()
      catch { case NonFatal(error) => failure = Some(error) }
      row != null
    }

    override def next(): InternalRow = {
      val current = row
      row = null
      current
    }
  }

  override def nextStream(): Option[HostStream] = {
    failure.foreach(throw _)
    val isFirst = !isStarted
    isStarted = true
    Option.when(isFirst)(HostStream.ofRows(RowsBeforeFailure, types))
  }
}
