package org.apache.spark.sql.sne.native

import java.lang.management.ManagementFactory
import java.lang.ref.SoftReference
import java.util.concurrent.TimeUnit

import scala.collection.mutable
import scala.jdk.CollectionConverters._

/**
 * Heap that is taken but not resident, to pay for native memory: large arrays of zeros whose pages
 * are given back to the system. Shrinking the heap instead takes a full collection, does not stop
 * it from growing again, and fails where the initial size is the maximum, as on Kubernetes.
 *
 * The arrays are held softly, so they are never the cause of running out of heap. There are none
 * but under G1: other collectors move large arrays, which makes them resident again.
 */
private[native] object Ballast {
  private final val ChunkSize = 32L << 20

  /** Less its header, so that an array fills whole G1 regions. */
  private final val ArraySize = ChunkSize.toInt - 64

  /** Making an array touches all its pages, so one is kept a while for the next task. */
  private val KeptNanoseconds = TimeUnit.SECONDS.toNanos(5)

  private val oldGeneration =
    ManagementFactory.getMemoryPoolMXBeans.asScala.find(_.getName == "G1 Old Gen")

  private final class Chunk(val zeros: SoftReference[Array[Byte]], var neededAt: Long)

  private val chunks = mutable.ArrayBuffer.empty[Chunk]

  def size: Long = synchronized {
    chunks.filterInPlace(_.zeros.get() != null)
    chunks.length * ChunkSize
  }

  /** Grows to at least `wanted` bytes, as far as the heap has room to spare. */
  def need(wanted: Long): Unit = synchronized {
    var hasRoom = true
    while (hasRoom && size < wanted) hasRoom = addChunk()
    val now = System.nanoTime()
    chunks.iterator.take(((wanted + ChunkSize - 1) / ChunkSize).toInt).foreach(_.neededAt = now)
  }

  /** Lets go of what has not been needed for a while. */
  def dropUnused(): Unit = synchronized {
    val now = System.nanoTime()
    chunks.filterInPlace(now - _.neededAt < KeptNanoseconds)
  }

  /** Stays well clear of a full heap: on YARN even an error that is caught kills the JVM. */
  private def addChunk(): Boolean = oldGeneration.exists { old =>
    val heap = Runtime.getRuntime.maxMemory()
    val before = size
    if (heap - old.getUsage.getUsed > heap / 4 + ChunkSize) {
      try {
        val zeros = new Array[Byte](ArraySize)
        Engine.discardZeros(zeros)
        chunks += new Chunk(new SoftReference(zeros), System.nanoTime())
      } catch { case _: OutOfMemoryError => () }
    }
    size > before // the collector may have made room by taking the others
  }
}
