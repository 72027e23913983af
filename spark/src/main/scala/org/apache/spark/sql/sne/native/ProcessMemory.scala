package org.apache.spark.sql.sne.native

import java.lang.management.ManagementFactory
import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._

import com.sun.management.OperatingSystemMXBean

import org.apache.spark.{SparkContext, SparkEnv}
import org.apache.spark.internal.config
import org.apache.spark.memory.MemoryMode
import org.apache.spark.util.Utils

/**
 * Keeps the heap and the engine together inside the process's limit. Spark's pools do not: they
 * count bytes of a heap that stays resident whether or not it is in use.
 *
 * Native memory first takes the slack, which is what the limit leaves beside a full heap and the
 * JVM's own needs. By default an executor has none, so beyond it the heap pays, through a
 * [[Ballast]] of the same size. Where that cannot work, the engine gets what the limit leaves above
 * the JVM's resident memory, measured at each grant.
 */
private[native] final class ProcessMemory(private val env: SparkEnv) {
  import ProcessMemory._

  private val conf = env.conf
  private val master = conf.get("spark.master")
  private val isLocal = Utils.isLocalMaster(conf)
  private val isOnHeap = env.memoryManager.tungstenMemoryMode == MemoryMode.ON_HEAP
  private val heap = Runtime.getRuntime.maxMemory()

  /** The container's or else the machine's memory and, on an executor, what it was given. */
  private val limit: Long = {
    val system = ManagementFactory.getPlatformMXBean(classOf[OperatingSystemMXBean])
    val overhead = conf.get(config.EXECUTOR_MEMORY_OVERHEAD).map(_ * MB).getOrElse {
      val share = (heap * conf.get(config.EXECUTOR_MEMORY_OVERHEAD_FACTOR)).toLong
      share.max(conf.get(config.EXECUTOR_MIN_MEMORY_OVERHEAD) * MB)
    }
    val offHeap = if (isOnHeap) 0L else conf.get(config.MEMORY_OFFHEAP_SIZE)
    system.getTotalMemorySize.min(if (isLocal) Long.MaxValue else heap + overhead + offHeap)
  }

  /** The JVM's own needs are taken to be Spark's default overhead. */
  private val slack = limit - heap - (heap / 10).max(384 * MB)

  /** A ballast needs a heap that fits the limit, and a pool that keeps Spark off its part of it. */
  private val usesBallast = isOnHeap && Ballast.isEffective && limit > heap

  private val slots: Int = {
    val takesAllCores = master.startsWith("spark://") && !conf.contains(config.EXECUTOR_CORES)
    val cores =
      if (isLocal) SparkContext.numDriverCores(master, conf)
      else if (takesAllCores) Runtime.getRuntime.availableProcessors()
      else conf.get(config.EXECUTOR_CORES)
    (cores / conf.get(config.CPUS_PER_TASK)).max(1)
  }

  private var granted = 0L

  private def pool: Long = {
    val manager = env.memoryManager
    if (isOnHeap) manager.maxOnHeapStorageMemory + manager.onHeapExecutionMemoryUsed
    else manager.maxOffHeapStorageMemory + manager.offHeapExecutionMemoryUsed
  }

  /** What Spark's pool lets a task hold when all slots are busy. */
  def taskShare: Long = pool / slots

  /** How much of `wanted` a task that holds `held` may ask Spark's pool for. */
  def admit(wanted: Long, held: Long): Long = {
    // Broadcast tables belong to no task, so they come off what all tasks together may have.
    val native = synchronized(granted) + Engine.memoryShared()
    val withinLimit =
      if (usesBallast || native + wanted <= slack) wanted
      else (limit - Margin - (residentBytes() - Engine.memoryInUse())).max(slack) - native
    wanted.min(withinLimit.min(pool - native).max(TaskFloor - held))
  }

  /** Records a grant or, if negative, its return. */
  def add(size: Long): Unit = {
    val total = synchronized {
      granted += size
      granted
    }
    if (usesBallast) {
      val native = (total + Engine.memoryShared()).max(Engine.memoryInUse())
      Ballast.need((native - slack.max(0)).min(pool))
    }
  }
}

private[native] object ProcessMemory {
  private final val MB = 1L << 20
  private final val Margin = 64 * MB

  /** What a task may always ask for, so that a full process slows it but never stalls it. */
  private final val TaskFloor = 32 * MB

  private var instance: ProcessMemory = _

  /** A driver's process may run one application after another. */
  def current: ProcessMemory = synchronized {
    if (instance == null || (instance.env ne SparkEnv.get))
      instance = new ProcessMemory(SparkEnv.get)
    instance
  }

  /** Without the page cache, which the system can take back. */
  private def residentBytes(): Long = {
    val status = Files.readAllLines(Path.of("/proc/self/status")).asScala
    status.filter(_.startsWith("RssAnon:")).map(_.filter(_.isDigit).toLong << 10).sum
  }
}
