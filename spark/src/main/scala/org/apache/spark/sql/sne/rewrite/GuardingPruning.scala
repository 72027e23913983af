package org.apache.spark.sql.sne.rewrite

import org.apache.spark.sql.catalyst.expressions.{DynamicPruningSubquery, Expression}
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan}
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning
import org.apache.spark.sql.sne.translate.ExpressionSupport

/**
 * Dynamic partition pruning that spares an input whose expressions can fail. Which partitions are
 * pruned depends on the order of joins, and one that Spark never reads must raise no error.
 */
private[rewrite] object GuardingPruning {

  /** Whether `reordered` has all such pruning that `plan` has. Both are joins of `inputs`. */
  def isKept(plan: LogicalPlan, reordered: LogicalPlan, inputs: Seq[LogicalPlan]): Boolean = {
    def guards(key: Expression): Boolean = inputs.exists { input =>
      key.references.intersect(input.outputSet).nonEmpty &&
      input.exists(_.expressions.exists(ExpressionSupport.canFail))
    }
    lazy val kept = pruningOf(reordered)
    pruningOf(plan).forall { old =>
      !guards(old.pruningKey) || kept.exists { other =>
        other.pruningKey.semanticEquals(old.pruningKey) && other.buildQuery == old.buildQuery
      }
    }
  }

  /** Pruning takes its keys from a broadcast, and of two sides Spark broadcasts the smaller. */
  private def pruningOf(plan: LogicalPlan): Seq[DynamicPruningSubquery] =
    PartitionPruning(plan).collect {
      case Filter(pruning: DynamicPruningSubquery, side)
          if pruning.buildQuery.stats.sizeInBytes <= side.stats.sizeInBytes =>
        pruning
    }
}
