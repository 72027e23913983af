package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.{Inner, JoinType}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.joins.{CartesianProductExec, SortMergeJoinExec}
import org.apache.spark.sql.sne.proto.Join.Side
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.nested.OrderKey

/** A join of two sides that are partitioned alike. */
trait SneShuffledJoinExec extends SneJoinExec {
  def isSkewJoin: Boolean

  override protected def asSparkJoin: SparkPlan =
    SortMergeJoinExec(leftKeys, rightKeys, joinType, condition, left, right, isSkewJoin)

  override def nodeName: String =
    if (isSkewJoin) s"${super.nodeName}(skew=true)" else super.nodeName
}

/** It may build on either side and may spill, so its rows are in no order. */
case class SneShuffledHashJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    condition: Option[Expression],
    isSkewJoin: Boolean,
    columns: Option[Seq[Attribute]],
    left: SparkPlan,
    right: SparkPlan)
    extends SneShuffledJoinExec {

  override def outputOrdering: Seq[SortOrder] = Nil

  override def addTo(stage: StageBuilder): Fragment = {
    val (sides, join) = describe(stage, stage.child(left), stage.child(right))
    val build = (measuredSize(left), measuredSize(right)) match {
      case (Some(leftSize), Some(rightSize)) => if (leftSize < rightSize) Side.LEFT else Side.RIGHT
      case _ => Side.SMALLER
    }
    stage.zip(this, sides, output)(_.setHashJoin(join.setBuild(build)))
  }

  private def measuredSize(side: SparkPlan): Option[BigInt] = side match {
    case read: AQEShuffleReadExec => measuredSize(read.child)
    case finished: QueryStageExec => finished.computeStats().map(_.sizeInBytes)
    case _ => None
  }

  override def withColumns(chosen: Seq[Attribute]): SneJoinExec = copy(columns = Some(chosen))

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}

case class SneSortMergeJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    condition: Option[Expression],
    isSkewJoin: Boolean,
    columns: Option[Seq[Attribute]],
    left: SparkPlan,
    right: SparkPlan)
    extends SneShuffledJoinExec {

  override protected def keyColumn(key: Expression): Expression = OrderKey.of(key)

  override def addTo(stage: StageBuilder): Fragment = {
    val (sides, join) = describe(stage, stage.child(left), stage.child(right))
    stage.zip(this, sides, output)(_.setMergeJoin(join))
  }

  override def withColumns(chosen: Seq[Attribute]): SneJoinExec = copy(columns = Some(chosen))

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}

/** A join of each partition of one side with each of the other. */
case class SneCartesianProductExec(
    condition: Option[Expression],
    columns: Option[Seq[Attribute]],
    left: SparkPlan,
    right: SparkPlan)
    extends SneJoinExec {

  override def joinType: JoinType = Inner
  override def leftKeys: Seq[Expression] = Nil
  override def rightKeys: Seq[Expression] = Nil

  override protected def asSparkJoin: SparkPlan = CartesianProductExec(left, right, condition)

  override def addTo(stage: StageBuilder): Fragment = {
    val (sides, join) = describe(stage, stage.child(left), stage.child(right))
    stage.cross(this, sides.head, sides.last, output)(_.setHashJoin(join.setBuild(Side.SMALLER)))
  }

  override def withColumns(chosen: Seq[Attribute]): SneJoinExec = copy(columns = Some(chosen))

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}
