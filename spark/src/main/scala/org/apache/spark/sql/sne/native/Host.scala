package org.apache.spark.sql.sne.native

import java.nio.charset.StandardCharsets

import scala.collection.mutable

import org.apache.spark.{TaskContext, TaskKilledException}
import org.apache.spark.unsafe.Platform
import org.apache.spark.util.Utils

/**
 * What the engine calls during one task: the `sne_host` of sne.h, which documents each call.
 * engine/jni/host.c finds these methods by name and signature.
 *
 * @param context null outside a Spark task
 * @param giveBack answers Spark's request to spill
 */
private[native] final class Host(
    plan: NativePlan,
    context: TaskContext,
    partition: Int,
    inputs: HostInputs,
    giveBack: Long => Unit) {
  import Host.NoHandle

  private val streams = mutable.LongMap.empty[HostStream]
  private val spills = mutable.LongMap.empty[SpillFile]
  private var handleCount = 0L

  /** By input, the handle of its current stream. */
  private val inputStreams = Array.fill(inputs.count)(NoHandle)

  private lazy val functions = new plan.functions.Evaluator(partition)
  private lazy val process = ProcessMemory.current
  private var memory: Option[TaskMemory] = None
  @volatile private var isCancelled = false

  def nextStream(input: Int): Long = {
    close(inputStreams(input).toInt)
    inputStreams(input) = inputs.nextStream(input).fold(NoHandle)(add(streams, _))
    inputStreams(input)
  }

  def read(stream: Int, address: Long, capacity: Long): Long =
    streams(stream).read(address, capacity)

  def reportDamage(stream: Int, address: Long, size: Long): Unit = {
    val input = inputStreams.indexOf(stream.toLong)
    if (input < 0) raise(NativeException.Corrupt, address, size)
    inputs(input).reportDamage(text(address, size))
  }

  def close(handle: Int): Unit = {
    streams.remove(handle).foreach(stream => Utils.tryLogNonFatalError(stream.close()))
    spills.remove(handle).foreach(spill => Utils.tryLogNonFatalError(spill.delete()))
  }

  def readFile(input: Int, offset: Long, address: Long, size: Long): Unit =
    inputs(input).readFile(offset, Engine.buffer(address, size))

  def openSplitRows(input: Int, isResumed: Boolean): Long =
    add(streams, inputs(input).openSplitRows(isResumed))

  def createSpill(): Long = add(spills, new SpillFile)

  def writeSpill(spill: Int, address: Long, size: Long): Unit = {
    checkCancelled()
    if (size > 0) spills(spill).write(address, size) else spills(spill).open().close()
  }

  def openSpill(spill: Int): Long = add(streams, spills(spill).open())

  def evaluate(function: Int, address: Long, size: Long): Long =
    add(streams, HostStream.ofBytes(functions.evaluate(function, bytes(address, size))))

  /** Outside a Spark task nothing is budgeted, as with Spark's own work on the driver. */
  def acquireMemory(wanted: Long): Long = {
    if (memory.isEmpty && context != null) memory = Some(TaskMemory(context, giveBack))
    memory.fold(wanted)(_.acquire(wanted, plan.exchangesRows))
  }

  def releaseMemory(size: Long): Unit = memory.foreach(_.release(size))

  def checkCancelled(): Unit = {
    if (context != null) context.killTaskIfInterrupted()
    if (isCancelled) throw new TaskKilledException("The task ended while SNE was running")
    if (context != null) process.check()
  }

  /** Throws the engine's own failure. */
  def raise(status: Int, address: Long, size: Long): Unit =
    throw new NativeException(status, text(address, size))

  /** May be called from any thread. */
  def cancel(): Unit = isCancelled = true

  def closeAll(): Unit = {
    (streams.keys.toList ++ spills.keys).foreach(handle => close(handle.toInt))
    inputs.closeAll()
  }

  private def add[T](table: mutable.LongMap[T], value: T): Long = {
    handleCount = handleCount % Int.MaxValue + 1
    table(handleCount) = value
    handleCount
  }

  private def bytes(address: Long, size: Long): Array[Byte] = {
    val copy = new Array[Byte](Math.toIntExact(size))
    Platform.copyMemory(null, address, copy, Platform.BYTE_ARRAY_OFFSET, size)
    copy
  }

  private def text(address: Long, size: Long): String =
    new String(bytes(address, size), StandardCharsets.UTF_8)
}

private object Host {
  private final val NoHandle = -1L
}
