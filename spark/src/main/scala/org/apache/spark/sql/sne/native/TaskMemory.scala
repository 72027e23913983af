package org.apache.spark.sql.sne.native

import java.util.concurrent.ConcurrentHashMap

import org.apache.spark.TaskContext
import org.apache.spark.memory.{MemoryConsumer, TaskMemoryManager}

/**
 * The native memory of one Spark task, charged to Spark's off-heap pool if the user set one up and
 * to the on-heap pool otherwise. All native tasks within the Spark task share it.
 */
private[native] final class TaskMemory private (manager: TaskMemoryManager)
    extends MemoryConsumer(manager, manager.getTungstenMemoryMode) {

  private val process = ProcessMemory.current

  /**
   * Grants up to `wanted` bytes.
   *
   * @param leavesRoom whether Spark's own operators may run in this task. They cannot make the
   *   engine spill, so it takes at most half of the share that the task can count on.
   */
  def acquire(wanted: Long, leavesRoom: Boolean): Long = {
    val share = if (leavesRoom) process.taskShare / 2 - getUsed else wanted
    val admitted = process.admit(wanted.min(share), getUsed)
    val granted = if (admitted > 0) acquireMemory(admitted) else 0L
    process.add(granted)
    granted
  }

  def release(size: Long): Unit = {
    freeMemory(size)
    process.add(-size)
  }

  /**
   * Spark calls this at any time, even from within `acquire`, when the engine is in the middle of a
   * batch. The engine spills between batches instead, when a grant falls short.
   */
  override def spill(size: Long, trigger: MemoryConsumer): Long = 0L
}

private[native] object TaskMemory {
  private val byTask = new ConcurrentHashMap[TaskContext, TaskMemory]

  def of(context: TaskContext): TaskMemory = Option(byTask.get(context)).getOrElse {
    val memory = new TaskMemory(context.taskMemoryManager())
    byTask.put(context, memory)
    context.addTaskCompletionListener[TaskMemory](byTask.remove(_))
    memory
  }
}
