package org.apache.spark.sql.sne.native

import java.nio.ByteBuffer
import java.util.concurrent.locks.ReentrantLock

import org.apache.spark.{SparkException, TaskContext}
import org.apache.spark.sql.sne.shims.PlanShims
import org.apache.spark.sql.sne.stage.TaskInput
import org.apache.spark.unsafe.Platform
import org.apache.spark.util.TaskCompletionListener

/**
 * One run of a plan in the engine, as a cursor over its pieces: whole rows or whole blocks, and for
 * a shuffle in partition order.
 *
 * It closes, and reports its metrics, after its last piece, on failure, or when the Spark task
 * ends. That may come while another thread is still reading, so every use of the engine or of its
 * memory holds a lock.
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

  private val host =
    new Host(plan, context, stagePartition, new HostInputs(inputCount, openInput), spill)
  private val lock = new ReentrantLock
  private var handle = 0L
  private var isClosed = false
  private var isExhausted = false
  private var spillFailure: Option[Throwable] = None

  /** The current piece: its address, size, partition and row count. */
  private val piece = new Array[Long](4)

  if (context != null) context.addTaskCompletionListener(this)

  /** Moves to the next piece, which is never empty. False at the end. */
  def next(): Boolean = locked {
    if (!isExhausted) {
      requireOpen()
      try {
        if (handle == 0)
          handle = Engine.open(host, plan.id, plan.bytes, stagePartition, skippedNodes)
        Engine.next(host, handle, piece)
      } catch {
        case error: Throwable => fail(spillFailure.getOrElse(error))
      }
      isExhausted = size == 0
      if (isExhausted) close()
    }
    !isExhausted
  }

  /** Evaluates `read` on each piece in turn. */
  def pieces[T](read: => T): Iterator[T] =
    Iterator.continually(next()).takeWhile(identity).map(_ => read)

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
  def copyTo(bytes: Array[Byte]): Unit = locked {
    requireOpen()
    require(size <= bytes.length)
    Platform.copyMemory(null, piece(0), bytes, Platform.BYTE_ARRAY_OFFSET, size)
  }

  /** Lends the piece without copying it, as a direct buffer that must not outlive `use`. */
  def withBuffer[T](use: ByteBuffer => T): T = locked {
    requireOpen()
    use(Engine.buffer(piece(0), size))
  }

  override def onTaskCompletion(ended: TaskContext): Unit = close()

  override def close(): Unit = {
    // Another thread may be inside the engine: this makes it leave.
    host.cancel()
    locked {
      if (!isClosed) {
        isClosed = true
        try if (handle != 0) closeInEngine()
        finally host.closeAll()
      }
    }
  }

  /**
   * Spark asks while it holds the lock on the task's memory, for which a thread inside the engine
   * may be waiting. So this never waits for that thread.
   */
  private def spill(wanted: Long): Unit = if (lock.tryLock()) {
    try if (handle != 0 && !isClosed && spillFailure.isEmpty) Engine.spill(host, handle, wanted)
    catch {
      case error: Throwable =>
        spillFailure = Some(error)
        throw translate(error)
    } finally lock.unlock()
  }

  private def locked[T](body: => T): T = {
    lock.lock()
    try body
    finally lock.unlock()
  }

  private def closeInEngine(): Unit = {
    val counters = new Array[Long](plan.metrics.counterCount)
    Engine.close(host, handle, counters)
    if (context != null) plan.metrics.report(counters, skippedNodes, context.taskMetrics())
  }

  private def requireOpen(): Unit =
    if (isClosed) throw new IllegalStateException("The native task was closed before its end")

  private def fail(error: Throwable): Nothing = {
    val thrown = translate(error)
    try close()
    catch { case later: Exception => thrown.addSuppressed(later) }
    throw thrown
  }

  private def translate(error: Throwable): Throwable = error match {
    case native: NativeException if native.status == NativeException.Memory =>
      // Unlike any other OutOfMemoryError, this fails the task and spares the executor.
      PlanShims.outOfMemoryError(error.getMessage)
    case native: NativeException if native.status == NativeException.Internal =>
      SparkException.internalError(s"SNE: ${error.getMessage}", error)
    case _ => error
  }
}
