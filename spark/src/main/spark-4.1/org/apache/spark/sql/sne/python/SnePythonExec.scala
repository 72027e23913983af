package org.apache.spark.sql.sne.python

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression}
import org.apache.spark.sql.execution.UnaryExecNode
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sne.native.Counter
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, NativeStage, SneExec, StageBuilder, TaskInput}
import org.apache.spark.sql.sne.translate.Columns
import org.apache.spark.sql.types._

/**
 * A node that calls Python on Arrow batches. Spark's runner pulls its input as it likes, so the
 * nodes below are a native pipeline of their own, within the task that reads the results.
 */
trait SnePythonExec extends UnaryExecNode with SneExec {
  import SnePythonExec._

  private[python] def call: PythonCall

  /** The rows that `call` refers to. */
  protected def input(stage: StageBuilder): Fragment = stage.child(child)

  /** The output, in terms of the call's passed columns and results. */
  protected def projections: Seq[Expression] = output

  /** Adds what the function asks of the scheduler. */
  protected def scheduled(results: RDD[TaskInput]): RDD[TaskInput] = results

  /** As in Spark, the workers belong to the session that planned the node. */
  private val workerSession = WorkerProtocol.currentSession(session)

  override def producedAttributes: AttributeSet = AttributeSet(output ++ received) -- inputSet

  override protected def extraCounters: Seq[Counter] = Counter.Memory

  override protected def extraMetrics: Map[String, SQLMetric] = WorkerProtocol.metrics(sparkContext)

  /** Why Spark has to run the node. */
  def refusal: Option[String] = {
    def because(applies: Boolean, reason: String) = Option.when(applies)(reason)
    val hasIntervals = leaves(call.sent ++ call.results).contains(CalendarIntervalType)
    Columns
      .refusal(call.sent ++ call.results ++ call.passed ++ projections)
      .orElse(because(hasIntervals, "calendar intervals have no native Arrow form"))
      // Spark seeds them by the task's number, which below a union is not the partition's.
      .orElse(because(!call.sent.forall(_.deterministic), "an argument is not deterministic"))
      .orElse(WorkerProtocol.refusal(conf))
  }

  override def addTo(stage: StageBuilder): Fragment = {
    val exchange = new PythonExchange(
      new WorkerProtocol(call, conf, workerSession, metrics),
      passesColumns = call.passed.nonEmpty)
    val batches = scheduled(sender().run(exchange))
    // Its time is mostly Python's, which has a metric of its own.
    val rows = stage.source(null, received, batches) { (node, input) =>
      val message = proto.ArrowInput.newBuilder().setInput(input)
      variants(call.results).foreach(message.addVariants)
      node.setArrowInput(message.setPassedColumns(call.passed.length))
    }
    stage.results(this, rows, projections, output)
  }

  private def received: Seq[Attribute] = call.passed.map(_.toAttribute) ++ call.results

  private def sender(): NativeStage = {
    val stage = new StageBuilder
    val keys = call.groupKeys.getOrElse(Nil)
    val (rows, columns) = stage.columns(this, input(stage), call.sent ++ keys ++ call.passed)
    val message = proto.ArrowOutput
      .newBuilder()
      .setHasLargeOffsets(conf.arrowUseLargeVarTypes)
      .setMaxRows(Some(conf.arrowMaxRecordsPerBatch).filter(_ > 0).getOrElse(Int.MaxValue))
      .setMaxBytes(WorkerProtocol.maxBatchBytes(conf).min(MaxBatchBytes).toInt)
      .setPassesOneRowPerGroup(call.passesOneRowPerGroup)
    variants(call.sent).foreach(message.addVariants)
    columns.take(call.sent.length).foreach(message.addColumns)
    columns.drop(call.sent.length).take(keys.length).foreach(message.addGroupKeys)
    columns.takeRight(call.passed.length).foreach(message.addPassedColumns)
    stage.build(stage.unary(this, rows, Nil)(_.setArrowOutput(message)))
  }
}

private object SnePythonExec {

  /** A piece is at most 2 GB, and a nested value can be larger in Arrow than it is counted. */
  private val MaxBatchBytes = 512L << 20

  /** See arrow.proto. */
  private def variants(columns: Seq[Expression]): Seq[Boolean] = leaves(columns).collect {
    case _: VariantType => true
    case _: BinaryType => false
  }

  private def leaves(columns: Seq[Expression]): Seq[DataType] = {
    def below(dataType: DataType): Seq[DataType] = dataType match {
      case StructType(fields) => fields.toSeq.flatMap(field => below(field.dataType))
      case ArrayType(element, _) => below(element)
      case MapType(key, value, _) => below(key) ++ below(value)
      case custom: UserDefinedType[_] => below(custom.sqlType)
      case leaf => List(leaf)
    }
    columns.flatMap(column => below(column.dataType))
  }
}
