package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.{FileSourceOptions, InternalRow}
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData, ResolveDefaultColumns}
import org.apache.spark.sql.execution.datasources.HadoopFsRelation
import org.apache.spark.sql.execution.datasources.parquet.{
  ParquetFileFormat,
  ParquetOptions,
  ParquetUtils
}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.Field.Meaning
import org.apache.spark.sql.sne.proto.ReadRules.Calendar
import org.apache.spark.sql.sne.shims.ExpressionShims.TimeType
import org.apache.spark.sql.sne.shims.ScanShims
import org.apache.spark.sql.sne.translate.{Differences, ExpressionBuilder, Literals, Types}
import org.apache.spark.sql.types._

/** What a scan asks of each file, and the settings under which Spark would read it. */
private[scan] final class FileRequest(relation: HadoopFsRelation, schema: StructType) {
  private val settings = relation.sparkSession.sessionState.conf

  /** Whether Spark would use parquet-mr's reader of rows, and not its own vectorised one. */
  val followsRowReader: Boolean = !ParquetUtils.isBatchReadSupportedForSchema(
    settings,
    StructType(schema.fields ++ relation.partitionSchema.fields))

  lazy val ignoresDamage: Boolean = new FileSourceOptions(relation.options).ignoreCorruptFiles

  /** Why Spark's reader takes every split, if it does. */
  lazy val reasonForSpark: Option[String] =
    if (isSet(FileRequest.VerifyPageChecksums)) {
      Some(FileRequest.VerifyPageChecksums)
    } else {
      Option.when(schema.existsRecursively(isVariant))("a variant column")
    }

  def addTo(message: proto.Scan.Builder, expressions: ExpressionBuilder): Unit = {
    val row = proto.Field.newBuilder()
    schema.foreach(column => row.addChildren(describeColumn(column)))
    message.setRowType(Types.translate(schema)).setRow(row).setRules(rules)
    message.setChecksSplitsFirst(ignoresDamage)
    if (schema.existsRecursively(_ == TimestampType)) {
      val _ = message.addCalendarFunction(expressions.addHostFunction(CalendarShifts.function, 1))
    }
  }

  private def rules: proto.ReadRules.Builder = {
    val options = new ParquetOptions(relation.options, settings)
    val isSpark3 = !Differences.isSince(4, 0)
    proto.ReadRules
      .newBuilder()
      .setIsCaseSensitive(settings.caseSensitiveAnalysis)
      .setReadsInt96(
        settings.isParquetINT96AsTimestamp && !settings.isParquetINT96TimestampConversion)
      .setDatetimeCalendar(calendar(options.datetimeRebaseModeInRead))
      .setInt96Calendar(calendar(options.int96RebaseModeInRead))
      .setNeedsFieldIds(
        !isSet(SQLConf.IGNORE_MISSING_PARQUET_FIELD_ID.key) && ParquetUtils.hasFieldIds(schema))
      .setFollowsRowReader(followsRowReader)
      .setNullsUnmatchedStructs(isSpark3 || isSet(FileRequest.NullUnmatchedStructs))
      .setRefusesWidening(isSpark3)
  }

  private def calendar(rebaseMode: String): Calendar =
    if (rebaseMode == LegacyBehaviorPolicy.CORRECTED.toString) Calendar.GREGORIAN
    else if (rebaseMode == LegacyBehaviorPolicy.LEGACY.toString) Calendar.LEGACY
    else Calendar.UNKNOWN

  private def describeColumn(column: StructField): proto.Field.Builder = {
    val field = describeField(column, isWhole = false)
    if (FileRequest.isRowIndex(column.name)) field.setMeaning(Meaning.ROW_INDEX)
    ResolveDefaultColumns.getExistenceDefaultValues(StructType(Seq(column))).head match {
      case null => field
      // Spark's readers have quirks with these.
      case _: InternalRow | _: ArrayData | _: MapData | _: Array[Byte] => field.setIsRequired(true)
      case _ if followsRowReader => field.setIsRequired(true)
      case value => field.setDefaultValue(Literals.translate(value, column.dataType))
    }
  }

  private def describeField(field: StructField, isWhole: Boolean): proto.Field.Builder = {
    val described =
      describe(field.dataType, isWhole).setName(field.name).setIsRequired(!field.nullable)
    if (readsFieldIds && ParquetUtils.hasFieldId(field)) {
      described.addId(ParquetUtils.getFieldId(field))
    } else described
  }

  /** Spark does not prune or reorder the fields that store a user-defined type. */
  private def describe(dataType: DataType, isWhole: Boolean): proto.Field.Builder = {
    val field = proto.Field.newBuilder().setIsWhole(isWhole)
    dataType match {
      case StructType(fields) =>
        fields.foldLeft(field)((parent, child) => parent.addChildren(describeField(child, isWhole)))
      case ArrayType(element, _) => field.addChildren(describe(element, isWhole))
      case MapType(key, value, _) =>
        field.addChildren(describe(key, isWhole)).addChildren(describe(value, isWhole))
      case custom: UserDefinedType[_] => describe(custom.sqlType, isWhole = true)
      case _: DayTimeIntervalType => field.setMeaning(Meaning.INTERVAL)
      case _: TimeType => field.setMeaning(Meaning.TIME)
      case _ => field
    }
  }

  private def isVariant(dataType: DataType): Boolean = dataType match {
    case custom: UserDefinedType[_] => custom.sqlType.existsRecursively(isVariant)
    case _ => ScanShims.isVariant(dataType)
  }

  private lazy val readsFieldIds = isSet(SQLConf.PARQUET_FIELD_ID_READ_ENABLED.key)

  /** For flags that Spark's reader takes from its Hadoop configuration, where they are off. */
  private def isSet(key: String): Boolean =
    relation.options
      .get(key)
      .orElse(Option(settings.getConfString(key, null)))
      .orElse(Option(relation.sparkSession.sparkContext.hadoopConfiguration.get(key)))
      .exists(_.trim.equalsIgnoreCase("true"))
}

private[scan] object FileRequest {
  private val VerifyPageChecksums = "parquet.page.verify-checksum.enabled"
  private val NullUnmatchedStructs = "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing"

  /** Spark asks its reader for `_metadata.row_index` as a column of this name. */
  def isRowIndex(name: String): Boolean = name == ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME
}
