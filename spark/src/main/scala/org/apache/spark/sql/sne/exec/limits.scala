package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution._
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, SneExec, StageBuilder}

/** As in Spark, `limit` counts the rows that `offset` drops, and -1 means no limit. */
trait SneLimitExec extends UnaryExecNode with MirrorsSpark {
  protected def slice(stage: StageBuilder, input: Fragment, limit: Int, offset: Int): Fragment =
    stage.unary(this, input, input.output) {
      _.setLimit(proto.Limit.newBuilder().setLimit(limit.toLong).setOffset(offset.toLong))
    }
}

case class SneLocalLimitExec(limit: Int, child: SparkPlan) extends SneLimitExec {
  override protected def asSpark: SparkPlan = LocalLimitExec(limit, child)

  override def addTo(stage: StageBuilder): Fragment = slice(stage, stage.child(child), limit, 0)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

case class SneGlobalLimitExec(limit: Int, offset: Int, child: SparkPlan) extends SneLimitExec {
  override protected def asSpark: SparkPlan = GlobalLimitExec(limit, child, offset)

  override def addTo(stage: StageBuilder): Fragment =
    slice(stage, stage.child(child), limit, offset)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

case class SneCollectLimitExec(limit: Int, offset: Int, child: SparkPlan) extends SneLimitExec {
  override protected def asSpark: SparkPlan = CollectLimitExec(limit, child, offset)

  /** Runs a few partitions at a time until it has enough, each only as far as the limit. */
  override def executeCollect(): Array[InternalRow] = session.withActive {
    val limited = child match {
      case _: SneLocalTableScanExec => child
      case _: SneExec if limit >= 0 => SneLocalLimitExec(limit, child)
      case _ => child
    }
    CollectLimitExec(limit, limited, offset).executeCollect()
  }

  override def addTo(stage: StageBuilder): Fragment = {
    val heads = slice(stage, stage.child(child), limit, 0)
    val together =
      if (heads.partitionCount > 1) Exchanges.singlePartition(stage, heads)
      else stage.gather(this, heads)
    slice(stage, together, limit, offset)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
