package org.apache.spark.sql.sne.stage

import org.apache.spark.TaskContext
import org.apache.spark.sql.sne.native.{NativePlan, NativeTask}

/**
 * The part of a [[NativeStage]] that travels to its tasks. Every task deserialises it, so it holds
 * little but bytes.
 *
 * @param shared by input index; null where the input is not shared
 * @param rddInputs the input index of each of the stage's parent RDDs
 */
final class StageProgram private[stage] (
    plan: NativePlan,
    shared: Array[SharedInput],
    rddInputs: Array[Int])
    extends Serializable {

  /**
   * Runs a stage whose sources are all shared on this thread, on the driver or an executor, outside
   * any Spark task's memory and metrics. The caller closes the task.
   */
  def openAlone(): NativeTask = {
    require(rddInputs.isEmpty, "A stage that reads an RDD runs only as a job")
    open(null, 0, null, _ => Iterator.empty)
  }

  private[stage] def open(
      context: TaskContext,
      partition: Int,
      skippedNodes: Array[Byte],
      readParent: Int => Iterator[TaskInput]): NativeTask = {
    def openInput(input: Int): Iterator[TaskInput] =
      if (shared(input) != null) Iterator.single(shared(input).open())
      else readParent(rddInputs.indexOf(input))
    new NativeTask(plan, context, partition, skippedNodes, shared.length, openInput)
  }
}
