package org.apache.spark.sql.sne.python

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.sne.exec.{OrderNodes, SneWindowExec}
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}

/**
 * The worker gets whole partitions and, for a frame that is not the whole partition, where each
 * row's frame starts and ends. Native windows find that as the frame's first and last row number.
 */
case class SneArrowWindowPythonExec(
    windowExpression: Seq[NamedExpression],
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    evalType: Int,
    child: SparkPlan)
    extends SnePythonExec {

  override def output: Seq[Attribute] = child.output ++ windowExpression.map(_.toAttribute)

  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  @transient private lazy val windows: Seq[WindowExpression] =
    windowExpression.flatMap(_.collect { case window: WindowExpression => window }).distinct

  @transient private lazy val rowNumber = Alias(over(RowNumber(), RowNumber().frame), "number")()

  /** Positions from 0, of the first row and of the one after the last. Both are 0 for no rows. */
  @transient private lazy val bounds: Map[WindowFrame, Seq[Alias]] =
    windows
      .map(_.windowSpec.frameSpecification)
      .filter {
        case SpecifiedWindowFrame(_, UnboundedPreceding, UnboundedFollowing) => false
        case _ => true
      }
      .map { frame =>
        def number(pick: AggregateFunction, otherwise: Int) =
          Coalesce(List(over(pick.toAggregateExpression(), frame), Literal(otherwise)))
        val start = Subtract(number(First(rowNumber.toAttribute, false), 1), Literal(1))
        val end = number(Last(rowNumber.toAttribute, false), 0)
        frame -> List(Alias(start, "start")(), Alias(end, "end")())
      }
      .toMap

  @transient override private[python] lazy val call: PythonCall = {
    val boundsOf = windows.map(w => bounds.getOrElse(w.windowSpec.frameSpecification, Nil))
    val functions = windows.zip(boundsOf).map { case (window, edges) =>
      val function = window.collectFirst { case python: PythonUDAF => python }.get
      function.copy(children = edges.map(_.toAttribute) ++ function.children)
    }
    val results = windows.map(w => AttributeReference("window", w.dataType, w.nullable)())
    val kinds = boundsOf.map(edges => if (edges.isEmpty) "unbounded" else "bounded")
    PythonCall
      .ofColumns(evalType, functions, results)
      .copy(
        groupKeys = Some(partitionSpec),
        passed = child.output,
        settings = Map(WorkerProtocol.WindowBoundTypes -> kinds.mkString(",")))
  }

  override protected def input(stage: StageBuilder): Fragment = {
    val nodes = new OrderNodes(stage, this)
    val steps = if (bounds.isEmpty) Nil else List(List(rowNumber), bounds.values.flatten.toSeq)
    steps.foldLeft(stage.child(child))(nodes.window(_, partitionSpec, orderSpec, _))
  }

  override protected def projections: Seq[Expression] =
    child.output ++ windowExpression.map(_.transformDown { case window: WindowExpression =>
      call.results(windows.indexOf(window))
    })

  override def refusal: Option[String] = {
    val finder = WindowExec(bounds.values.flatten.toSeq, partitionSpec, orderSpec, child)
    SneWindowExec.refusal(finder).orElse(super.refusal)
  }

  private def over(function: Expression, frame: WindowFrame): Expression =
    WindowExpression(function, WindowSpecDefinition(partitionSpec, orderSpec, frame))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
