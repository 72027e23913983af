package org.apache.spark.sql.sne.python

import java.io.File

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.execution.python.HybridRowQueue
import org.apache.spark.sql.sne.native.{HostStream, NativeTask}
import org.apache.spark.sql.sne.proto.ArrowOutput.Piece
import org.apache.spark.sql.sne.stage.TaskInput
import org.apache.spark.util.Utils

/** Takes one partition from an `ArrowOutput`, through a worker, to an `ArrowInput`. */
private[python] final class PythonExchange(protocol: WorkerProtocol, passesColumns: Boolean)
    extends (NativeTask => Iterator[TaskInput])
    with Serializable {

  override def apply(sender: NativeTask): Iterator[TaskInput] =
    Iterator.single(new Partition(sender, TaskContext.get()))

  private final class Partition(sender: NativeTask, context: TaskContext) extends TaskInput {
    private val waiting = Option.when(passesColumns)(new WaitingBlocks(context))
    private val results = new ArrowResults(protocol.resultSchema)

    private lazy val streams: Iterator[HostStream] = {
      val batches = sender.pieces(sender).filter { _ =>
        val isBlock = sender.partition == Piece.PASSED_BLOCK_VALUE
        if (isBlock) waiting.foreach(_.add(sender.copyBytes(), sender.rowCount))
        !isBlock
      }
      // Without groups, a function may give rows for a partition that has none.
      if (protocol.isGrouped && !batches.hasNext) Iterator.empty
      else {
        protocol.run(batches, context).flatMap { batch =>
          results.stream(batch) :: waiting.map(_.take(batch.numRows())).toList
        }
      }
    }

    override def nextStream(): Option[HostStream] = streams.nextOption()

    override def reportDamage(cause: String): Nothing = results.reportDamage(cause)

    override def close(): Unit = {
      sender.close()
      results.close()
      waiting.foreach(_.close())
    }
  }
}

/**
 * The columns that pass a function by, until its results come. Each block is a row of Spark's own
 * queue, which takes its memory from the task's and spills when that is short.
 */
private final class WaitingBlocks(context: TaskContext) {
  private val (rowCountField, blockField) = (0, 1)
  private val writer = new UnsafeRowWriter(2)
  private val queue =
    HybridRowQueue(context.taskMemoryManager(), new File(Utils.getLocalDir(SparkEnv.get.conf)), 2)

  /** How many more rows the engine has had than results. */
  private var surplus = 0L

  def add(block: Array[Byte], rowCount: Long): Unit = {
    writer.reset()
    writer.write(rowCountField, rowCount)
    writer.write(blockField, block)
    queue.add(writer.getRow)
  }

  /** The blocks that the engine lacks for so many more results. */
  def take(resultCount: Int): HostStream = {
    surplus -= resultCount
    HostStream.concat(Iterator.unfold(()) { _ =>
      Option.when(surplus < 0) {
        val row = queue.remove()
        surplus += row.getLong(rowCountField)
        (HostStream.ofBytes(row.getBinary(blockField)), ())
      }
    })
  }

  def close(): Unit = queue.close()
}
