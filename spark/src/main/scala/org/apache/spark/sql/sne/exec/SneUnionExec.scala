package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning
import org.apache.spark.sql.execution.{SparkPlan, UnionExec}
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}

case class SneUnionExec(children: Seq[SparkPlan]) extends MirrorsSpark {

  override protected def asSpark: SparkPlan = UnionExec(children)

  override def addTo(stage: StageBuilder): Fragment = {
    // Where the children are partitioned alike, Spark plans on the union being so too.
    val alignedPartitions = outputPartitioning match {
      case _: UnknownPartitioning => None
      case shared => Some(shared.numPartitions)
    }
    stage.union(this, children.map(stage.child), output, alignedPartitions)
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[SparkPlan]): SparkPlan =
    copy(children = newChildren)
}
