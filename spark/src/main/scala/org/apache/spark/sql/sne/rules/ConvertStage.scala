package org.apache.spark.sql.sne.rules

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}
import org.apache.spark.sql.sne.exec.PreviewExec
import org.apache.spark.sql.sne.rewrite.{PostponeLargeShuffles, ReadSmallTablesInPlace}
import org.apache.spark.sql.sne.scan.SneColumnarInputExec

/**
 * Makes a plan native just before it runs, when Spark has finished rearranging it. Under adaptive
 * execution that is one stage; otherwise a whole query or subquery.
 */
final class ConvertStage(session: SparkSession) extends ColumnarRule {
  override def preColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = {
      val stage =
        ReadSmallTablesInPlace.reveal(PostponeLargeShuffles.resume(PreviewExec.remove(plan)))
      Policy.of(session, stage).fold(stage) { policy =>
        val converter = new Converter(policy)
        val native = ReadSmallTablesInPlace.replace(converter(stage))
        if (policy.rewrites) ReadSmallTablesInPlace.pruneFromDriver(native, converter(_))
        else native
      }
    }
  }

  override def postColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = SneColumnarInputExec.insert(plan)
  }
}
