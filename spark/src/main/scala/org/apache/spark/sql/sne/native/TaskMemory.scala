package org.apache.spark.sql.sne.native

import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.TaskContext
import org.apache.spark.memory.{MemoryConsumer, TaskMemoryManager}

/**
 * The native memory of one run of the engine, charged to Spark's off-heap pool if the user set one
 * up and to the on-heap pool otherwise.
 *
 * @param heldByTask what all runs within the Spark task hold
 * @param giveBack has the engine `release` about so many bytes, if it can
 */
private[native] final class TaskMemory private (
    manager: TaskMemoryManager,
    heldByTask: AtomicLong,
    giveBack: Long => Unit)
    extends MemoryConsumer(manager, manager.getTungstenMemoryMode) {

  private val process = ProcessMemory.current

  /**
   * Grants up to `wanted` bytes.
   *
   * @param leavesRoom whether Spark's own operators may run in this task. The engine cannot spill a
   *   table that it is reading, so it then takes at most half the share that the task can count on.
   */
  def acquire(wanted: Long, leavesRoom: Boolean): Long = {
    val share = if (leavesRoom) process.taskShare / 2 - heldByTask.get() else wanted
    val admitted = process.reserve(wanted.min(share).max(0), heldByTask.get())
    var granted = 0L
    try if (admitted > 0) granted = acquireMemory(admitted)
    finally process.release(admitted - granted)
    heldByTask.addAndGet(granted)
    granted
  }

  def release(size: Long): Unit = {
    freeMemory(size)
    heldByTask.addAndGet(-size)
    process.release(size)
  }

  /** When its own request falls short, the engine chooses for itself what to spill. */
  override def spill(size: Long, trigger: MemoryConsumer): Long = {
    val before = getUsed
    if (trigger ne this) giveBack(size)
    (before - getUsed).max(0)
  }

  override def toString: String = "SNE"
}

private[native] object TaskMemory {
  private val heldByTasks = new ConcurrentHashMap[TaskContext, AtomicLong]

  def apply(context: TaskContext, giveBack: Long => Unit): TaskMemory = {
    val fresh = new AtomicLong
    val held = Option(heldByTasks.putIfAbsent(context, fresh)).getOrElse {
      context.addTaskCompletionListener[AtomicLong](heldByTasks.remove(_))
      fresh
    }
    new TaskMemory(context.taskMemoryManager(), held, giveBack)
  }
}
