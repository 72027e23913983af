package org.apache.spark.sql.sne.stage

import scala.reflect.ClassTag
import scala.util.control.NonFatal

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.sne.native.{ColumnStream, HostStream}
import org.apache.spark.sql.vectorized.ColumnarBatch

/** The rows or batches of a plan node that Spark runs, as an input of a native stage. */
private[sne] final class SparkInputRDD[T >: Null <: AnyRef: ClassTag] private (
    items: RDD[T],
    encode: Iterator[T] => HostStream)
    extends RDD[TaskInput](items) {

  override protected def getPartitions: Array[Partition] = firstParent[T].partitions

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] =
    Iterator.single(new SparkInput(firstParent[T].iterator(split, task), encode))
}

private[sne] object SparkInputRDD {
  def ofRows(rows: RDD[InternalRow], columns: Seq[Attribute]): RDD[TaskInput] = {
    val types = columns.map(_.dataType).toArray
    new SparkInputRDD[InternalRow](rows, HostStream.ofRows(_, types))
  }

  def ofBatches(batches: RDD[ColumnarBatch], columns: Seq[Attribute]): RDD[TaskInput] = {
    val types = columns.map(_.dataType).toArray
    new SparkInputRDD[ColumnarBatch](batches, new ColumnStream(_, types))
  }
}

/**
 * The engine reads ahead, and a row that fails may lie past a LIMIT, where Spark would never get
 * to. So a failure only ends the stream, and is thrown if the engine asks for another.
 */
private final class SparkInput[T >: Null <: AnyRef](
    items: Iterator[T],
    encode: Iterator[T] => HostStream)
    extends TaskInput {
  private var isStarted = false
  private var failure: Option[Throwable] = None

  private object ItemsBeforeFailure extends Iterator[T] {
    private var item: T = _

    override def hasNext: Boolean = {
      try if (item == null && failure.isEmpty && items.hasNext) item = items.next()
      catch { case NonFatal(error) => failure = Some(error) }
      item != null
    }

    override def next(): T = {
      val current = item
      item = null
      current
    }
  }

  override def nextStream(): Option[HostStream] = {
    failure.foreach(throw _)
    val isFirst = !isStarted
    isStarted = true
    Option.when(isFirst)(encode(ItemsBeforeFailure))
  }
}
