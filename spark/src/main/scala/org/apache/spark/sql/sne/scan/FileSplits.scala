package org.apache.spark.sql.sne.scan

import scala.util.Try
import scala.util.control.NonFatal

import org.apache.hadoop.fs.FSDataInputStream

import org.apache.spark.Partition
import org.apache.spark.sql.execution.datasources.{FilePartition, PartitionedFile}
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.sne.proto.FileSplit
import org.apache.spark.sql.sne.shims.ScanShims
import org.apache.spark.sql.sne.translate.Literals

/**
 * Splits that Spark listed, and that are read as local files or through Hadoop.
 *
 * @param isLeftToSpark whether the engine is to read none of them itself
 * @param ignoresDamage then the engine reads each split twice, which pays only for a local file
 */
private[scan] final case class FileSplits(
    constants: Seq[SplitConstant],
    hadoop: HadoopSettings,
    sparkReader: SparkSplitReader,
    isLeftToSpark: Boolean = false,
    ignoresDamage: Boolean = false,
    deletions: Option[DeletionVectors] = None)
    extends SplitReader {

  override def splitsOf(partitions: Iterator[Partition]): Iterator[Split] = {
    lazy val readBySpark = sparkReader.open()
    partitions.flatMap(_.asInstanceOf[FilePartition].files).map(new HadoopSplit(_, readBySpark(_)))
  }

  private final class HadoopSplit(file: PartitionedFile, readBySpark: PartitionedFile => HostStream)
      extends Split {
    private var remote: Option[FSDataInputStream] = None

    override def describe(): FileSplit.Builder = {
      val split = FileSplit.newBuilder().setStart(file.start).setLength(file.length)
      for (constant <- constants) {
        split.addConstants(Literals.translate(constant.valueIn(file), constant.dataType))
      }
      val uri = file.pathUri
      val isLocal = hadoop.hasStockLocalFiles && uri.getScheme == "file" && uri.getAuthority == null
      if (isLeftToSpark || ignoresDamage && !isLocal ||
        !deletions.forall(_.addTo(split, file, hadoop))) {
        split.setIsLeftToHost(true)
      } else if (isLocal) {
        split.setLocalPath(uri.getPath).setFileSize(file.fileSize)
      } else {
        // The engine leaves an empty file to Spark, which then reports why it cannot be opened.
        split.setFileSize(Try(openRemote()).getOrElse(0L))
      }
    }

    /** Gives the file's size now, which need not be that of the listing. */
    private def openRemote(): Long = {
      val path = file.toPath
      val fileSystem = path.getFileSystem(hadoop.configuration)
      val status = fileSystem.getFileStatus(path)
      remote = Some(fileSystem.openFile(path).withFileStatus(status).build().get())
      status.getLen
    }

    override def readFully(offset: Long, buffer: Array[Byte], size: Int): Unit =
      try remote.get.readFully(offset, buffer, 0, size)
      catch {
        case NonFatal(error) => throw ScanShims.readError(file.urlEncodedPath, error)
      }

    override def openRows(isResumed: Boolean): HostStream = readBySpark(file)

    override def close(): Unit =
      try remote.foreach(_.close())
      finally remote = None
  }
}
