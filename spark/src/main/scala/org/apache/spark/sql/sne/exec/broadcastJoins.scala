package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, BindReferences, Expression}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, BroadcastNestedLoopJoinExec}
import org.apache.spark.sql.sne.exchange.Exchanges
import org.apache.spark.sql.sne.proto.Join.{Kind, Side}
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}

import com.google.protobuf.ByteString

/** A join of each partition of one side with all of the other. */
trait SneBroadcastJoinExec extends SneJoinExec {
  def buildSide: BuildSide

  protected def isNullAware: Boolean
  protected def isRewritten: Boolean

  override def addTo(stage: StageBuilder): Fragment = {
    val (buildPlan, buildKeys, probePlan) =
      if (buildSide == BuildLeft) (left, leftKeys, right) else (right, rightKeys, left)
    val (build, dataId) = Exchanges.broadcast(stage, buildPlan)
    // Which broadcast rows have a match is only known to a task that has seen the whole other side.
    val probe =
      if (keepsBroadcastRows) stage.gather(this, stage.child(probePlan)) else stage.child(probePlan)

    val (sides, join) =
      if (buildSide == BuildLeft) describe(stage, build, probe) else describe(stage, probe, build)
    join.setBuild(if (buildSide == BuildLeft) Side.LEFT else Side.RIGHT).setIsRewritten(isRewritten)
    if (isNullAware) join.setKind(Kind.NULL_AWARE_ANTI)
    if (!keepsBroadcastRows) {
      val keys = BindReferences.bindReferences(buildKeys, buildPlan.output)
      join.setSharedId(ByteString.copyFromUtf8(s"$dataId ${keys.mkString(" ")}"))
    }
    stage.zip(this, sides, output)(_.setHashJoin(join))
  }

  override def simpleStringWithNodeId(): String = s"${super.simpleStringWithNodeId()} $buildSide"

  private def keepsBroadcastRows: Boolean = joinType match {
    case _: InnerLike => false
    case FullOuter => true
    case RightOuter => buildSide == BuildRight
    case _ => buildSide == BuildLeft
  }
}

case class SneBroadcastHashJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    isNullAware: Boolean,
    isRewritten: Boolean,
    columns: Option[Seq[Attribute]],
    left: SparkPlan,
    right: SparkPlan)
    extends SneBroadcastJoinExec {

  override protected def asSparkJoin: SparkPlan =
    BroadcastHashJoinExec(leftKeys, rightKeys, joinType, buildSide, condition, left, right)

  override def withColumns(chosen: Seq[Attribute]): SneJoinExec = copy(columns = Some(chosen))

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}

case class SneBroadcastNestedLoopJoinExec(
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    columns: Option[Seq[Attribute]],
    left: SparkPlan,
    right: SparkPlan)
    extends SneBroadcastJoinExec {

  override def leftKeys: Seq[Expression] = Nil
  override def rightKeys: Seq[Expression] = Nil
  override protected def isNullAware: Boolean = false
  override protected def isRewritten: Boolean = false

  override protected def asSparkJoin: SparkPlan =
    BroadcastNestedLoopJoinExec(left, right, buildSide, joinType, condition)

  override def withColumns(chosen: Seq[Attribute]): SneJoinExec = copy(columns = Some(chosen))

  override protected def withNewChildrenInternal(l: SparkPlan, r: SparkPlan): SparkPlan =
    copy(left = l, right = r)
}
