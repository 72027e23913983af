package org.apache.spark.sql.sne.native

import java.nio.ByteBuffer

/** The JNI library's functions, which engine/jni/engine.c registers. See [[NativeLibrary]]. */
private[native] object Engine {
  @native def open(
      host: Host,
      planId: Array[Byte],
      plan: Array[Byte],
      partition: Int,
      skippedNodes: Array[Byte]): Long

  /** Sets `piece` to its address, size, partition and row count. */
  @native def next(host: Host, task: Long, piece: Array[Long]): Unit

  /** Has the task release about `wanted` bytes. It may be called from within `next`. */
  @native def spill(host: Host, task: Long, wanted: Long): Unit

  /** Writes the task's counters and frees it. */
  @native def close(host: Host, task: Long, counters: Array[Long]): Unit

  @native def buffer(address: Long, size: Long): ByteBuffer

  /** Gives the system back the pages of an array that holds nothing but zeros. */
  @native def discardZeros(zeros: Array[Byte]): Unit

  @native def memoryInUse(): Long
  @native def memoryShared(): Long
  @native def releaseIdle(milliseconds: Int): Unit
  @native def instructionSet(): String
}
