package org.apache.spark.sql.sne.native

import java.lang.management.ManagementFactory
import java.lang.ref.SoftReference

import scala.collection.mutable
import scala.jdk.CollectionConverters._

/**
 * Heap that is taken but not resident, to pay for native memory: large arrays of zeros whose pages
 * are given back to the system. Shrinking the heap instead takes a full collection, does not stop
 * it from growing again, and fails where the initial size is the maximum, as on Kubernetes.
 *
 * The arrays are held softly, so they are never the cause of running out of heap.
 */
private[native] object Ballast {

  /** With its header, an array fills whole G1 regions of any size. */
  private final val ChunkSize = (32 << 20) - 64

  /** Other collectors move large arrays, which makes them resident again. */
  val isEffective: Boolean =
    ManagementFactory.getGarbageCollectorMXBeans.asScala.exists(_.getName.startsWith("G1"))

  private val chunks = mutable.ArrayBuffer.empty[SoftReference[Array[Byte]]]
  private var neededChunks = 0
  private var recentPeak = 0

  /** Grows to about `size` bytes. What is no longer needed stays a while, for the next task. */
  def need(size: Long): Unit = synchronized {
    val count = (size / ChunkSize).toInt.max(0)
    if (count > neededChunks) {
      chunks.filterInPlace(_.get() != null)
      // A heap with no room for another array has no idle part to give up.
      try for (_ <- chunks.length until count) addChunk()
      catch { case _: OutOfMemoryError => () }
    }
    neededChunks = count
    recentPeak = recentPeak.max(count)
  }

  /** Lets go of what has not been needed since the last call. */
  def dropUnused(): Unit = synchronized {
    neededChunks = if (Engine.memoryInUse() == 0) 0 else neededChunks
    chunks.takeInPlace(recentPeak)
    recentPeak = neededChunks
  }

  private def addChunk(): Unit = {
    val zeros = new Array[Byte](ChunkSize)
    Engine.discardZeros(zeros)
    chunks += new SoftReference(zeros)
  }
}
