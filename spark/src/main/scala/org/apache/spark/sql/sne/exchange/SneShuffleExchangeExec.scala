package org.apache.spark.sql.sne.exchange

import java.util.UUID

import scala.concurrent.Future

import org.apache.spark.MapOutputStatistics
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{
  CoalescedPartitionSpec,
  ShufflePartitionSpec,
  SparkPlan,
  SQLExecution
}
import org.apache.spark.sql.execution.exchange.{ShuffleExchangeLike, ShuffleOrigin}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.stage.StageBuilder

/** A shuffle of the engine's blocks. Its writer is the root of the native stage below it. */
case class SneShuffleExchangeExec(
    override val outputPartitioning: Partitioning,
    child: SparkPlan,
    shuffleOrigin: ShuffleOrigin,
    advisoryPartitionSize: Option[Long])
    extends ShuffleExchangeLike {

  private lazy val shuffleMetrics = new ShuffleMetrics(sparkContext)

  override lazy val metrics: Map[String, SQLMetric] =
    Counter.metrics(sparkContext, Counter.RowBytes :: Counter.Time :: Counter.Memory) ++
      shuffleMetrics.byName +
      ("numPartitions" -> SQLMetrics.createMetric(sparkContext, "number of partitions"))

  @transient private lazy val shuffle: BlockShuffle = {
    val stage = new StageBuilder
    val blocks = BlockShuffle(stage, this, stage.child(child), outputPartitioning, shuffleMetrics)
    metrics("numPartitions").set(blocks.dependency.partitioner.numPartitions.toLong)
    val executionId = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, executionId, List(metrics("numPartitions")))
    blocks
  }

  @transient private[exchange] lazy val dataId: UUID = UUID.randomUUID()

  private[exchange] def asOnePartition: ShuffledBlocksRDD =
    shuffle.read(Array(CoalescedPartitionSpec(0, numPartitions)))

  override def numMappers: Int = shuffle.dependency.rdd.getNumPartitions
  override def numPartitions: Int = shuffle.dependency.partitioner.numPartitions
  // Not in the interface of Spark 3.
  def shuffleId: Int = shuffle.dependency.shuffleId

  @transient override protected lazy val mapOutputStatisticsFuture: Future[MapOutputStatistics] =
    if (numMappers == 0) Future.successful(null)
    else sparkContext.submitMapStage(shuffle.dependency)

  /** The size is that of UnsafeRows, which is what the thresholds for broadcasting assume. */
  override def runtimeStatistics: Statistics =
    Statistics(metrics(Counter.RowBytes.key).value, Some(shuffleMetrics.recordsWritten.value))

  override def getShuffleRDD(partitionSpecs: Array[ShufflePartitionSpec]): RDD[InternalRow] =
    new ShuffledRowsRDD(shuffle.read(partitionSpecs), output)

  override protected def doExecute(): RDD[InternalRow] =
    new ShuffledRowsRDD(shuffle.readAll(), output)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
