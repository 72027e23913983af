package org.apache.spark.sql.sne.stage

import scala.collection.mutable
import scala.reflect.ClassTag

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.sne.native.{HostFunctions, MetricRoutes, NativePlan, NativeTask}
import org.apache.spark.sql.sne.proto.Plan
import org.apache.spark.sql.sne.translate.ExpressionBuilder

/** A finished native pipeline, on the driver. Each of its tasks gives a series of pieces. */
final class NativeStage private[stage] (
    root: Fragment,
    expressions: ExpressionBuilder,
    inputCount: Int) {

  /** The plan's nodes, children before parents, each with its children's positions. */
  private val nodes = mutable.ArrayBuffer.empty[(Fragment, Seq[Int])]
  number(root)

  private val sources = nodes.map(_._1.layout).collect { case source: Layout.Partitioned => source }

  /** What a task needs. A stage whose sources are all shared runs anywhere: see `openAlone`. */
  val program: StageProgram = {
    val plan = Plan.newBuilder()
    expressions.expressions.foreach(plan.addExpressions)
    val shared = new Array[SharedInput](inputCount)
    for ((fragment, children) <- nodes) {
      val node = fragment.node.toBuilder
      children.foreach(node.addChildren)
      plan.addNodes(node)
      fragment.layout match {
        case Layout.Shared(input, source) => shared(input) = source
        case _ =>
      }
    }
    val native = NativePlan(
      plan.build(),
      HostFunctions(expressions.hostFunctions),
      MetricRoutes(nodes.map { case (fragment, _) => (fragment.node, fragment.counters) }.toSeq))
    new StageProgram(native, shared, sources.map(_.input).toArray)
  }

  /**
   * The RDD whose partitions are what `read` makes of each task's pieces.
   *
   * @param read is serialised as it is, uncleaned: it must not refer to a plan node
   * @param isOrderSensitive whether the result changes with the order of the input's rows
   */
  def run[T: ClassTag](
      read: NativeTask => Iterator[T],
      isOrderSensitive: Boolean = false): RDD[T] = {
    val rdds = sources.map(_.rdd).toVector
    val context = rdds.headOption.map(_.context).orElse(SparkContext.getActive).get
    val partitions = Array.tabulate(root.partitionCount)(partitionOf(rdds, _))
    new StageRDD(context, rdds, partitions, program, read, isOrderSensitive)
  }

  private def number(fragment: Fragment): Int = {
    val children = fragment.children.map(number).toVector
    nodes += ((fragment, children))
    nodes.length - 1
  }

  private def partitionOf(rdds: Seq[RDD[TaskInput]], index: Int): StagePartition = {
    val parents = Array.fill[Seq[Int]](sources.length)(Nil)
    val skippedNodes = Array.fill[Byte](nodes.length)(1)

    def visit(node: Int, partition: Int): Unit = {
      val (fragment, children) = nodes(node)
      skippedNodes(node) = 0
      fragment.layout match {
        case source: Layout.Partitioned =>
          parents(sources.indexWhere(_ eq source)) = source.parents(partition)
        case layout =>
          val partitions =
            layout.childPartitions(partition, fragment.children.map(_.partitionCount))
          for ((child, part) <- children.zip(partitions)) part.foreach(visit(child, _))
      }
    }

    visit(nodes.length - 1, index)
    new StagePartition(index, rdds, parents, if (skippedNodes.contains(1)) skippedNodes else null)
  }
}
