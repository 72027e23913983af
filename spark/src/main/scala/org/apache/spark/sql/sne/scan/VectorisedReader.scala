package org.apache.spark.sql.sne.scan

import scala.util.control.NonFatal

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.mapred.FileSplit
import org.apache.hadoop.mapreduce.TaskAttemptID
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl
import org.apache.parquet.hadoop.ParquetInputFormat

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.execution.datasources.{
  DataSourceUtils,
  PartitionedFile,
  RecordReaderIterator
}
import org.apache.spark.sql.execution.datasources.parquet._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.shims.ScanShims
import org.apache.spark.sql.types.StructType

/**
 * Opens Spark's vectorised reader, with no filter, as its Parquet format does. That broadcasts a
 * configuration for each scan, which is too costly for a reader that most scans never use.
 *
 * @param readerSettings what Spark adds to the Hadoop configuration for its reader
 * @param int96Zone the zone to convert from, if Spark is to adjust other writers' INT96 values
 */
private[scan] final class VectorisedReader private (
    fileSchema: StructType,
    partitionSchema: StructType,
    readerSettings: Map[String, String],
    datetimeRebaseMode: String,
    int96RebaseMode: String,
    int96Zone: Option[String],
    batchSize: Int,
    hadoop: HadoopSettings)
    extends (PartitionedFile => Iterator[InternalRow])
    with Serializable {

  override def apply(file: PartitionedFile): Iterator[InternalRow] = {
    val configuration = new Configuration(hadoop.configuration)
    readerSettings.foreach { case (key, value) => configuration.set(key, value) }
    configuration.set(ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA, fileSchema.json)
    val opened = new ScanShims.OpenedFile(configuration, file)
    try {
      val metadata = opened.footer.getFileMetaData
      val properties = metadata.getKeyValueMetaData
      val datetimes = DataSourceUtils.datetimeRebaseSpec(properties.get, datetimeRebaseMode)
      val int96 = DataSourceUtils.int96RebaseSpec(properties.get, int96RebaseMode)
      val zone = int96Zone.filterNot(_ => metadata.getCreatedBy.startsWith("parquet-mr"))
      val reader = new VectorizedParquetRecordReader(
        zone.map(DateTimeUtils.getZoneId).orNull,
        datetimes.mode.toString,
        datetimes.timeZone,
        int96.mode.toString,
        int96.timeZone,
        false,
        batchSize)
      opened.handTo(
        reader,
        new FileSplit(file.toPath, file.start, file.length, Array.empty[String]),
        new TaskAttemptContextImpl(configuration, new TaskAttemptID))
      reader.initBatch(partitionSchema, file.partitionValues)
      new RecordReaderIterator(reader).asInstanceOf[RecordReaderIterator[InternalRow]]
    } catch {
      case NonFatal(error) =>
        opened.close()
        throw error
    }
  }
}

private[scan] object VectorisedReader {
  private val ReaderEntries = List(
    SQLConf.NESTED_SCHEMA_PRUNING_ENABLED,
    SQLConf.CASE_SENSITIVE,
    SQLConf.PARQUET_BINARY_AS_STRING,
    SQLConf.PARQUET_INT96_AS_TIMESTAMP,
    SQLConf.PARQUET_INFER_TIMESTAMP_NTZ_ENABLED,
    SQLConf.LEGACY_PARQUET_NANOS_AS_LONG) ++ ScanShims.ReaderEntries

  def apply(
      fileSchema: StructType,
      partitionSchema: StructType,
      scanOptions: Map[String, String],
      settings: SQLConf,
      hadoop: HadoopSettings): VectorisedReader = {
    val options = new ParquetOptions(scanOptions, settings)
    val readerSettings = Map(
      ParquetInputFormat.READ_SUPPORT_CLASS -> classOf[ParquetReadSupport].getName,
      SQLConf.SESSION_LOCAL_TIMEZONE.key -> settings.sessionLocalTimeZone) ++
      ReaderEntries.map(entry => entry.key -> settings.getConf(entry).toString)
    new VectorisedReader(
      fileSchema,
      partitionSchema,
      readerSettings,
      options.datetimeRebaseModeInRead,
      options.int96RebaseModeInRead,
      Option.when(settings.isParquetINT96TimestampConversion)(settings.sessionLocalTimeZone),
      settings.parquetVectorizedReaderBatchSize,
      hadoop)
  }
}
