package org.apache.spark.sql.sne.scan

import scala.util.Try

import org.apache.hadoop.fs.Path

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.ReadRules.Calendar
import org.apache.spark.sql.sne.translate.{ExpressionBuilder, Types}

/** An Iceberg table. Its columns are found by their ids, and its dates are never rebased. */
private[scan] final case class IcebergSource(plan: BatchScanExec) extends V2Source {
  import IcebergSource._

  private def scan = Foreign(plan.scan)

  override def files: Iterator[V2Source.File] = tasksOf(scan).map { task =>
    V2Source.File(new Path(task("file")("location").toString), task("sizeBytes").as[Long])
  }

  override protected def over(other: BatchScanExec): V2Source = IcebergSource(other)
  override def name: String = s"iceberg ${plan.table.name()}"
  override def fileColumnCount: Int = plan.output.length

  override def addRequest(message: proto.Scan.Builder, expressions: ExpressionBuilder): Unit = {
    val rules = proto.ReadRules
      .newBuilder()
      .setNeedsFieldIds(true)
      .setNullsUnmatchedStructs(true)
      .setDatetimeCalendar(Calendar.GREGORIAN)
      .setInt96Calendar(Calendar.GREGORIAN)
      .setIgnoresStatedCalendars(true)
    val row = proto.Field.newBuilder()
    columnsOf(scan).foreach(column => row.addChildren(describe(column)))
    val _ = message.setRowType(Types.translate(plan.schema)).setRow(row).setRules(rules)
  }

  /** The name is one that no other field has. Iceberg's reader fills in initial defaults. */
  private def describe(field: Foreign): proto.Field.Builder = {
    val id = field("fieldId").as[Int]
    val isRequired = field("isRequired").as[Boolean] || !field("initialDefault").isNull
    val described = proto.Field.newBuilder().setName(s"#$id").addId(id).setIsRequired(isRequired)
    childrenOf(field).foldLeft(described)((parent, child) => parent.addChildren(describe(child)))
  }

  override def splits(columns: ScanColumns, conditions: Seq[Expression]): Splits = {
    val fields = columnsOf(scan).zip(plan.output.iterator).map { case (field, column) =>
      val nested = descendantsOf(field).drop(1).map(_("fieldId").as[Int]).toSet
      IcebergColumn(field("fieldId").as[Int], field("type").toString, column.dataType, nested)
    }
    val connector = new Packed((plan.readerFactory, columns.definitions))
    new Splits(plan.inputRDD, new IcebergSplits(fields.toVector, connector))
  }
}

private[scan] object IcebergSource {
  private val Versions = List("1.11", "1.12")
  private val MaxFormatVersion = 3

  private val Scans = Set("SparkBatchQueryScan", "SparkIncrementalAppendScan")
    .map(name => s"org.apache.iceberg.spark.source.$name")

  /** Those that Iceberg hands to Spark as Parquet stores them, which a UUID is not. */
  private val StoredTypes = Set("BOOLEAN", "INTEGER", "LONG", "FLOAT", "DOUBLE", "DECIMAL") ++
    Set("DATE", "TIMESTAMP", "STRING", "FIXED", "BINARY", "STRUCT", "LIST", "MAP")

  def accepts(plan: BatchScanExec): Boolean = {
    val scan = Foreign(plan.scan)
    def version = scan.static("org.apache.iceberg.IcebergBuild", "version").toString
    def isMetadata(id: Foreign) =
      scan.static("org.apache.iceberg.MetadataColumns", "isMetadataColumn", id).as[Boolean]
    def isStored(field: Foreign) =
      StoredTypes(field("type")("typeId").toString) && !isMetadata(field("fieldId"))
    Scans(scan.className) && Try {
      Connectors.isKnown(version, Versions) && isPlain(scan("table")) &&
      columnsOf(scan).map(_("name").toString).sameElements(plan.output.iterator.map(_.name)) &&
      columnsOf(scan).flatMap(descendantsOf).forall(isStored)
    }.getOrElse(false)
  }

  /** A table that is written in another format is better read in the connector's batches. */
  private def isPlain(table: Foreign): Boolean = {
    def formatVersion = table.static("org.apache.iceberg.TableUtil", "formatVersion", table).as[Int]
    val properties = table("properties").as[java.util.Map[String, String]]
    !table.isA("org.apache.iceberg.BaseMetadataTable") && formatVersion <= MaxFormatVersion &&
    table("encryption").className == "org.apache.iceberg.encryption.PlaintextEncryptionManager" &&
    properties.getOrDefault("write.format.default", "parquet").equalsIgnoreCase("parquet")
  }

  private def tasksOf(scan: Foreign): Iterator[Foreign] =
    scan("taskGroups").items.flatMap(_("tasks").items)

  private def columnsOf(scan: Foreign): Iterator[Foreign] = scan("projection")("columns").items

  /** A struct's fields, a list's element, or a map's key and value. */
  private def childrenOf(field: Foreign): Iterator[Foreign] =
    if (field("type")("isNestedType").as[Boolean]) field("type")("fields").items else Iterator.empty

  private def descendantsOf(field: Foreign): Iterator[Foreign] =
    Iterator.single(field) ++ childrenOf(field).flatMap(descendantsOf)
}
