package org.apache.spark.sql.sne.stage

import scala.util.Using

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.sne.native.{HostStream, NativeTask}
import org.apache.spark.sql.sne.proto.{BlockOutput, StreamInput}

/** Ends a small query on the driver, which saves a shuffle and the tasks that would read it. */
object DriverStage {

  /** Runs `input` as a job, and then, over all its rows in order, the nodes that `finish` adds. */
  def collect(stage: StageBuilder, input: Fragment)(
      finish: (StageBuilder, Fragment) => Fragment): Array[InternalRow] = {
    val root = stage.unary(null, input, input.output) {
      _.setBlockOutput(BlockOutput.getDefaultInstance)
    }
    val blocks = new Blocks(Rows.collectPieces(stage.build(root).run(CopyPieces)))

    val driver = new StageBuilder
    val all = driver.sharedSource(null, input.output, blocks) { (node, index) =>
      node.setBlockInput(StreamInput.newBuilder().setInput(index))
    }
    val result = finish(driver, all)
    Using.resource(driver.buildRows(null, result).program.openAlone()) { task =>
      new Rows.Reader(result.output.length).apply(task).map(_.copy()).toArray
    }
  }

  private object CopyPieces extends (NativeTask => Iterator[Array[Byte]]) with Serializable {
    override def apply(task: NativeTask): Iterator[Array[Byte]] = task.pieces(task.copyBytes())
  }

  private final class Blocks(pieces: Array[Array[Byte]]) extends SharedInput {
    override def open(): TaskInput = TaskInput(pieces.iterator.map(HostStream.ofBytes))
  }
}
