package org.apache.spark.sql.sne.scan

import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.sne.shims.MinorShims
import org.apache.spark.sql.types.{DataType, StructType}

/** A column that has one value throughout a split. */
private[scan] sealed trait SplitConstant {
  def dataType: DataType
  def valueIn(split: PartitionedFile): Any
}

private[scan] object SplitConstant {
  def all(columns: ScanColumns, partitionSchema: StructType): Seq[SplitConstant] =
    columns.constants.map { case (column, position) =>
      if (position < partitionSchema.length) PartitionValue(position, column.dataType)
      else FileProperty(column.name, column.dataType)
    }
}

private[scan] final case class PartitionValue(position: Int, dataType: DataType)
    extends SplitConstant {
  override def valueIn(split: PartitionedFile): Any = split.partitionValues.get(position, dataType)
}

/** A field of `_metadata`, or what `input_file_name` or one of its kin gives. */
private[scan] final case class FileProperty(name: String, dataType: DataType)
    extends SplitConstant {
  override def valueIn(split: PartitionedFile): Any =
    MinorShims.fileProperty(name, split, InputFiles.Extractors, dataType)
}
