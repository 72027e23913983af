package org.apache.spark.sql.sne.exec

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.SparkContext
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.{LeafExecNode, RangeExec, SparkPlan}
import org.apache.spark.sql.sne.proto.StreamInput
import org.apache.spark.sql.sne.stage.{Fragment, InlineInputRDD, SneExec, StageBuilder}

case class SneRangeExec(range: RangeExec) extends LeafExecNode with MirrorsSpark {

  override protected def asSpark: SparkPlan = range

  override def addTo(stage: StageBuilder): Fragment = {
    def rowsBefore(slice: Int): Long = (range.numElements * slice / range.numSlices).toLong
    val spans = Vector.tabulate(if (range.isEmptyRange) 0 else range.numSlices) { slice =>
      val skipped = rowsBefore(slice)
      // The product may wrap, but the sum is a value of the range.
      Span(range.start + skipped * range.step, range.step, rowsBefore(slice + 1) - skipped)
    }
    Span.source(stage, this, sparkContext, spans)
  }

  override def simpleString(maxFields: Int): String = s"Sne${range.simpleString(maxFields)}"

  override protected def doCanonicalize(): SparkPlan =
    SneRangeExec(range.canonicalized.asInstanceOf[RangeExec])
}

object SneRangeExec {

  /** How many rows Spark's generated code makes at a time. */
  private val SparksBatch = 1000

  /** False where Spark's own arithmetic overflows, and its rows depend on how it runs the range. */
  def isExact(range: RangeExec): Boolean =
    range.numSlices > 0 && range.numElements.isValidLong &&
      (range.numElements.min(SparksBatch) * range.step).abs.isValidLong
}

/** What a query without a FROM reads. */
case class SneOneRowRelationExec() extends LeafExecNode with SneExec {
  override def output: Seq[Attribute] = Nil

  override def addTo(stage: StageBuilder): Fragment =
    Span.source(stage, this, sparkContext, List(Span(first = 0, step = 1, count = 1)))

  override protected def doCanonicalize(): SparkPlan = SneOneRowRelationExec()
}

/** One partition of a range. */
private final case class Span(first: Long, step: Long, count: Long) {
  def bytes: Array[Byte] = {
    val buffer = ByteBuffer.allocate(3 * java.lang.Long.BYTES).order(ByteOrder.LITTLE_ENDIAN)
    buffer.putLong(first).putLong(step).putLong(count).array()
  }
}

private object Span {
  def source(
      stage: StageBuilder,
      owner: SparkPlan,
      context: SparkContext,
      spans: Seq[Span]): Fragment =
    stage.source(owner, owner.output, new InlineInputRDD(context, spans.map(_.bytes))) {
      (node, input) => node.setRange(StreamInput.newBuilder().setInput(input))
    }
}
