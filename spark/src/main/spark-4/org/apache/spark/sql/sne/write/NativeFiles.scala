package org.apache.spark.sql.sne.write

import java.io.OutputStream

import scala.util.control.NonFatal

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.datasources.OutputWriter
import org.apache.spark.sql.sne.native.{NativeTask, RowCursor}

/**
 * The keys of the files that a native task makes. After each, Spark has the file created, and
 * looking for the next key fills it. The query thus runs within `hasNext`, as it does in Spark,
 * which leaves the errors from there as they are and wraps only those of writing.
 */
private[write] final class NativeFiles(task: NativeTask, keyCount: Int, groupBytes: Long)
    extends Iterator[InternalRow] {
  import NativeFiles._

  private var key: Option[InternalRow] = None
  private var currentPath = ""
  private var out: OutputStream = _
  private var rowCount = 0L
  private var bytes = Array.emptyByteArray

  /** Of the latest file to be created. */
  def rowsInFile: Long = rowCount

  override def hasNext: Boolean = {
    try {
      while (key.isEmpty && task.next()) {
        if (task.partition == KeyPiece) {
          key = Some(new RowCursor(task.copyBytes(), task.size).next(new UnsafeRow(keyCount)))
        } else {
          store()
        }
      }
    } catch {
      case WriteFailure(cause) =>
        throw QueryExecutionErrors.taskFailedWhileWritingRowsError(currentPath, cause)
    }
    key.nonEmpty
  }

  override def next(): InternalRow = {
    val current = if (hasNext) key.get else Iterator.empty.next()
    key = None
    current
  }

  /** As parquet-java creates a file, but with a larger buffer. */
  def create(file: String, configuration: Configuration): OutputWriter = {
    val system = new Path(file).getFileSystem(configuration)
    val location = system.makeQualified(new Path(file))
    val blockSize = system.getDefaultBlockSize(location).max(groupBytes)
    val stream =
      system.create(location, false, BufferSize, system.getDefaultReplication(location), blockSize)
    out = stream
    currentPath = file
    rowCount = 0
    new OutputWriter {
      override def path(): String = file
      override def write(row: InternalRow): Unit = ()
      override def close(): Unit = stream.close()
    }
  }

  private def store(): Unit = {
    if (bytes.length < task.size) bytes = new Array[Byte](task.size)
    task.copyTo(bytes)
    WriteFailure.around(out.write(bytes, 0, task.size))
    rowCount += task.rowCount
  }
}

private object NativeFiles {

  /** See `ParquetOutput` in the plan schema. */
  private val KeyPiece = 1

  private val BufferSize = 64 << 10
}

/** Marks an error as one of writing, rather than of the query. */
private[write] final case class WriteFailure(cause: Throwable) extends RuntimeException(cause)

private[write] object WriteFailure {
  def around[T](write: => T): T =
    try write
    catch { case NonFatal(error) => throw WriteFailure(error) }
}
