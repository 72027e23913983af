package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.types.{LongType, StringType}

/**
 * `input_file_name` and its kin ask which split the thread is reading, which is no longer that of a
 * row that has waited in a batch. So they are made columns of the scan, like those of `_metadata`.
 */
private[sne] object InputFiles {
  private val Name = "input_file_name"

  /** In the order of [[position]]. */
  private val Fields = List(
    Name -> StringType,
    FileFormat.FILE_BLOCK_START -> LongType,
    FileFormat.FILE_BLOCK_LENGTH -> LongType).map { case (name, dataType) =>
    FileSourceConstantMetadataStructField(name, dataType, nullable = false)
  }

  private[scan] val Extractors: Map[String, PartitionedFile => Any] =
    FileFormat.BASE_METADATA_EXTRACTORS.updated(Name, _.urlEncodedPath)

  def areAskedFor(plan: SparkPlan): Boolean =
    plan.expressions.exists(_.exists(position.isDefinedAt))

  /**
   * A plan of Spark's own nodes with the same output, in which nothing asks for them. There is one
   * if all that lies between `plan` and a Parquet scan handles a row at a time.
   */
  def asColumns(plan: SparkPlan): Option[SparkPlan] = {
    val columns = Fields.map(DataTypeUtils.toAttribute)
    handingOn(plan, columns).map {
      case ProjectExec(list, child) =>
        tagged(ProjectExec(list.dropRight(columns.length), child), plan)
      case other => tagged(ProjectExec(plan.output, other), plan)
    }
  }

  private def position: PartialFunction[Expression, Int] = {
    case _: InputFileName => 0
    case _: InputFileBlockStart => 1
    case _: InputFileBlockLength => 2
  }

  private def handingOn(plan: SparkPlan, columns: Seq[Attribute]): Option[SparkPlan] = {
    def input = handingOn(plan.children.head, columns)
    val extended = plan.transformExpressionsUp(position.andThen(columns)) match {
      case scan: FileSourceScanExec if ParquetSource.accepts(scan) =>
        val relation = scan.relation
        val knowing = relation.copy(fileFormat = new FormatWithInputFile)(relation.sparkSession)
        Some(scan.copy(relation = knowing, output = scan.output ++ columns))
      case project: ProjectExec => input.map(ProjectExec(project.projectList ++ columns, _))
      case filter: FilterExec => input.map(FilterExec(filter.condition, _))
      case generate: GenerateExec =>
        val kept = generate.requiredChildOutput ++ columns
        input.map(child => generate.copy(requiredChildOutput = kept, child = child))
      case _ => None
    }
    extended.map(tagged(_, plan))
  }

  private def tagged(plan: SparkPlan, original: SparkPlan): SparkPlan = {
    plan.copyTagsFrom(original)
    plan
  }
}

/** Lets Spark's own scan give those columns too. */
private[scan] class FormatWithInputFile extends ParquetFileFormat {
  override def fileConstantMetadataExtractors: Map[String, PartitionedFile => Any] =
    InputFiles.Extractors
}
