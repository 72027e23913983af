package org.apache.spark.sql.sne.exchange

import scala.collection.mutable

import org.apache.spark.{RangePartitioner, TaskContext}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.proto.Filter
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.SortKeys
import org.apache.spark.sql.types.{DoubleType, StringType}
import org.apache.spark.util.random.XORShiftRandom

/**
 * The upper bounds of range partitions, from a sample of the size that Spark takes. Spark's own
 * sampler would generate code, copy every row, and keep its bounds private.
 */
private[exchange] object RangeBounds {
  private val MaxSampleSize = 1e6
  private val Oversampling = 3.0

  /** The bits of `monotonically_increasing_id` that count within a partition. */
  private val RowNumberMask = (1L << 33) - 1

  /** Any bounds are correct, so the start of a long string will do if it tells rows apart. */
  private val SampledCharacters = 100

  /** Runs `plan` once more. Gives rows of the sort keys, fewer if there are few distinct ones. */
  def sample(plan: SparkPlan, ordering: Seq[SortOrder], partitionCount: Int): Seq[UnsafeRow] = {
    val values = SortKeys.values(ordering)
    val texts = values.indices.filter(values(_).dataType == StringType)
    val starts = texts.foldLeft(values) { (keys, i) =>
      keys.updated(i, Substring(keys(i), Literal(1), Literal(SampledCharacters)))
    }
    val brief = weigh(plan, starts, partitionCount)
    val isTooBrief = texts.exists { i =>
      val cut = brief.map(_._1.getUTF8String(i)).filter { start =>
        start != null && start.numBytes() >= SampledCharacters
      }
      cut.groupBy(identity).values.exists(_.length > (brief.length / partitionCount).max(1))
    }
    val weighted = if (isTooBrief) weigh(plan, values, partitionCount) else brief

    val references = values.zipWithIndex.map { case (value, i) =>
      BoundReference(i, value.dataType, nullable = true)
    }
    val boundKeys = ordering.zip(references).map { case (key, at) => key.copy(child = at) }
    implicit val order: Ordering[InternalRow] = new InterpretedOrdering(boundKeys)
    val bounds = RangePartitioner.determineBounds(weighted, partitionCount.min(weighted.length))
    val keysAlone = InterpretedUnsafeProjection.createProjection(references)
    bounds.toSeq.map(keysAlone(_).copy())
  }

  /** Some rows of `values`, each with how many it stands for. */
  private def weigh(
      plan: SparkPlan,
      values: Seq[Expression],
      partitionCount: Int): mutable.ArrayBuffer[(InternalRow, Float)] = {
    def draw(sizes: Int => Map[Int, Int]): Map[Int, Sample] = {
      val stage = new StageBuilder
      val rows = stage.child(plan)
      val wanted = sizes(rows.partitionCount)
      val inputs = wanted.keys.toVector
      if (inputs.isEmpty) Map.empty
      else {
        val keys = RowStages.run(stage, candidates(stage, rows, values, wanted.values.max))
        inputs.zip(keys.context.runJob(keys, new Sampler(wanted), inputs)).toMap
      }
    }

    val perPartition = SQLConf.get.rangeExchangeSampleSizePerPartition.toDouble
    val wanted = (perPartition * partitionCount).min(MaxSampleSize)
    def perInput(inputCount: Int) = Math.ceil(Oversampling * wanted / inputCount).toInt
    val first = draw(count => List.tabulate(count)(_ -> perInput(count)).toMap)
    // An input that is much larger than the others is sampled again, in proportion.
    val fraction = (wanted / first.values.map(_._2).sum.max(1L)).min(1.0)
    val shares = first.transform((_, sample) => Math.ceil(fraction * sample._2).toInt)
    val larger = shares.filter(_._2 > perInput(first.size))
    val samples = if (larger.isEmpty) first else first ++ draw(_ => larger)

    val weighted = mutable.ArrayBuffer.empty[(InternalRow, Float)]
    for ((rows, population) <- samples.values; row <- rows) {
      weighted += ((row, population.toFloat / rows.length))
    }
    weighted
  }

  /**
   * The keys of the rows that a reservoir of `size` would take, each followed by its row's number.
   * That is few of them, and only those are handed to the JVM.
   */
  private def candidates(
      stage: StageBuilder,
      rows: Fragment,
      keys: Seq[Expression],
      size: Int): Fragment = {
    val numbered = keys :+ BitwiseAnd(MonotonicallyIncreasingID(), Literal(RowNumberMask))
    val columns = numbered.map(value => AttributeReference("key", value.dataType)())
    val place = Multiply(Rand(Literal(0L)), Cast(columns.last, DoubleType))
    val isTaken = stage.expressions.add(LessThan(place, Literal(size.toDouble)), columns)
    stage.unary(null, stage.project(null, rows, numbered, columns), columns) {
      _.setFilter(Filter.newBuilder().setCondition(isTaken))
    }
  }

  /** Some rows, and how many they stand for. Kryo may be told to take no class of ours. */
  private type Sample = (Array[InternalRow], Long)

  /** A reservoir of the given size for each input. Its population is up to its last candidate. */
  private final class Sampler(sizes: Map[Int, Int])
      extends ((TaskContext, Iterator[InternalRow]) => Sample)
      with Serializable {

    override def apply(task: TaskContext, rows: Iterator[InternalRow]): Sample = {
      val size = sizes(task.partitionId())
      val largest = sizes.values.max.toLong
      val random = new XORShiftRandom(task.partitionId().toLong)
      val kept = mutable.ArrayBuffer.empty[InternalRow]
      var seen = 0L
      while (rows.hasNext) {
        val row = rows.next()
        seen = row.getLong(row.numFields - 1) + 1
        if (kept.length < size) {
          kept += row.copy()
        } else {
          val place = (random.nextDouble() * seen.min(largest)).toLong
          if (place < size) kept(place.toInt) = row.copy()
        }
      }
      (kept.toArray, seen)
    }
  }
}
