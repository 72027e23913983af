package org.apache.spark.sql.sne.native

import java.nio.ByteBuffer

import org.apache.spark.{SparkException, TaskContext}
import org.apache.spark.memory.SparkOutOfMemoryError
import org.apache.spark.sql.sne.stage.TaskInput
import org.apache.spark.unsafe.Platform
import org.apache.spark.util.TaskCompletionListener

/**
 * One run of a plan in the engine, as a cursor over its pieces: whole rows or whole blocks, and for
 * a shuffle in partition order.
 *
 * It closes, and reports its metrics, after its last piece, on failure, or when the Spark task
 * ends. That may come while another thread is still reading, so every use of the engine or of its
 * memory holds this object's lock.
 *
 * @param context null outside a Spark task
 */
final class NativeTask private[sne] (
    plan: NativePlan,
    context: TaskContext,
    stagePartition: Int,
    skippedNodes: Array[Byte],
    inputCount: Int,
    openInput: Int => Iterator[TaskInput])
    extends AutoCloseable
    with TaskCompletionListener {

  NativeLibrary.require()

  private val host = new Host(plan, context, stagePartition, new HostInputs(inputCount, openInput))
  private var handle = 0L
  private var isClosed = false
  private var isExhausted = false

  /** The current piece: its address, size, partition and row count. */
  private val piece = new Array[Long](4)

  if (context != null) context.addTaskCompletionListener(this)

  /** Moves to the next piece, which is never empty. False at the end. */
  def next(): Boolean = synchronized {
    if (!isExhausted) {
      requireOpen()
      try {
        if (handle == 0)
          handle = Engine.open(host, plan.id, plan.bytes, stagePartition, skippedNodes)
        Engine.next(host, handle, piece)
      } catch {
        case error: Throwable => fail(error)
      }
      isExhausted = size == 0
      if (isExhausted) close()
    }
    !isExhausted
  }

  /** Evaluates `read` on each piece in turn. */
  def pieces[T](read: => T): Iterator[T] =
    Iterator.unfold(())(_ => Option.when(next())((read, ())))

  def size: Int = Math.toIntExact(piece(1))

  /** The shuffle partition that the piece belongs to. */
  def partition: Int = piece(2).toInt

  def rowCount: Long = piece(3)

  def copyBytes(): Array[Byte] = {
    val bytes = new Array[Byte](size)
    copyTo(bytes)
    bytes
  }

  /** Copies the piece to the start of `bytes`. */
  def copyTo(bytes: Array[Byte]): Unit = synchronized {
    requireOpen()
    require(size <= bytes.length)
    Platform.copyMemory(null, piece(0), bytes, Platform.BYTE_ARRAY_OFFSET, size)
  }

  /** Lends the piece without copying it, as a direct buffer that must not outlive `use`. */
  def withBuffer[T](use: ByteBuffer => T): T = synchronized {
    requireOpen()
    use(Engine.buffer(piece(0), size))
  }

  override def onTaskCompletion(ended: TaskContext): Unit = close()

  override def close(): Unit = {
    // Another thread may be inside the engine: this makes it leave.
    host.cancel()
    synchronized {
      if (!isClosed) {
        isClosed = true
        try if (handle != 0) closeInEngine()
        finally host.closeAll()
      }
    }
  }

  private def closeInEngine(): Unit = {
    val counters = new Array[Long](plan.metrics.counterCount)
    Engine.close(host, handle, counters)
    if (context != null) plan.metrics.report(counters, skippedNodes, context.taskMetrics())
  }

  private def requireOpen(): Unit =
    if (isClosed) throw new IllegalStateException("The native task was closed before its end")

  private def fail(error: Throwable): Nothing = {
    val thrown = error match {
      case native: NativeException => translate(native)
      case fromHost => fromHost
    }
    try close()
    catch { case later: Exception => thrown.addSuppressed(later) }
    throw thrown
  }

  private def translate(error: NativeException): Throwable = error.status match {
    case NativeException.Memory =>
      // Unlike any other OutOfMemoryError, this fails the task and spares the executor.
      val parameters = java.util.Map.of("consumerToSpill", "SNE", "message", error.getMessage)
      new SparkOutOfMemoryError("SPILL_OUT_OF_MEMORY", parameters)
    case _ if error.isAboutData => host.inputs.explain(error).getOrElse(error)
    case _ => SparkException.internalError(s"SNE: ${error.getMessage}", error)
  }
}
