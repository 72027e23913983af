package org.apache.spark.sql.sne.scan

import java.io.InputStream
import java.lang.reflect.{InvocationHandler, Method, Proxy}
import java.util.Collections
import java.util.function.{Function => JFunction, LongConsumer}

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.commons.io.IOUtils
import org.apache.hadoop.fs.{FileSystem, Path}

import org.apache.spark.Partition
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection}
import org.apache.spark.sql.connector.read.{InputPartition, PartitionReader, PartitionReaderFactory}
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition
import org.apache.spark.sql.sne.native.HostStream
import org.apache.spark.sql.sne.proto.FileSplit
import org.apache.spark.sql.sne.shims.MinorShims
import org.apache.spark.sql.sne.translate.Literals
import org.apache.spark.sql.types.DataType

/** A column of Iceberg's scan, with the ids of all the fields within it. */
private[scan] final case class IcebergColumn(
    id: Int,
    icebergType: String,
    dataType: DataType,
    nestedIds: Set[Int])

/**
 * Makes a split of each of Iceberg's `FileScanTask`s.
 *
 * @param connector Iceberg's readers, and the engine's columns bound to their rows
 */
private[scan] final class IcebergSplits(
    columns: Seq[IcebergColumn],
    connector: Packed[(PartitionReaderFactory, Seq[Expression])])
    extends SplitReader {

  override def splitsOf(partitions: Iterator[Partition]): Iterator[Split] = {
    lazy val reader = {
      val (factory, definitions) = connector.unpack()
      new IcebergReader(factory, definitions)
    }
    for {
      partition <- partitions.collect { case planned: DataSourceRDDPartition => planned }
      group <- MinorShims.inputsOf(partition).iterator.map(Foreign(_))
      task <- group("taskGroup")("tasks").items
    } yield new IcebergSplit(group, task, columns, reader)
  }
}

/** Files are opened through the scan's own `FileIO`, which has the table's credentials. */
private final class IcebergSplit(
    group: Foreign,
    task: Foreign,
    columns: Seq[IcebergColumn],
    reader: => IcebergReader)
    extends Split {
  private val file = task("file")
  private var remote: Option[Foreign] = None

  /** Iceberg's reader takes a split that fails here, and reports why. */
  override def describe(): FileSplit.Builder = {
    val split = FileSplit.newBuilder()
    split.setStart(task("start").as[Long]).setLength(task("length").as[Long])
    val isNative = Try(isPlain && addPartition(split) && { addDeletes(split); open(split); true })
    split.setIsLeftToHost(!isNative.getOrElse(false))
  }

  /** Iceberg keeps a delete file that serves many data files in a cache, for its own reader. */
  private def isPlain: Boolean =
    file("format").toString == "PARQUET" && file("keyMetadata").isNull &&
      task("deletes").items.forall { deletes =>
        deletes("content").toString == "POSITION_DELETES" && deletes("keyMetadata").isNull &&
        task.static("org.apache.iceberg.util.ContentFileUtil", "isFileScoped", deletes).as[Boolean]
      }

  /**
   * A column that the file is partitioned by has the partition's value. False if that is a struct's
   * field, or of the type that the column had at another time.
   */
  private def addPartition(split: FileSplit.Builder): Boolean = {
    val spec = task("spec")
    val types = spec("partitionType")("fields").items.map(_("type")).toVector
    spec("fields").items.zipWithIndex.forall { case (field, index) =>
      val source = field("sourceId").as[Int]
      val position = columns.indexWhere(_.id == source)
      if (!field("transform")("isIdentity").as[Boolean]) true
      else if (position < 0) !columns.exists(_.nestedIds(source))
      else if (types(index).toString != columns(position).icebergType) false
      else {
        val stored = file("partition")("get", index, classOf[AnyRef])
        val value =
          task.static("org.apache.iceberg.spark.SparkUtil", "internalToSpark", types(index), stored)
        val constant = Literals.translate(value.value, columns(position).dataType)
        split.addOverrides(FileSplit.Override.newBuilder().setPosition(position).setValue(constant))
        true
      }
    }
  }

  private def addDeletes(split: FileSplit.Builder): Unit = if (task("deletes").items.nonEmpty) {
    val openFile: JFunction[AnyRef, AnyRef] = deletes => inputOf(Foreign(deletes)).value
    val loader = task
      .sibling("org.apache.iceberg.data.BaseDeleteLoader")
      .getConstructor(classOf[JFunction[_, _]])
      .newInstance(openFile)
    val rows =
      Foreign(loader.asInstanceOf[AnyRef])("loadPositionDeletes", task("deletes"), file("location"))
    Connectors.delete(split)(delete => rows("forEach", (delete(_)): LongConsumer))
  }

  private def inputOf(content: Foreign): Foreign =
    group("io")("newInputFile", content("location"), content("fileSizeInBytes"))

  private def open(split: FileSplit.Builder): Unit = {
    val input = inputOf(file)
    split.setFileSize(file("fileSizeInBytes").as[Long])
    localPath(input) match {
      case Some(path) => val _ = split.setLocalPath(path)
      case None => remote = Some(input("newStream"))
    }
  }

  private def localPath(input: Foreign): Option[String] = for {
    hadoop <- Some(input).filter(_.className == "org.apache.iceberg.hadoop.HadoopInputFile")
    fileSystem = hadoop("getFileSystem").as[FileSystem]
    if HadoopSettings.isStockLocal(fileSystem.getClass)
    uri = fileSystem.makeQualified(hadoop("getPath").as[Path]).toUri
    if uri.getAuthority == null
  } yield uri.getPath

  override def readFully(offset: Long, buffer: Array[Byte], size: Int): Unit = remote.foreach {
    case ranges if isRangeReadable(ranges) => ranges("readFully", offset, buffer, 0, size)
    case stream =>
      stream("seek", offset)
      IOUtils.readFully(stream.as[InputStream], buffer, 0, size)
  }

  private def isRangeReadable(stream: Foreign): Boolean =
    task.sibling("org.apache.iceberg.io.RangeReadable").isInstance(stream.value)

  override def openRows(isResumed: Boolean): HostStream = {
    val alone = task
      .sibling("org.apache.iceberg.BaseScanTaskGroup")
      .getConstructor(classOf[java.util.Collection[_]])
      .newInstance(Collections.singletonList(if (isResumed) unfiltered else task.value))
    reader.open(group.updated("taskGroup", alone.asInstanceOf[AnyRef]).as[InputPartition])
  }

  /** The task without the filter by which Iceberg's reader skips row groups. */
  private def unfiltered: AnyRef = {
    val kind = task.sibling("org.apache.iceberg.FileScanTask")
    val everything = task.static("org.apache.iceberg.expressions.Expressions", "alwaysTrue").value
    val handler = new InvocationHandler {
      override def invoke(proxy: Any, method: Method, arguments: Array[AnyRef]): AnyRef =
        if (method.getName == "residual") everything else method.invoke(task.value, arguments: _*)
    }
    Proxy.newProxyInstance(kind.getClassLoader, Array[Class[_]](kind), handler)
  }

  override def close(): Unit =
    try remote.foreach(_.as[InputStream].close())
    finally remote = None
}

/** Has Iceberg read a partition. Serves one task. */
private final class IcebergReader(factory: PartitionReaderFactory, columns: Seq[Expression]) {
  private val project = UnsafeProjection.create(columns)

  def open(partition: InputPartition): HostStream =
    if (factory.supportColumnarReads(partition)) {
      stream(factory.createColumnarReader(partition))(_.flatMap(_.rowIterator.asScala))
    } else {
      stream(factory.createReader(partition))(identity)
    }

  private def stream[T](reader: PartitionReader[T])(
      toRows: Iterator[T] => Iterator[InternalRow]): HostStream = new HostStream {
    private val items = Iterator.continually(reader.next()).takeWhile(identity).map(_ => reader.get)
    private val rows =
      HostStream.ofRows(toRows(items).map(project), columns.map(_.dataType).toArray)

    override def read(address: Long, capacity: Long): Long = rows.read(address, capacity)
    override def close(): Unit = reader.close()
  }
}
