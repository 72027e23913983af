package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.Type.Kind
import org.apache.spark.sql.types._

/** Spark's data types in the engine's terms. */
object Types {

  /** Why the engine cannot hold a column of this type, if it cannot. */
  def refusal(dataType: DataType): Option[String] =
    if (kind(dataType).isDefined) None else Some(s"the type ${dataType.sql} is not supported")

  /** Takes the types that have no refusal, and structs of them. */
  def translate(dataType: DataType): proto.Type = {
    val message = proto.Type.newBuilder()
    dataType match {
      case struct: StructType =>
        message.setKind(Kind.STRUCT)
        struct.foreach(field => message.addChildren(translate(field.dataType)))
      case decimal: DecimalType =>
        message.setKind(Kind.DECIMAL).setPrecision(decimal.precision).setScale(decimal.scale)
      case _ =>
        message.setKind(kind(dataType).getOrElse {
          throw new IllegalArgumentException(s"SNE has no type for ${dataType.sql}")
        })
    }
    message.build()
  }

  /** Whether the engine holds the decimal's unscaled value in 64 bits rather than 128. */
  def isNarrow(decimal: DecimalType): Boolean = decimal.precision <= Decimal.MAX_LONG_DIGITS

  private def kind(dataType: DataType): Option[Kind] = dataType match {
    case _: IntegerType => Some(Kind.INT)
    case _: LongType => Some(Kind.LONG)
    case decimal: DecimalType if decimal.scale >= 0 => Some(Kind.DECIMAL)
    // Equality leaves out collations, CHAR and VARCHAR.
    case string: StringType if string == StringType => Some(Kind.STRING)
    case _: BooleanType => Some(Kind.BOOLEAN)
    case _: DoubleType => Some(Kind.DOUBLE)
    case _: DateType => Some(Kind.DATE)
    case _: TimestampType => Some(Kind.TIMESTAMP)
    case _: TimestampNTZType => Some(Kind.TIMESTAMP_NTZ)
    case _: ByteType => Some(Kind.BYTE)
    case _: ShortType => Some(Kind.SHORT)
    case _: FloatType => Some(Kind.FLOAT)
    case _: BinaryType => Some(Kind.BINARY)
    case _: NullType => Some(Kind.NULL)
    case _ => None
  }
}
