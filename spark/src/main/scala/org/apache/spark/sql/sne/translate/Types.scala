package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.Type.Kind
import org.apache.spark.sql.sne.shims.ExpressionShims.{TimeType, VariantType}
import org.apache.spark.sql.types._

/**
 * Spark's data types in the engine's terms. The engine carries almost every type, but knows less of
 * some than Spark does: it takes an interval for its number, a collated string for its bytes, and a
 * variant for a binary value. The tests below say what it may do with which.
 */
object Types {

  /** The plan's encoding nests as types do, and protobuf's parsers stop at 100 levels. */
  val MaxDepth: Int = 40

  /** Why the engine cannot carry a column of this type, if it cannot. */
  def refusal(dataType: DataType): Option[String] =
    if (isCarried(dataType)) None
    else if (depth(dataType) > MaxDepth) Some(s"a type is nested more than $MaxDepth levels deep")
    else Some(s"the type ${dataType.sql} is not supported")

  def isCarried(dataType: DataType): Boolean = isBasic(dataType) ||
    depth(dataType) <= MaxDepth && allLeaves(dataType)(kind(_).isDefined)

  /** Not nested, and the same to the engine as to Spark. */
  def isBasic(dataType: DataType): Boolean = basicKind(dataType).isDefined

  /** Not nested, and compared and hashed by the engine as by Spark. */
  def isScalarKey(dataType: DataType): Boolean = isBasic(dataType) || countKind(dataType).isDefined

  /** A scalar key, or made of such. A nested one is ordered through its [[nested.OrderKey]]. */
  def isKey(dataType: DataType): Boolean = allLeaves(dataType)(isScalarKey)

  def isNested(dataType: DataType): Boolean = parts(dataType).isDefined

  /** Takes the types that are carried. */
  def translate(dataType: DataType): proto.Type = {
    val message = proto.Type.newBuilder()
    def nest(kind: Kind, children: DataType*) =
      children.foldLeft(message.setKind(kind))((type_, child) =>
        type_.addChildren(translate(child)))
    (dataType match {
      case StructType(fields) => nest(Kind.STRUCT, fields.toSeq.map(_.dataType): _*)
      case ArrayType(element, _) => nest(Kind.ARRAY, element)
      case MapType(key, value, _) => nest(Kind.MAP, ArrayType(key), ArrayType(value))
      case custom: UserDefinedType[_] => translate(custom.sqlType).toBuilder
      case decimal: DecimalType =>
        message.setKind(Kind.DECIMAL).setPrecision(decimal.precision).setScale(decimal.scale)
      case _ =>
        message.setKind(kind(dataType).getOrElse {
          throw new IllegalArgumentException(s"SNE has no type for ${dataType.sql}")
        })
    }).build()
  }

  /** Whether the engine holds the decimal's unscaled value in 64 bits rather than 128. */
  def isNarrow(decimal: DecimalType): Boolean = decimal.precision <= Decimal.MAX_LONG_DIGITS

  private def parts(dataType: DataType): Option[Seq[DataType]] = dataType match {
    case StructType(fields) => Some(fields.toSeq.map(_.dataType))
    case ArrayType(element, _) => Some(Seq(element))
    case MapType(key, value, _) => Some(Seq(key, value))
    case custom: UserDefinedType[_] => Some(Seq(custom.sqlType))
    case _ => None
  }

  private def depth(dataType: DataType): Int =
    parts(dataType).fold(0)(_.map(depth).maxOption.getOrElse(0) + 1)

  private def allLeaves(dataType: DataType)(test: DataType => Boolean): Boolean =
    parts(dataType).fold(test(dataType))(_.forall(allLeaves(_)(test)))

  private def kind(dataType: DataType): Option[Kind] =
    basicKind(dataType).orElse(countKind(dataType)).orElse(opaqueKind(dataType))

  private def basicKind(dataType: DataType): Option[Kind] = dataType match {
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

  /** Types that are a count of months, microseconds or nanoseconds. */
  private def countKind(dataType: DataType): Option[Kind] = dataType match {
    case _: YearMonthIntervalType => Some(Kind.INT)
    case _: DayTimeIntervalType | _: TimeType => Some(Kind.LONG)
    case _ => None
  }

  private def opaqueKind(dataType: DataType): Option[Kind] = dataType match {
    case _: StringType => Some(Kind.STRING)
    case _: CalendarIntervalType | _: VariantType => Some(Kind.BINARY)
    case _ => None
  }
}
