package org.apache.spark.sql.sne.scan

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.Types

/**
 * The columns that the engine reads so that `expressions`, over the output of Spark's scan, can be
 * computed. A field of a struct is a column of its own, so that the struct is never put together.
 */
private[scan] final class ScanColumns(source: ScanSource, expressions: Seq[Expression]) {
  import ScanColumns.{Column, FieldOfColumn}

  private val input = AttributeSeq(source.plan.output)
  private val fileColumnCount = source.fileColumnCount
  private val byPath = mutable.LinkedHashMap.empty[List[Int], Column]

  /** The same expressions over [[attributes]]. */
  val flattened: Seq[Expression] = expressions.toVector.map(flatten)

  private val (ofFile, ofSplit) = byPath.values.toVector.partition(_.path.head < fileColumnCount)

  val attributes: Seq[Attribute] = (ofFile ++ ofSplit).map(_.attribute)

  /** Those that the engine's scan cannot filter by. */
  val untestable: AttributeSet = AttributeSet(ofFile.map(_.attribute).filter { column =>
    Types.isNested(column.dataType) || FileRequest.isRowIndex(column.name)
  })

  /** For each column, its value in a row of Spark's scan. */
  def definitions: Seq[Expression] =
    (ofFile ++ ofSplit).map(column => BindReferences.bindReference(column.definition, input))

  /** The columns that follow the file's, each with its position among those in Spark's scan. */
  def constants: Seq[(Attribute, Int)] =
    ofSplit.map(column => (column.attribute, column.path.head - fileColumnCount))

  def addTo(scan: proto.Scan.Builder): Unit = {
    for (column <- ofFile) {
      val path = proto.Scan.Path.newBuilder()
      column.path.foreach(path.addPositions)
      scan.addFileColumns(path)
    }
    ofSplit.foreach(column => scan.addConstantColumns(Types.translate(column.attribute.dataType)))
  }

  private def flatten(expression: Expression): Expression = expression match {
    case FieldOfColumn(root, positions) if input.indexOf(root.exprId) >= 0 =>
      val path = input.indexOf(root.exprId) :: positions
      def attribute = if (positions.isEmpty) root else Alias(expression, "field")().toAttribute
      byPath.getOrElseUpdate(path, Column(path, expression, attribute)).attribute
    case _ => expression.mapChildren(flatten)
  }
}

private[scan] object ScanColumns {
  private final case class Column(path: List[Int], definition: Expression, attribute: Attribute)

  /** Matches a column, or a field at any depth of its structs, giving the position in each. */
  object FieldOfColumn {
    def unapply(expression: Expression): Option[(Attribute, List[Int])] = expression match {
      case column: Attribute => Some((column, Nil))
      case GetStructField(FieldOfColumn(column, positions), position, _) =>
        Some((column, positions :+ position))
      case _ => None
    }
  }
}
