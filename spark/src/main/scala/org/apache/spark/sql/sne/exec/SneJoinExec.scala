package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSeq, AttributeSet, Expression}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.proto.Join.Kind
import org.apache.spark.sql.sne.rewrite.Rewritten
import org.apache.spark.sql.sne.shims.PlanShims.isSingleJoin
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.Columns

/** What all native joins share: keys, a condition, and a choice of output columns. */
trait SneJoinExec extends BaseJoinExec with MirrorsSpark {

  /** The output, if it is not all of the join's columns. */
  def columns: Option[Seq[Attribute]]

  def withColumns(chosen: Seq[Attribute]): SneJoinExec

  /** Spark's form, with all columns. */
  protected def asSparkJoin: SparkPlan

  override protected def asSpark: SparkPlan = columns.fold(asSparkJoin)(ProjectExec(_, asSparkJoin))

  override def producedAttributes: AttributeSet = outputSet -- inputSet

  override protected def extraCounters: Seq[Counter] = Counter.Memory

  override protected def stringArgs: Iterator[Any] =
    super.stringArgs.filterNot(arg => arg.isInstanceOf[Boolean] || arg == columns) ++ columns

  /** What the engine compares for a key. */
  protected def keyColumn(key: Expression): Expression = key

  /** Makes the keys columns of each side, and describes the join of the two. */
  protected def describe(
      stage: StageBuilder,
      leftInput: Fragment,
      rightInput: Fragment): (Seq[Fragment], proto.Join.Builder) = {
    val (leftSide, leftColumns) = stage.columns(this, leftInput, leftKeys.map(keyColumn))
    val (rightSide, rightColumns) = stage.columns(this, rightInput, rightKeys.map(keyColumn))
    val both = leftSide.output ++ rightSide.output
    val flag = Some(joinType).collect { case ExistenceJoin(exists) => exists }
    val available = AttributeSeq(both ++ flag)

    val join = proto.Join.newBuilder().setKind(SneJoinExec.kindOf(joinType).get)
    leftColumns.foreach(join.addLeftKeys)
    rightColumns.foreach(join.addRightKeys)
    condition.foreach(holds => join.addCondition(stage.expressions.add(holds, both)))
    if (isSingleJoin(joinType)) join.addSecondMatchError(stage.expressions.add(SecondMatch(), Nil))
    output.foreach(column => join.addColumns(available.indexOf(column.exprId)))
    // The engine ignores this where the probe side's unmatched rows are wanted.
    (Seq(leftSide, rightSide), join.setFiltersProbe(leftKeys.nonEmpty))
  }
}

object SneJoinExec {

  def refusal(join: BaseJoinExec): Option[String] =
    if (kindOf(join.joinType).isEmpty) {
      Some(s"no native ${join.joinType.sql} join")
    } else if (!join.condition.forall(_.deterministic)) {
      Some("a non-deterministic condition would be tested on other pairs of rows")
    } else {
      Columns
        .keyRefusal(join.leftKeys ++ join.rightKeys)
        .orElse(Columns.refusal(join.condition.toSeq))
    }

  def from(join: BaseJoinExec): SparkPlan = {
    import join.{condition, joinType, left, leftKeys, right, rightKeys}
    join match {
      case hash: BroadcastHashJoinExec =>
        SneBroadcastHashJoinExec(
          leftKeys,
          rightKeys,
          joinType,
          hash.buildSide,
          condition,
          hash.isNullAwareAntiJoin,
          Rewritten.isMarked(hash),
          None,
          left,
          right)
      case hash: ShuffledHashJoinExec =>
        SneShuffledHashJoinExec(
          leftKeys,
          rightKeys,
          joinType,
          condition,
          hash.isSkewJoin,
          None,
          left,
          right)
      case merge: SortMergeJoinExec =>
        SneSortMergeJoinExec(
          leftKeys,
          rightKeys,
          joinType,
          condition,
          merge.isSkewJoin,
          None,
          left,
          right)
      case loop: BroadcastNestedLoopJoinExec =>
        SneBroadcastNestedLoopJoinExec(joinType, loop.buildSide, condition, None, left, right)
      case _ => SneCartesianProductExec(condition, None, left, right)
    }
  }

  private def kindOf(joinType: JoinType): Option[Kind] = Some(joinType).collect {
    case _: InnerLike => Kind.INNER
    case LeftOuter => Kind.LEFT_OUTER
    case _ if isSingleJoin(joinType) => Kind.LEFT_OUTER
    case RightOuter => Kind.RIGHT_OUTER
    case FullOuter => Kind.FULL_OUTER
    case LeftSemi => Kind.LEFT_SEMI
    case LeftAnti => Kind.LEFT_ANTI
    case _: ExistenceJoin => Kind.EXISTENCE
  }
}
