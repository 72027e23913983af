package org.apache.spark.sql.sne.exec

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{FilterExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.scan.SneScanExec
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.ExpressionSupport

case class SneFilterExec(condition: Expression, child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {

  override protected def asSpark: SparkPlan = FilterExec(condition, child)

  override def addTo(stage: StageBuilder): Fragment = {
    val input = stage.child(child)
    val filter =
      proto.Filter.newBuilder().setCondition(stage.expressions.add(condition, input.output))
    stage.unary(this, input, output)(_.setFilter(filter))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneFilterExec extends PredicateHelper {

  /** A scan below takes the conjuncts that may be evaluated in any order; often that is all. */
  def from(filter: FilterExec): SparkPlan =
    if (filter.condition.deterministic) {
      reordered(filter)
    } else {
      // `rand` and its kin must see exactly the rows that they see in Spark.
      SneFilterExec(inSparksOrder(filter).reduceRight(If(_, _, Literal(false))), filter.child)
    }

  /** The tests that Spark's generated code makes, in order. */
  def inSparksOrder(filter: FilterExec): Seq[Expression] = {
    val (nullTests, others) = splitConjunctivePredicates(filter.condition).partition {
      case IsNotNull(tested) => isNullIntolerant(tested)
      case _ => false
    }
    val untested = mutable.Set(nullTests.flatMap(_.references).map(_.exprId): _*)
    val steps = others.flatMap { conjunct =>
      val columns = conjunct.references.iterator.filter(column => untested.remove(column.exprId))
      columns.map(IsNotNull).toList :+ conjunct
    }
    steps ++ nullTests.filterNot(test => steps.exists(test.semanticEquals))
  }

  private def reordered(filter: FilterExec): SparkPlan = {
    val (others, safe) =
      splitConjunctivePredicates(filter.condition).partition(ExpressionSupport.canFail)
    // Spark tests a column for null before the conjuncts that read it, and an expression last.
    // An expression that can make a value of a null, such as a CASE, keeps its place.
    val fallible = others.sortBy {
      case IsNotNull(tested) => isNullIntolerant(tested)
      case _ => false
    }
    filter.child match {
      case scan: SneScanExec if safe.nonEmpty =>
        val filtered = scan.copy(conditions = scan.conditions ++ safe)
        fallible.reduceOption(And).fold[SparkPlan](filtered)(SneFilterExec(_, filtered))
      // Spark puts `_metadata` together below the filter, and Delta Lake always asks for it.
      case SneProjectExec(columns, scan: SneScanExec)
          if fallible.isEmpty && columns.forall(_.deterministic) &&
            filter.references.subsetOf(scan.outputSet) =>
        val filtered = scan.copy(conditions = scan.conditions ++ safe)
        val named = columns.zip(filter.output).map {
          case (_: Attribute, output) => output
          case (computed, _) => computed
        }
        SneProjectExec(named, filtered)
      case child => SneFilterExec((safe ++ fallible).reduce(And), child)
    }
  }
}
