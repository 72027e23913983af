package org.apache.spark.sql.sne.exchange

import org.apache.spark.sql.catalyst.expressions.AttributeReference
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.RowCursor
import org.apache.spark.sql.sne.proto.{BlockOutput, RowFingerprint, ShuffleOutput, Sort, SortKey}
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.{Columns, SortKeys}
import org.apache.spark.sql.types.{IntegerType, LongType}
import org.apache.spark.util.random.XORShiftRandom

import com.google.protobuf.ByteString

/** The native nodes that end a map stage, for each of Spark's partitionings. */
private[exchange] object ShuffleRoot {

  def refusal(partitioning: Partitioning): Option[String] = partitioning match {
    case hash: HashPartitioning => Columns.keyRefusal(hash.expressions)
    case range: RangePartitioning => SortKeys.refusal(range.ordering)
    case SinglePartition | _: RoundRobinPartitioning => None
    case other => Some(s"no native ${other.getClass.getSimpleName}")
  }

  /** Whether a row's partition depends on the order in which the rows arrive. */
  def isOrderSensitive(partitioning: Partitioning): Boolean = partitioning match {
    case RoundRobinPartitioning(count) => count > 1 && !SQLConf.get.sortBeforeRepartition
    case _ => false
  }

  /** The root over `input`, and its number of partitions: a range may fill fewer than planned. */
  def apply(
      stage: StageBuilder,
      owner: SparkPlan,
      input: Fragment,
      partitioning: Partitioning,
      hasRowChecksum: Boolean): (Fragment, Int) = {

    def single: (Fragment, Int) = {
      val plan = BlockOutput.newBuilder().setHasRowChecksum(hasRowChecksum)
      (stage.unary(owner, input, input.output)(_.setBlockOutput(plan)), 1)
    }

    def partitioned(rows: Fragment, count: Int, plan: ShuffleOutput.Builder): (Fragment, Int) = {
      plan.setPartitionCount(count).setHasRowChecksum(hasRowChecksum)
      (stage.unary(owner, rows, input.output)(_.setShuffleOutput(plan)), count)
    }

    val plan = ShuffleOutput.newBuilder()
    partitioning match {
      case _ if partitioning.numPartitions == 1 => single

      case HashPartitioning(keys, count) =>
        val (rows, columns) = stage.columns(owner, input, keys)
        columns.foreach(plan.addHashColumns)
        partitioned(rows, count, plan.setPartitioning(ShuffleOutput.Partitioning.HASH))

      case RangePartitioning(ordering, count) =>
        val bounds = RangeBounds.sample(owner.children.head, ordering, count)
        if (bounds.isEmpty) {
          single
        } else {
          val (rows, columns) = stage.columns(owner, input, SortKeys.values(ordering))
          plan.addAllRangeKeys(SortKeys.translate(ordering, columns))
          plan.setRangeBounds(ByteString.copyFrom(Array.concat(bounds.map(RowCursor.framed): _*)))
          plan.setPartitioning(ShuffleOutput.Partitioning.RANGE)
          partitioned(rows, bounds.length + 1, plan)
        }

      case _ =>
        val count = partitioning.numPartitions
        for (task <- 0 until input.partitionCount) {
          plan.addRoundRobinStarts((new XORShiftRandom(task.toLong).nextInt(count) + 1) % count)
        }
        val rows = if (isOrderSensitive(partitioning)) input else inFixedOrder(stage, owner, input)
        partitioned(rows, count, plan.setPartitioning(ShuffleOutput.Partitioning.ROUND_ROBIN))
    }
  }

  /** A retried task must deal its rows out as the first attempt did, however they arrive. */
  private def inFixedOrder(stage: StageBuilder, owner: SparkPlan, input: Fragment): Fragment = {
    val hashes = List(IntegerType, LongType).map(AttributeReference("hash", _, nullable = false)())
    val marked = stage.unary(owner, input, input.output ++ hashes) {
      _.setRowFingerprint(RowFingerprint.getDefaultInstance)
    }
    val sort = Sort.newBuilder()
    for (i <- hashes.indices) sort.addKeys(SortKey.newBuilder().setColumn(input.output.length + i))
    stage.unary(owner, marked, marked.output)(_.setSort(sort))
  }
}
