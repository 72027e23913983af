package org.apache.spark.sql.sne.native

import org.apache.spark.sql.sne.stage.TaskInput
import org.apache.spark.util.Utils

/** A task's inputs. Each is opened when the engine first reads it, and closed at its end. */
private[native] final class HostInputs(val count: Int, open: Int => Iterator[TaskInput]) {
  private val pending = new Array[Iterator[TaskInput]](count)
  private val current = new Array[TaskInput](count)

  /** What gave the input's current stream. */
  def apply(input: Int): TaskInput = current(input)

  def nextStream(input: Int): Option[HostStream] = {
    if (pending(input) == null) pending(input) = open(input)
    var stream: Option[HostStream] = None
    while (stream.isEmpty && (current(input) != null || pending(input).hasNext)) {
      if (current(input) == null) current(input) = pending(input).next()
      stream = this(input).nextStream()
      if (stream.isEmpty) close(input)
    }
    stream
  }

  def closeAll(): Unit = current.indices.foreach(input => Utils.tryLogNonFatalError(close(input)))

  private def close(input: Int): Unit = if (current(input) != null) {
    val closing = current(input)
    current(input) = null
    closing.close()
  }
}
