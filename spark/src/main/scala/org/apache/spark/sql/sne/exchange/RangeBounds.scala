package org.apache.spark.sql.sne.exchange

import scala.collection.mutable

import org.apache.spark.{RangePartitioner, TaskContext}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.stage.StageBuilder
import org.apache.spark.sql.sne.translate.SortKeys
import org.apache.spark.util.random.XORShiftRandom

/**
 * The upper bounds of range partitions, from a sample of the size that Spark takes. Spark's own
 * sampler would generate code, copy every row, and keep its bounds private.
 */
private[exchange] object RangeBounds {
  private val MaxSampleSize = 1e6
  private val Oversampling = 3.0

  /** Runs `plan` once more. Gives rows of the sort keys, fewer if there are few distinct ones. */
  def sample(plan: SparkPlan, ordering: Seq[SortOrder], partitionCount: Int): Seq[UnsafeRow] = {
    val stage = new StageBuilder
    val values = SortKeys.values(ordering)
    val columns = values.map(value => AttributeReference("key", value.dataType)())
    val keys = RowStages.run(stage, stage.project(null, stage.child(plan), values, columns))

    def draw(sizes: Map[Int, Int]): Map[Int, Sample] = {
      val inputs = sizes.keys.toVector
      if (inputs.isEmpty) Map.empty
      else inputs.zip(keys.context.runJob(keys, new Sampler(sizes), inputs)).toMap
    }

    val perPartition = SQLConf.get.rangeExchangeSampleSizePerPartition.toDouble
    val wanted = (perPartition * partitionCount).min(MaxSampleSize)
    val perInput = Math.ceil(Oversampling * wanted / keys.getNumPartitions).toInt
    val first = draw(keys.partitions.indices.map(_ -> perInput).toMap)
    // An input that is much larger than the others is sampled again, in proportion.
    val fraction = (wanted / first.values.map(_._2).sum.max(1L)).min(1.0)
    val shares = first.transform((_, sample) => Math.ceil(fraction * sample._2).toInt)
    val samples = first ++ draw(shares.filter(_._2 > perInput))

    val candidates = mutable.ArrayBuffer.empty[(InternalRow, Float)]
    for ((rows, population) <- samples.values; row <- rows) {
      candidates += ((row, population.toFloat / rows.length))
    }
    implicit val order: Ordering[InternalRow] = new InterpretedOrdering(ordering.zipWithIndex.map {
      case (key, i) =>
        key.copy(child = BoundReference(i, values(i).dataType, nullable = true))
    })
    val bounds = RangePartitioner.determineBounds(candidates, partitionCount.min(candidates.length))
    bounds.toSeq.map(_.asInstanceOf[UnsafeRow])
  }

  /** Some rows, and how many they stand for. Kryo may be told to take no class of ours. */
  private type Sample = (Array[InternalRow], Long)

  /** A reservoir of the given size for each input partition. */
  private final class Sampler(sizes: Map[Int, Int])
      extends ((TaskContext, Iterator[InternalRow]) => Sample)
      with Serializable {

    override def apply(task: TaskContext, rows: Iterator[InternalRow]): Sample = {
      val size = sizes(task.partitionId())
      val random = new XORShiftRandom(task.partitionId().toLong)
      val kept = mutable.ArrayBuffer.empty[InternalRow]
      var seen = 0L
      while (rows.hasNext) {
        val row = rows.next()
        seen += 1
        if (seen <= size) {
          kept += row.copy()
        } else {
          val place = (random.nextDouble() * seen).toLong
          if (place < size) kept(place.toInt) = row.copy()
        }
      }
      (kept.toArray, seen)
    }
  }
}
