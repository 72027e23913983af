package org.apache.spark.sql.sne.exchange

import java.io.{File, FileOutputStream, OutputStream}
import java.nio.ByteBuffer
import java.nio.channels.{Channels, FileChannel}

import scala.util.Using

import org.apache.spark.{ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.IndexShuffleBlockResolver
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.sne.shims.{MapOutputWriter, MinorShims, ShuffleShims}
import org.apache.spark.util.collection.OpenHashSet

/** Writes a native task's pieces, which come in partition order, as one of Spark's map outputs. */
private[exchange] final class ShuffleWriter(metrics: ShuffleMetrics) extends MapOutputWriter {

  override protected def writeTask(
      task: NativeTask,
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext,
      throughManager: Iterator[(Any, Any)] => MapStatus): MapStatus = {
    val resolver = MinorShims.blockResolver.asInstanceOf[IndexShuffleBlockResolver]
    val shuffleId = dependency.shuffleId
    // Spark deletes the files of the map ids that are listed here.
    val mapIds =
      resolver.taskIdMapsForShuffle.computeIfAbsent(shuffleId, _ => new OpenHashSet[Long])
    mapIds.synchronized(mapIds.add(mapId))

    val lengths = new Array[Long](dependency.partitioner.numPartitions)
    val file = resolver.createTempFile(resolver.getDataFile(shuffleId, mapId))
    try {
      val sink = new FileSink(file)
      val rowCount = Using.resource(sink)(writePartitions(task, _, lengths))
      val start = System.nanoTime()
      resolver.writeMetadataFileAndCommit(shuffleId, mapId, lengths, Array.emptyLongArray, file)
      val written = context.taskMetrics().shuffleWriteMetrics
      written.incBytesWritten(sink.size)
      written.incWriteTime(sink.nanoseconds + System.nanoTime() - start)
      metrics.reportWrite(context, rowCount)
    } finally {
      file.delete()
    }
    ShuffleShims.mapStatus(dependency, lengths, mapId)
  }

  private def writePartitions(task: NativeTask, sink: FileSink, lengths: Array[Long]): Long = {
    val serializers = SparkEnv.get.serializerManager
    var rowCount = 0L
    var hasPiece = task.next()
    while (hasPiece) {
      val partition = task.partition
      val start = sink.size
      // Each partition is fetched, and so encrypted, by itself.
      val encrypted = Option.when(serializers.encryptionEnabled) {
        Channels.newChannel(serializers.wrapForEncryption(sink.stream))
      }
      while (hasPiece && task.partition == partition) {
        task.withBuffer[Any](piece => encrypted.fold[Any](sink.put(piece))(_.write(piece)))
        rowCount += task.rowCount
        hasPiece = task.next()
      }
      encrypted.foreach(_.close())
      lengths(partition) = sink.size - start
    }
    sink.flush()
    rowCount
  }
}

private[exchange] object ShuffleWriter {

  /** The map stage's only "record" is its native task, for the writer to drain. */
  object WholeTask extends (NativeTask => Iterator[(Int, NativeTask)]) with Serializable {
    override def apply(task: NativeTask): Iterator[(Int, NativeTask)] = Iterator.single((0, task))
  }
}

/** Gathers small pieces off the heap. The file is made only if there is something to write. */
private final class FileSink(file: File) extends AutoCloseable {
  private val buffer = FileSink.buffers.get().clear()
  private var channel: FileChannel = _

  var size = 0L
  var nanoseconds = 0L

  def put(bytes: ByteBuffer): Unit = {
    size += bytes.remaining
    if (bytes.remaining > buffer.remaining) flush()
    if (bytes.remaining > buffer.remaining) write(bytes) else buffer.put(bytes)
  }

  /** Closing it leaves the sink open. */
  def stream: OutputStream = new OutputStream {
    override def write(byte: Int): Unit = write(Array(byte.toByte))
    override def write(bytes: Array[Byte], offset: Int, length: Int): Unit =
      put(ByteBuffer.wrap(bytes, offset, length))
  }

  def flush(): Unit = {
    write(buffer.flip())
    buffer.clear()
  }

  override def close(): Unit = if (channel != null) channel.close()

  private def write(bytes: ByteBuffer): Unit = {
    val start = System.nanoTime()
    while (bytes.hasRemaining) {
      if (channel == null) channel = new FileOutputStream(file).getChannel
      channel.write(bytes)
    }
    nanoseconds += System.nanoTime() - start
  }
}

private object FileSink {
  private val buffers = ThreadLocal.withInitial(() => ByteBuffer.allocateDirect(256 << 10))
}
