package org.apache.spark.sql.sne.write

import java.io.ByteArrayOutputStream
import java.util.Collections

import scala.util.Try

import com.google.protobuf.ByteString
import org.apache.hadoop.conf.Configuration
import org.apache.parquet.format.Util
import org.apache.parquet.format.converter.ParquetMetadataConverter
import org.apache.parquet.hadoop.ParquetFileWriter
import org.apache.parquet.hadoop.metadata.{FileMetaData, ParquetMetadata}
import org.apache.parquet.schema.TypeUtil

import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport
import org.apache.spark.sql.types._

/**
 * The footer of a file without rows, from which the engine makes every footer. So the schema, with
 * its annotations and field ids, and the key-value metadata are exactly those that Spark writes.
 */
private[write] object EmptyFooter {

  /** parquet-java trusts the statistics of any other writer whose name has this form. */
  private val CreatedBy =
    s"sne version ${Option(getClass.getPackage.getImplementationVersion).getOrElse("unknown")}"

  /** Takes a configuration that Spark has prepared for a write. */
  def apply(configuration: Configuration): Either[String, ByteString] = Try {
    val context = new ParquetWriteSupport().init(configuration)
    TypeUtil.checkValidWriteSchema(context.getSchema)
    val file = new FileMetaData(context.getSchema, context.getExtraMetaData, CreatedBy)
    val footer = new ParquetMetadataConverter().toParquetMetadata(
      ParquetFileWriter.CURRENT_VERSION,
      new ParquetMetadata(file, Collections.emptyList()))
    val bytes = new ByteArrayOutputStream
    Util.writeFileMetaData(footer, bytes)
    ByteString.copyFrom(bytes.toByteArray)
  }.toEither.left.map(_.getMessage)

  /** Why the engine cannot write a type that it carries. */
  def refusal(dataType: DataType): Option[String] = dataType match {
    case _: VariantType => Some("only Spark shreds variants")
    case struct: StructType if struct.names.distinct.length < struct.length =>
      Some("a struct has two fields of one name")
    case StructType(fields) => fields.flatMap(field => refusal(field.dataType)).headOption
    case ArrayType(element, _) => refusal(element)
    case MapType(key, value, _) => refusal(key).orElse(refusal(value))
    case custom: UserDefinedType[_] => refusal(custom.sqlType)
    case _ => None
  }
}
