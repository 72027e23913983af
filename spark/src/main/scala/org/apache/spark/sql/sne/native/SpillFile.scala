package org.apache.spark.sql.sne.native

import java.io.{FileInputStream, FileOutputStream}
import java.nio.channels.Channels
import java.nio.file.Files

import org.apache.spark.SparkEnv

/** A file in Spark's local directories, encrypted as Spark's own spills are. */
private[native] final class SpillFile {
  private val serializers = SparkEnv.get.serializerManager
  private val (_, file) = SparkEnv.get.blockManager.diskBlockManager.createTempLocalBlock()

  /** For a plain file this is its own channel, which writes native memory without a copy. */
  private val writer =
    Channels.newChannel(serializers.wrapForEncryption(new FileOutputStream(file)))

  def write(address: Long, size: Long): Unit = {
    val bytes = Engine.buffer(address, size)
    while (bytes.hasRemaining) writer.write(bytes)
  }

  /** Ends the writing. */
  def open(): HostStream = {
    writer.close()
    HostStream(serializers.wrapForEncryption(new FileInputStream(file)))
  }

  def delete(): Unit =
    try writer.close()
    finally Files.delete(file.toPath)
}
