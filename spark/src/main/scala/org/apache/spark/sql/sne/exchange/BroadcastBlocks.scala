package org.apache.spark.sql.sne.exchange

import org.apache.spark.TaskContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.sne.native.{HostStream, NativeTask}
import org.apache.spark.sql.sne.proto.{BlockOutput, StreamInput}
import org.apache.spark.sql.sne.stage._

/** A table that has been broadcast as blocks. An executor fetches it only to build its table. */
private[exchange] final class BroadcastBlocks(
    val pieces: Broadcast[Array[Array[Byte]]],
    val rowCount: Long)
    extends SharedInput {

  def addTo(stage: StageBuilder, output: Seq[Attribute]): Fragment =
    stage.sharedSource(null, output, this) { (node, input) =>
      node.setBlockInput(StreamInput.newBuilder().setInput(input))
    }

  override def open(): TaskInput = TaskInput(pieces.value.iterator.map(HostStream.ofBytes))
}

private[exchange] object BroadcastBlocks {

  /** Runs the job that brings the exchange's input to the driver: pieces, with their row counts. */
  def collect(exchange: SneBroadcastExchangeExec): Array[(Array[Byte], Long)] = {
    val stage = new StageBuilder
    val root = stage.unary(exchange, stage.child(exchange.child), exchange.output) {
      _.setBlockOutput(BlockOutput.getDefaultInstance)
    }
    val pieces = stage.build(root).run(CopyPieces)
    pieces.context.runJob(pieces, AllPieces).flatten
  }

  private type Piece = (Array[Byte], Long)

  private object CopyPieces extends (NativeTask => Iterator[Piece]) with Serializable {
    override def apply(task: NativeTask): Iterator[Piece] =
      task.pieces((task.copyBytes(), task.rowCount))
  }

  /** Not a lambda, which Spark would take milliseconds to clean. */
  private object AllPieces
      extends ((TaskContext, Iterator[Piece]) => Array[Piece])
      with Serializable {
    override def apply(task: TaskContext, pieces: Iterator[Piece]): Array[Piece] = pieces.toArray
  }
}
