package org.apache.spark.sql.sne.stage

import java.io.ObjectOutputStream

import scala.reflect.ClassTag

import org.apache.spark.{NarrowDependency, Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.{DeterministicLevel, RDD}
import org.apache.spark.sql.sne.native.NativeTask

/** Runs one native task for each partition. Its parents are the stage's partitioned inputs. */
private[stage] final class StageRDD[T: ClassTag](
    context: SparkContext,
    parents: Seq[RDD[TaskInput]],
    @transient private val stagePartitions: Array[StagePartition],
    program: StageProgram,
    read: NativeTask => Iterator[T],
    isOrderSensitive: Boolean)
    extends RDD[T](context, InputDependency.all(parents, stagePartitions)) {

  override protected def getPartitions: Array[Partition] = stagePartitions.toArray[Partition]

  override def compute(split: Partition, task: TaskContext): Iterator[T] = {
    val partition = split.asInstanceOf[StagePartition]
    def readParent(index: Int): Iterator[TaskInput] =
      partition.parents(index).iterator.flatMap(parent[TaskInput](index).iterator(_, task))
    read(program.open(task, partition.index, partition.skippedNodes, readParent))
  }

  /** Where all inputs are, or else any. For a single one, the scheduler follows the dependency. */
  override protected def getPreferredLocations(split: Partition): Seq[String] = {
    val inputs = for {
      (indices, input) <- split.asInstanceOf[StagePartition].parentIndices.toSeq.zipWithIndex
      index <- indices
    } yield (parent[TaskInput](input), index)
    if (inputs.length <= 1) {
      Nil
    } else {
      val locations = inputs.map { case (rdd, index) =>
        rdd.preferredLocations(rdd.partitions(index))
      }
      val common = locations.reduce(_.intersect(_))
      if (common.nonEmpty) common else locations.flatten.distinct
    }
  }

  override protected def getOutputDeterministicLevel: DeterministicLevel.Value =
    super.getOutputDeterministicLevel match {
      case DeterministicLevel.UNORDERED if isOrderSensitive => DeterministicLevel.INDETERMINATE
      case inherited => inherited
    }
}

/**
 * @param parentIndices for each parent RDD, the partitions that this task reads
 * @param skippedNodes null, or for each node whether it has no part in this task
 */
private[stage] final class StagePartition(
    override val index: Int,
    @transient private val rdds: Seq[RDD[TaskInput]],
    @transient val parentIndices: Array[Seq[Int]],
    val skippedNodes: Array[Byte])
    extends Partition {

  var parents: Array[Array[Partition]] = findParents()

  private def findParents(): Array[Array[Partition]] =
    Array.tabulate(rdds.length)(i => parentIndices(i).map(rdds(i).partitions(_)).toArray)

  /** A parent that has been checkpointed since has new partitions. */
  private def writeObject(out: ObjectOutputStream): Unit = {
    if (rdds != null) parents = findParents()
    out.defaultWriteObject()
  }
}

/** Only the scheduler asks for parents, so the table of them stays on the driver. */
private final class InputDependency(
    parent: RDD[TaskInput],
    input: Int,
    @transient private val partitions: Array[StagePartition])
    extends NarrowDependency[TaskInput](parent) {

  override def getParents(partition: Int): Seq[Int] = partitions(partition).parentIndices(input)
}

private object InputDependency {
  def all(parents: Seq[RDD[TaskInput]], partitions: Array[StagePartition]): Seq[InputDependency] =
    List.tabulate(parents.length)(input => new InputDependency(parents(input), input, partitions))
}
