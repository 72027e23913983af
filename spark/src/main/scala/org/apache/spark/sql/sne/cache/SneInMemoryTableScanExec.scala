package org.apache.spark.sql.sne.cache

import scala.annotation.tailrec

import org.apache.spark.sql.catalyst.expressions.AttributeSeq
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec
import org.apache.spark.sql.execution.columnar.{DefaultCachedBatchSerializer, InMemoryTableScanExec}
import org.apache.spark.sql.sne.exec.MirrorsSpark
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto.CacheScan
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.types.{CalendarIntervalType, DataType, UserDefinedType}

/**
 * Decodes Spark's own cached batches in the engine. The cache's format is a static setting, so this
 * way it needs no setting, and either engine reads what the other cached.
 *
 * @param child Spark's scan, or its query stage. It never runs, but through it adaptive execution,
 *   the UI and `observe` find the cached plan.
 */
case class SneInMemoryTableScanExec(child: SparkPlan) extends UnaryExecNode with MirrorsSpark {
  import SneInMemoryTableScanExec.{isInterval, scanOf}

  override protected def asSpark: SparkPlan = child
  override protected def extraCounters: Seq[Counter] = List(Counter.PrunedRows)

  override def addTo(stage: StageBuilder): Fragment = {
    val scan = scanOf(child.collectLeaves().head).get
    val (cache, cached) = (scan.relation.cacheBuilder, scan.relation.output)
    val positions = AttributeSeq(cached)
    val batches = new CachedBatchRDD(
      cache.cachedColumnBuffers,
      scan.output.map(column => positions.indexOf(column.exprId)).toArray,
      Option.when(conf.inMemoryPartitionPruning && scan.predicates.nonEmpty) {
        cache.serializer.buildFilter(scan.predicates, cached)
      },
      longMetric(Counter.PrunedRows.key))

    val plan = CacheScan.newBuilder()
    for ((column, i) <- output.zipWithIndex if isInterval(column.dataType)) {
      plan.addIntervalColumns(i)
    }
    stage
      .source(this, output, batches)((node, input) => node.setCacheScan(plan.setInput(input)))
      .counting(Counter.Rows, scan.longMetric(Counter.Rows.key))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneInMemoryTableScanExec {

  /** A subclass of the serializer may write other batches. */
  def canRead(plan: SparkPlan): Boolean = scanOf(plan).exists {
    _.relation.cacheBuilder.serializer.getClass == classOf[DefaultCachedBatchSerializer]
  }

  @tailrec
  private def scanOf(plan: SparkPlan): Option[InMemoryTableScanExec] = plan match {
    case stage: TableCacheQueryStageExec => scanOf(stage.plan)
    case scan: InMemoryTableScanExec => Some(scan)
    case _ => None
  }

  @tailrec
  private def isInterval(dataType: DataType): Boolean = dataType match {
    case custom: UserDefinedType[_] => isInterval(custom.sqlType)
    case _ => dataType == CalendarIntervalType
  }
}
