package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.execution.{SampleExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.sne.proto.{Resample, Sample}
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}

import org.apache.commons.math3.util.FastMath
import org.apache.spark.sql.sne.shims.MinorShims

/** Makes the draws that Spark does for the seed: one for each row of a partition, in turn. */
case class SneSampleExec(
    lowerBound: Double,
    upperBound: Double,
    withReplacement: Boolean,
    seed: Long,
    child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {

  override protected def asSpark: SparkPlan =
    SampleExec(lowerBound, upperBound, withReplacement, MinorShims.sampleSeed(seed), child)

  override def addTo(stage: StageBuilder): Fragment =
    stage.unary(this, stage.child(child), output) { node =>
      val fraction = upperBound - lowerBound
      if (withReplacement && fraction > 0) {
        val plan = Resample.newBuilder().setSeed(seed).setMean(fraction)
        node.setResample(plan.setThreshold(FastMath.exp(-fraction)))
      } else {
        val plan = Sample.newBuilder().setSeed(seed)
        node.setSample(plan.setLowerBound(lowerBound).setUpperBound(upperBound))
      }
    }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneSampleExec {

  /** From here on Spark draws by another method, which depends on its own `log` and `exp`. */
  private val MaxFraction = 40

  def refusal(sample: SampleExec): Option[String] =
    Option.unless(sample.upperBound - sample.lowerBound < MaxFraction) {
      s"the fraction is not below $MaxFraction"
    }

  def apply(sample: SampleExec): SneSampleExec = {
    import sample.{child, lowerBound, upperBound, withReplacement}
    SneSampleExec(lowerBound, upperBound, withReplacement, MinorShims.seedOf(sample), child)
  }
}
