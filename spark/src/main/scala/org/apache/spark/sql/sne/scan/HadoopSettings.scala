package org.apache.spark.sql.sne.scan

import java.util.{HashMap => JHashMap, LinkedHashMap, Map => JMap}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.FileSystem

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.util.SerializableConfiguration

/**
 * A scan's Hadoop configuration, which executors fetch only if they go through Hadoop.
 *
 * @param hasStockLocalFiles whether `file:` paths mean plain files with Hadoop's checksums
 */
private[scan] final class HadoopSettings(
    broadcast: Broadcast[SerializableConfiguration],
    val hasStockLocalFiles: Boolean)
    extends Serializable {

  /** Shared by all tasks, so not to be changed. */
  def configuration: Configuration = broadcast.value.value
}

/** A broadcast takes tens of milliseconds, so scans with equal configurations share one. */
private[scan] object HadoopSettings {
  private val MaxKept = 16
  private val StockLocalFileSystems =
    Set("org.apache.hadoop.fs.LocalFileSystem", "org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem")

  private type Key = (String, Long, JMap[String, String])

  private val recent = new LinkedHashMap[Key, HadoopSettings](MaxKept, 0.75f, true) {
    override def removeEldestEntry(eldest: JMap.Entry[Key, HadoopSettings]): Boolean =
      size > MaxKept
  }

  def isStockLocal(fileSystem: Class[_]): Boolean = StockLocalFileSystems(fileSystem.getName)

  def apply(context: SparkContext, configuration: Configuration): HadoopSettings = {
    val entries = new JHashMap[String, String](2 * configuration.size)
    configuration.forEach { entry =>
      val _ = entries.put(entry.getKey, entry.getValue)
    }
    recent.synchronized {
      recent.computeIfAbsent(
        (context.applicationId, context.startTime, entries),
        _ =>
          new HadoopSettings(
            context.broadcast(new SerializableConfiguration(configuration)),
            isStockLocal(FileSystem.getFileSystemClass("file", configuration))))
    }
  }
}
