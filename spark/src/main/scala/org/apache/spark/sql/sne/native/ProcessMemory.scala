package org.apache.spark.sql.sne.native

import java.lang.management.ManagementFactory
import java.nio.file.{Files, Path}
import java.util.concurrent.TimeUnit

import scala.jdk.CollectionConverters._

import com.sun.management.OperatingSystemMXBean

import org.apache.spark.{SparkConf, SparkContext, SparkEnv}
import org.apache.spark.internal.config
import org.apache.spark.internal.config.ConfigEntry
import org.apache.spark.memory.MemoryMode
import org.apache.spark.util.Utils

/**
 * Keeps the heap and the engine together inside the process's limit. Spark's pools do not: they
 * count bytes of a heap that stays resident whether or not it is in use.
 *
 * The engine may have whatever the limit leaves above the JVM's resident memory. Once that is too
 * little, the heap pays: a [[Ballast]] takes as much of it as the engine needs beyond the slack,
 * which is what the limit leaves beside a full heap and the JVM's own needs. So the process is
 * either within its limit or no larger than Spark alone could make it.
 */
private[native] final class ProcessMemory(private val env: SparkEnv) {
  import ProcessMemory._

  private val conf = env.conf
  private val master = conf.get("spark.master")
  private val isLocal = Utils.isLocalMaster(conf)
  private val isOnHeap = env.memoryManager.tungstenMemoryMode == MemoryMode.ON_HEAP
  private val heap = Runtime.getRuntime.maxMemory()

  /** What Spark asks a cluster for, unless the container or the machine has less. */
  private val limit: Long = {
    val system = ManagementFactory.getPlatformMXBean(classOf[OperatingSystemMXBean])
    val overhead = if (isLocal) DriverOverhead else ExecutorOverhead
    val offHeap = if (isOnHeap) 0L else conf.get(config.MEMORY_OFFHEAP_SIZE)
    system.getTotalMemorySize.min(heap + overhead.of(conf, heap) + offHeap)
  }

  /** The JVM's own needs are taken to be Spark's default overhead. */
  private val slack = (limit - heap - (heap / 10).max(384 * MB)).max(0)

  private val slots: Int = {
    val takesAllCores = master.startsWith("spark://") && !conf.contains(config.EXECUTOR_CORES)
    val cores =
      if (isLocal) SparkContext.numDriverCores(master, conf)
      else if (takesAllCores) Runtime.getRuntime.availableProcessors()
      else conf.get(config.EXECUTOR_CORES)
    // A fraction since Spark 4.3.
    (cores / conf.get(config.CPUS_PER_TASK.key, "1").toDouble).toInt.max(1)
  }

  private var granted = 0L
  @volatile private var nextCheck = System.nanoTime()

  private def heapPool: Long =
    env.memoryManager.maxOnHeapStorageMemory + env.memoryManager.onHeapExecutionMemoryUsed

  private def pool: Long =
    if (isOnHeap) heapPool
    else env.memoryManager.maxOffHeapStorageMemory + env.memoryManager.offHeapExecutionMemoryUsed

  /** What Spark's pool lets a task hold when all slots are busy. */
  def taskShare: Long = pool / slots

  /** Sets aside as much of `wanted` as a task that holds `held` may ask Spark's pool for. */
  def reserve(wanted: Long, held: Long): Long = {
    val admitted = synchronized {
      // Broadcast tables belong to no task, so they come off what all tasks together may have.
      val claimed = granted + Engine.memoryShared()
      val withinPool = wanted.min(pool - claimed).max(0)
      val withinLimit = makeRoom(claimed + withinPool) - claimed
      val admitted = wanted.min(withinPool.min(withinLimit).max(TaskFloor - held)).max(0)
      granted += admitted
      admitted
    }
    if (admitted < wanted) Engine.releaseIdle(IdleWhenShortMilliseconds)
    admitted
  }

  def release(size: Long): Unit = synchronized(granted -= size)

  /** Call it often: the heap grows too, and not all that the engine holds was granted. */
  def check(): Unit = if (System.nanoTime() - nextCheck > 0) synchronized {
    nextCheck = System.nanoTime() + CheckNanoseconds
    makeRoom(granted + Engine.memoryShared())
  }

  /** Has the heap pay for `claimed` native bytes if it must, and gives how many there may be. */
  private def makeRoom(claimed: Long): Long = {
    val inUse = Engine.memoryInUse()
    val native = claimed.max(inUse)
    if (native <= slack) return slack
    val room = limit - Margin - (residentBytes() - inUse)
    // The room that the ballast has made is no reason to let it go.
    if (native > room - Ballast.size) Ballast.need((native - slack + Margin).min(heapPool))
    // With a heap that is larger than the limit, a ballast bounds nothing.
    if (limit > heap) room.max(slack + Ballast.size) else room
  }
}

private[native] object ProcessMemory {
  private final val MB = 1L << 20

  /** For mapped files, and for what the process gains between two checks. */
  private final val Margin = 64 * MB
  private val CheckNanoseconds = TimeUnit.MILLISECONDS.toNanos(20)

  /** Longer than the gap between two tasks of a stage, which share their broadcast tables. */
  private final val IdleWhenShortMilliseconds = 200

  /** What a task may always ask for, so that a full process slows it but never stalls it. */
  private final val TaskFloor = 32 * MB

  private final class Overhead(
      fixed: ConfigEntry[Option[Long]],
      factor: ConfigEntry[Double],
      leastKey: String) {
    def of(conf: SparkConf, heap: Long): Long = {
      val least = conf.getSizeAsMb(leastKey, "384m") * MB
      conf.get(fixed).fold((heap * conf.get(factor)).toLong.max(least))(_ * MB)
    }
  }

  private val ExecutorOverhead = new Overhead(
    config.EXECUTOR_MEMORY_OVERHEAD,
    config.EXECUTOR_MEMORY_OVERHEAD_FACTOR,
    "spark.executor.minMemoryOverhead")

  private val DriverOverhead = new Overhead(
    config.DRIVER_MEMORY_OVERHEAD,
    config.DRIVER_MEMORY_OVERHEAD_FACTOR,
    "spark.driver.minMemoryOverhead")

  private var instance: ProcessMemory = _

  /** A driver's process may run one application after another. */
  def current: ProcessMemory = synchronized {
    if (instance == null || (instance.env ne SparkEnv.get))
      instance = new ProcessMemory(SparkEnv.get)
    instance
  }

  /** For a timer: a task may hold native memory for long without entering the engine. */
  def review(): Unit = {
    synchronized(Option(instance)).foreach(_.check())
    Ballast.dropUnused()
  }

  /** Without the page cache, which the system can take back. */
  private def residentBytes(): Long = {
    val status = Files.readAllLines(Path.of("/proc/self/status")).asScala
    def field(name: String): Long =
      status.filter(_.startsWith(name)).map(_.filter(_.isDigit).toLong << 10).sum
    // ZGC's heap is shared memory, and is counted once for each of its mappings.
    field("RssAnon:") + field("RssShmem:").min(Runtime.getRuntime.totalMemory())
  }
}
