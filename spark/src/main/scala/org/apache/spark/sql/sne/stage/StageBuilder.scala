package org.apache.spark.sql.sne.stage

import scala.collection.mutable

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  Alias,
  Attribute,
  AttributeReference,
  AttributeSeq,
  Expression
}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto.{Node, Project, RowOutput, StreamInput, Union}
import org.apache.spark.sql.sne.translate.{ExpressionBuilder, Types}

/**
 * Assembles native nodes, from the leaves up, into a [[NativeStage]].
 *
 * Each method makes one node. `configure` sets its operator; its children and output types are set
 * here. `owner`, which may be null, is the plan node that gets the native node's counters, in those
 * of its metrics that are named by a `Counter.key`. Rows are the exception: a [[SneExec]] counts
 * only those of the fragment that it returns.
 */
final class StageBuilder {
  val expressions: ExpressionBuilder = new ExpressionBuilder

  private var inputCount = 0

  /** The rows of `plan`: from its native nodes, from a native shuffle, or else from Spark. */
  def child(plan: SparkPlan): Fragment = Exchanges.input(this, plan).getOrElse {
    plan match {
      case native: SneExec => native.addWhenReady(this)
      case _ => rowSource(plan.output, plan.execute())
    }
  }

  /**
   * A leaf with the partitions of `rdd`, each holding any number of inputs that are read in turn. A
   * partition is computed only when the engine first reads it. `configure` gets the input's index.
   */
  def source(owner: SparkPlan, output: Seq[Attribute], rdd: RDD[TaskInput])(
      configure: (Node.Builder, Int) => Any): Fragment =
    leaf(owner, output, Layout.Partitioned(inputCount, rdd, isGathered = false), configure)

  /** A leaf that is the same in every task, so that it zips with any fragment. */
  def sharedSource(owner: SparkPlan, output: Seq[Attribute], input: SharedInput)(
      configure: (Node.Builder, Int) => Any): Fragment =
    leaf(owner, output, Layout.Shared(inputCount, input), configure)

  def unary(owner: SparkPlan, child: Fragment, output: Seq[Attribute])(
      configure: Node.Builder => Any): Fragment =
    add(owner, List(child), output, Layout.Zip, configure)

  /** A node over the same partition of each child. Their counts must agree, shared ones aside. */
  def zip(owner: SparkPlan, children: Seq[Fragment], output: Seq[Attribute])(
      configure: Node.Builder => Any): Fragment =
    add(owner, children, output, Layout.Zip, configure)

  /** A node with a partition for each pair of the children's, numbered as Spark's product is. */
  def cross(owner: SparkPlan, left: Fragment, right: Fragment, output: Seq[Attribute])(
      configure: Node.Builder => Any): Fragment =
    add(owner, List(left, right).map(renumberable(owner, _)), output, Layout.Cross, configure)

  /**
   * A union of the children's partitions in turn or, given `alignedPartitions`, one that keeps the
   * partitioning that they share: its partition `i` is partition `i` of every child.
   */
  def union(
      owner: SparkPlan,
      children: Seq[Fragment],
      output: Seq[Attribute],
      alignedPartitions: Option[Int] = None): Fragment = {
    val layout = alignedPartitions.fold[Layout](Layout.Union)(Layout.AlignedUnion)
    add(
      owner,
      children.map(renumberable(owner, _)),
      output,
      layout,
      _.setUnionAll(Union.getDefaultInstance))
  }

  /** All partitions of `child`, in order, in exactly one task and without a shuffle. */
  def gather(owner: SparkPlan, child: Fragment): Fragment = child.layout match {
    case _ if child.partitionCount == 1 => child
    case source: Layout.Partitioned => child.copy(layout = source.copy(isGathered = true))
    // A sort or a limit must still see one partition at a time.
    case _ => gather(owner, isolate(owner, child))
  }

  /** The partitions of `child` in at most `count` tasks, grouped as by Spark's `coalesce`. */
  def coalesce(owner: SparkPlan, child: Fragment, count: Int): Fragment =
    if (count == 1 && child.partitionCount <= 1) {
      gather(owner, child)
    } else {
      Option
        .unless(expressions.isVolatile)(child)
        .flatMap(Coalescing.atSource(_, count))
        .getOrElse(Coalescing.atSource(isolate(owner, child), count).get)
    }

  /** All partitions of a source in every task, so that it zips with any fragment. */
  def share(source: Fragment): Fragment = source.layout match {
    case layout: Layout.Partitioned =>
      source.copy(layout = layout.copy(isGathered = true, isShared = true))
    case other => throw new IllegalArgumentException(s"$other is not a partitioned source")
  }

  /** Evaluates `projections` over `child`, as the columns `output`. */
  def project(
      owner: SparkPlan,
      child: Fragment,
      projections: Seq[Expression],
      output: Seq[Attribute]): Fragment = {
    val project = Project.newBuilder()
    projections.foreach(e => project.addExpressions(expressions.add(e, child.output)))
    unary(owner, child, output)(_.setProject(project))
  }

  /** Like `project`, but adds no node if the projections are just the columns of `child`. */
  def results(
      owner: SparkPlan,
      child: Fragment,
      projections: Seq[Expression],
      output: Seq[Attribute]): Fragment =
    if (projections.corresponds(child.output)(_.semanticEquals(_))) child.withOutput(output)
    else project(owner, child, projections, output)

  /**
   * Makes each of `wanted` a column, giving their positions. Those that are not yet columns of
   * `child` are projected after its own, which keep their places.
   */
  def columns(owner: SparkPlan, child: Fragment, wanted: Seq[Expression]): (Fragment, Seq[Int]) = {
    val input = AttributeSeq(child.output)
    val added = mutable.ArrayBuffer.empty[Expression]

    def position(expression: Expression): Int = expression match {
      case column: Attribute if input.indexOf(column.exprId) >= 0 => input.indexOf(column.exprId)
      case alias: Alias => position(alias.child)
      case _ =>
        if (!added.exists(_.semanticEquals(expression))) added += expression
        child.output.length + added.lastIndexWhere { other =>
          (other eq expression) || other.semanticEquals(expression)
        }
    }

    val positions = wanted.map(position).toVector
    if (added.isEmpty) {
      (child, positions)
    } else {
      val names = added.map(e => AttributeReference("computed", e.dataType, e.nullable)())
      (project(owner, child, child.output ++ added, child.output ++ names), positions)
    }
  }

  /**
   * The stage that runs `root`, whose operator is one of the outputs. The builder stays usable, so
   * a node can finish one stage below a shuffle of its own and go on above it.
   */
  def build(root: Fragment): NativeStage = new NativeStage(root, expressions, inputCount)

  /** Ends the stage in a node that hands out `rows` as UnsafeRows. */
  def buildRows(owner: SparkPlan, rows: Fragment): NativeStage =
    build(unary(owner, rows, rows.output)(_.setRowOutput(RowOutput.getDefaultInstance)))

  /**
   * Runs each partition of `child` as a native task of its own, within the task that reads it. It
   * gives rows, since blocks are filled ahead of need and so could raise an error too soon.
   */
  private def isolate(owner: SparkPlan, child: Fragment): Fragment =
    rowSource(child.output, buildRows(owner, child).run(new Rows.Reader(child.output.length)))

  private def rowSource(output: Seq[Attribute], rows: RDD[InternalRow]): Fragment =
    source(null, output, SparkInputRDD.ofRows(rows, output)) { (node, input) =>
      node.setRowInput(StreamInput.newBuilder().setInput(input))
    }

  /** `rand` and its kin are seeded by their partition's number, which a union would change. */
  private def renumberable(owner: SparkPlan, child: Fragment): Fragment =
    if (expressions.isVolatile && child.children.nonEmpty || child.samples) isolate(owner, child)
    else child

  private def leaf(
      owner: SparkPlan,
      output: Seq[Attribute],
      layout: Layout.Source,
      configure: (Node.Builder, Int) => Any): Fragment = {
    inputCount += 1
    add(owner, Nil, output, layout, configure(_, layout.input))
  }

  private def add(
      owner: SparkPlan,
      children: Seq[Fragment],
      output: Seq[Attribute],
      layout: Layout,
      configure: Node.Builder => Any): Fragment = {
    val node = Node.newBuilder()
    output.foreach(column => node.addOutput(Types.translate(column.dataType)))
    configure(node)
    val counters = for {
      counter <- Counter.All if owner != null && counter != Counter.Rows
      metric <- owner.metrics.get(counter.key)
    } yield (counter, metric)
    Fragment(output, node.build(), children, layout, counters)
  }
}
