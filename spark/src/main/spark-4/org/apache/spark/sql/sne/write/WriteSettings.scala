package org.apache.spark.sql.sne.write

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.hadoop.conf.Configuration
import org.apache.parquet.column.ParquetProperties._
import org.apache.parquet.hadoop.ParquetOutputFormat._
import org.apache.parquet.hadoop.ParquetWriter.DEFAULT_BLOCK_SIZE
import org.apache.parquet.hadoop.codec.{CodecConfig, ZstandardCodec}
import org.apache.parquet.hadoop.metadata.CompressionCodecName._

import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport
import org.apache.spark.sql.sne.proto.ParquetOutput

/**
 * parquet-java's settings as the engine's. One that is not known here may ask for something that
 * the engine would leave undone, such as encryption, and so leaves the write to Spark.
 */
private[write] object WriteSettings {
  private val BlockRows = "parquet.block.row.count.limit"

  private val Watched = List("parquet.", "zlib.compress.", "io.compression.codec.lz4.")

  private val Honoured = Set(
    BLOCK_SIZE,
    BlockRows,
    COMPRESSION,
    DICTIONARY_PAGE_SIZE,
    ENABLE_DICTIONARY,
    PAGE_ROW_COUNT_LIMIT,
    PAGE_SIZE,
    PAGE_WRITE_CHECKSUM_ENABLED,
    ZstandardCodec.PARQUET_COMPRESS_ZSTD_LEVEL)

  /** The starts of settings for reading, for the job's commit, and for parquet-java's own memory. */
  private val Irrelevant = List(
    "parquet.filter.",
    "parquet.hadoop.vectored.io.",
    "parquet.memory.",
    "parquet.metadata.read.",
    "parquet.page.verify-checksum.",
    "parquet.read.",
    "parquet.enable.summary-metadata",
    JOB_SUMMARY_LEVEL,
    ZstandardCodec.PARQUET_COMPRESS_ZSTD_BUFFERPOOL_ENABLED)

  /** Settings that Spark or Hadoop always make, with the one value that the engine follows. */
  private val Fixed = Map(
    WRITE_SUPPORT_CLASS -> classOf[ParquetWriteSupport].getName,
    WRITER_VERSION -> WriterVersion.PARQUET_1_0.toString,
    "io.compression.codec.lz4.buffersize" -> "262144",
    "io.compression.codec.lz4.use.lz4hc" -> "false")

  private val Codecs = Set(UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4, LZ4_RAW)

  /** Or why the engine cannot follow them. Spark raises the error for a malformed one. */
  def apply(configuration: Configuration): Either[String, ParquetOutput.Builder] =
    configuration.asScala
      .find(entry => !isFollowed(entry.getKey, entry.getValue))
      .map(entry => s"${entry.getKey} is set")
      .toLeft(())
      .flatMap(_ => Try(translate(configuration)).toEither.left.map(_.getMessage))

  private def isFollowed(key: String, value: String): Boolean =
    !Watched.exists(key.startsWith) || Honoured(key) || Irrelevant.exists(key.startsWith) ||
      Fixed.get(key).contains(value)

  private def translate(configuration: Configuration): ParquetOutput.Builder = {
    def atLeast[T](least: T, key: String, value: T)(implicit order: Ordering[T]): T =
      if (order.gteq(value, least)) value
      else throw new IllegalArgumentException(s"$key is below $least")
    def count(key: String, default: Int, least: Int = 1) =
      atLeast(least, key, configuration.getInt(key, default))

    val codec = CodecConfig.getParquetCompressionCodec(configuration)
    if (!Codecs(codec)) throw new IllegalArgumentException(s"the codec is $codec")
    // parquet-java's buffers start at 64 bytes, and it rejects pages that are smaller.
    val dictionaryBytes = count(DICTIONARY_PAGE_SIZE, DEFAULT_DICTIONARY_PAGE_SIZE, least = 64)
    ParquetOutput
      .newBuilder()
      .setCodec(codec.getParquetCompressionCodec.getValue)
      .setZstdLevel(configuration.getInt(
        ZstandardCodec.PARQUET_COMPRESS_ZSTD_LEVEL,
        ZstandardCodec.DEFAULT_PARQUET_COMPRESS_ZSTD_LEVEL))
      .setMaxGroupBytes(
        atLeast(1L, BLOCK_SIZE, configuration.getLong(BLOCK_SIZE, DEFAULT_BLOCK_SIZE.toLong)))
      .setMaxGroupRows(count(BlockRows, Int.MaxValue))
      .setMaxPageBytes(count(PAGE_SIZE, DEFAULT_PAGE_SIZE, least = 64))
      .setMaxPageRows(count(PAGE_ROW_COUNT_LIMIT, DEFAULT_PAGE_ROW_COUNT_LIMIT))
      .setMaxDictionaryBytes(if (getEnableDictionary(configuration)) dictionaryBytes else 0)
      .setHasPageChecksums(getPageWriteChecksumEnabled(configuration))
  }
}
