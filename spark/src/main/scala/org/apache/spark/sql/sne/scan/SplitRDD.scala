package org.apache.spark.sql.sne.scan

import java.nio.ByteBuffer

import scala.collection.immutable.ArraySeq
import scala.util.Try
import scala.util.control.NonFatal

import org.apache.hadoop.fs.FSDataInputStream

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.datasources.{FilePartition, PartitionedFile}
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.sne.proto.FileSplit
import org.apache.spark.sql.sne.stage.{SharedInput, TaskInput}
import org.apache.spark.sql.sne.translate.Literals
import org.apache.spark.util.Utils

/**
 * What a task needs to read any of a scan's splits.
 *
 * @param isLeftToSpark whether the engine is to read none of them itself
 * @param ignoresDamage then the engine reads each split twice, which pays only for a local file
 */
private[scan] final case class SplitAccess(
    constants: Seq[SplitConstant],
    hadoop: HadoopSettings,
    sparkReader: SparkSplitReader,
    isLeftToSpark: Boolean,
    ignoresDamage: Boolean)

/** The splits of each of a scan's partitions, as an input of a native stage. */
private[scan] final class SplitRDD(
    context: SparkContext,
    @transient private val filePartitions: Seq[FilePartition],
    access: SplitAccess)
    extends RDD[TaskInput](context, Nil) {

  override protected def getPartitions: Array[Partition] = filePartitions.toArray

  override protected def getPreferredLocations(split: Partition): Seq[String] =
    ArraySeq.unsafeWrapArray(split.asInstanceOf[FilePartition].preferredLocations())

  override def compute(split: Partition, task: TaskContext): Iterator[TaskInput] =
    Iterator.single(new SplitInput(split.asInstanceOf[FilePartition].files.iterator, access))
}

/** All the splits of a scan, as an input that every task has. */
private[scan] final class AllSplits(files: Array[PartitionedFile], access: SplitAccess)
    extends SharedInput {
  override def open(): TaskInput = new SplitInput(files.iterator, access)
}

private final class SplitInput(files: Iterator[PartitionedFile], access: SplitAccess)
    extends TaskInput {
  import access.hadoop

  private lazy val readBySpark = access.sparkReader.open()
  private var file: PartitionedFile = _
  private var remote: FSDataInputStream = _
  private var transfer = Array.emptyByteArray

  override def nextStream(): Option[HostStream] = {
    close()
    files.nextOption().map { next =>
      file = next
      HostStream.ofBytes(describe().toByteArray)
    }
  }

  private def describe(): FileSplit = {
    val split = FileSplit.newBuilder().setStart(file.start).setLength(file.length)
    for (constant <- access.constants) {
      split.addConstants(Literals.translate(constant.valueIn(file), constant.dataType))
    }
    val uri = file.pathUri
    val isLocal = hadoop.hasStockLocalFiles && uri.getScheme == "file" && uri.getAuthority == null
    if (access.isLeftToSpark || access.ignoresDamage && !isLocal) {
      split.setIsLeftToHost(true).build()
    } else if (isLocal) {
      split.setLocalPath(uri.getPath).setFileSize(file.fileSize).build()
    } else {
      // The engine leaves an empty file to Spark, which then reports why it cannot be opened.
      split.setFileSize(Try(openRemote()).getOrElse(0L)).build()
    }
  }

  /** Gives the file's size now, which need not be that of the listing. */
  private def openRemote(): Long = {
    val path = file.toPath
    val fileSystem = path.getFileSystem(hadoop.configuration)
    val status = fileSystem.getFileStatus(path)
    remote = fileSystem.openFile(path).withFileStatus(status).build().get()
    status.getLen
  }

  override def readFile(offset: Long, buffer: ByteBuffer): Unit =
    try {
      val size = buffer.remaining
      if (transfer.length < size) transfer = new Array[Byte](size)
      remote.readFully(offset, transfer, 0, size)
      val _ = buffer.put(transfer, 0, size)
    } catch {
      case NonFatal(error) => throw FileDataSourceV2.attachFilePath(file.urlEncodedPath, error)
    }

  override def openSplitRows(): HostStream = {
    close()
    readBySpark(file)
  }

  override def close(): Unit = {
    Utils.closeQuietly(remote)
    remote = null
  }
}
