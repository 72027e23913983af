package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase
import org.apache.spark.sql.sne.scan.SneScanExec
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}

case class SneProjectExec(projectList: Seq[NamedExpression], child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {

  override protected def asSpark: SparkPlan = ProjectExec(projectList, child)

  override def addTo(stage: StageBuilder): Fragment =
    stage.project(this, stage.child(child), projectList, output)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneProjectExec {

  /** A join or scan below gives only the columns read here; often that is all there is to do. */
  def from(project: ProjectExec): SparkPlan = project.child match {
    case join: SneJoinExec if project.projectList.forall(_.isInstanceOf[Attribute]) =>
      join.withColumns(project.output)
    case join: SneJoinExec =>
      val narrowed = join.withColumns(join.output.filter(project.references.contains))
      SneProjectExec(project.projectList, narrowed)
    case scan: SneScanExec =>
      val (columns, narrowed) = scan.projecting(project.projectList)
      if (narrowed.output == columns) narrowed else SneProjectExec(columns, narrowed)
    case node: PassesColumns if !node.passed.forall(project.references.contains) =>
      from(project.copy(child = node.keeping(project.references)))
    case lower: SneProjectExec if picksEachOnce(project.projectList) =>
      val computed = AttributeMap(lower.projectList.collect { case a: Alias => a.toAttribute -> a })
      val chosen = project.output.map { column =>
        computed.get(column).fold[NamedExpression](column) { alias =>
          Alias(alias.child, column.name)(column.exprId, column.qualifier, Some(column.metadata))
        }
      }
      from(ProjectExec(chosen, lower.child))
    case lower: SneProjectExec if lower.projectList.exists(isUnread(_, project)) =>
      val narrowed = ProjectExec(lower.projectList.filterNot(isUnread(_, project)), lower.child)
      from(ProjectExec(project.projectList, from(narrowed)))
    // Spark counts on this projection to make UnsafeRows of a connector's rows.
    case scan: DataSourceV2ScanExecBase => SneProjectExec(project.projectList, scan)
    case child if child.output == project.projectList => child
    case child => SneProjectExec(project.projectList, child)
  }

  private def isUnread(column: NamedExpression, above: ProjectExec): Boolean =
    column.deterministic && !above.references.contains(column.toAttribute)

  /** A second copy of a non-deterministic column would have other values. */
  private def picksEachOnce(columns: Seq[NamedExpression]): Boolean =
    columns.forall(_.isInstanceOf[Attribute]) && AttributeSet(columns).size == columns.length
}
