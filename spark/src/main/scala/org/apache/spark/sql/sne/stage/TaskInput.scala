package org.apache.spark.sql.sne.stage

import java.nio.ByteBuffer

import org.apache.spark.SparkException
import org.apache.spark.sql.sne.native.HostStream

/**
 * One partition of a stage's input, on the executor: a series of streams in the format that its
 * native node reads. Whatever a method throws fails the task with that same exception.
 */
trait TaskInput {

  /**
   * The next stream, or None after the last. No row or block may span two streams. The host closes
   * each stream, always before it asks for the next.
   */
  def nextStream(): Option[HostStream]

  /** The current stream is damaged: throws what makes Spark produce its data again. */
  def reportDamage(cause: String): Nothing =
    throw SparkException.internalError(s"SNE read damaged data: $cause")

  /** For a scan: fills the direct `buffer` from the current split's file, starting at `offset`. */
  def readFile(offset: Long, buffer: ByteBuffer): Unit =
    throw SparkException.internalError(s"$this has no file to read at $offset into $buffer")

  /** For a scan: Spark's own reading of the current split, as rows. All of them, if `isResumed`. */
  def openSplitRows(isResumed: Boolean): HostStream =
    throw SparkException.internalError(s"$this has no split to read (resumed: $isResumed)")

  /** Called once: after the last stream, or when the native task ends before that. */
  def close(): Unit = ()
}

object TaskInput {

  /** An input of the given streams, which are made only as they are needed. */
  def apply(streams: Iterator[HostStream]): TaskInput = () => streams.nextOption()
}

/** An input that is the same in every task. It travels in the task binary, so keep it small. */
trait SharedInput extends Serializable {

  /** Called only if the engine reads it, which it does not once a broadcast's table is built. */
  def open(): TaskInput
}
