package org.apache.spark.sql.sne.python

import java.io.DataOutputStream

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.ArrowStreamWriter

import org.apache.spark.{JobArtifactSet, SparkContext, SparkEnv, TaskContext}
import org.apache.spark.api.python._
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.native.NativeTask
import org.apache.spark.sql.types.{DataType, StructType, UserDefinedType}
import org.apache.spark.sql.vectorized.{ColumnarBatch, ColumnVector}

/**
 * A call as Spark's Arrow runner makes it, but for who writes the batches. Spark starts the worker,
 * sends it the functions, and reads its results, errors and accumulators. It travels to the tasks.
 */
private[python] final class WorkerProtocol(
    call: PythonCall,
    conf: SQLConf,
    session: WorkerProtocol.Session,
    nodeMetrics: Map[String, SQLMetric])
    extends Serializable {

  val isGrouped: Boolean = call.groupKeys.nonEmpty
  val resultSchema: StructType = DataTypeUtils.fromAttributes(call.results)

  private val kind = call.evalType
  private val takesTable = call.takesTable
  private val sendsStruct = call.sendsStruct
  private val sentSchema =
    if (sendsStruct) new StructType().add("struct", call.schema) else call.schema
  private val functions = call.functions.toList.map { function =>
    (ChainedPythonFunctions(function.chain.toList.map(_.func)), function.chain.last.resultId.id)
  }
  private val arguments =
    call.functions.map(_.arguments.map(a => ArgumentMetadata(a.position, a.name)).toArray).toArray
  private val zone = conf.sessionLocalTimeZone
  private val hasLargeOffsets = conf.arrowUseLargeVarTypes
  private val settings = ArrowPythonRunner.getPythonRunnerConfMap(conf) ++ call.settings
  private val profiler = conf.pythonUDFProfiler
  private val validatesTables = conf.pysparkArrowValidateSchema
  private val workerMetrics = nodeMetrics.filter { case (key, _) => key.startsWith("python") }

  /** Each of `batches` is the task at a piece. A result is valid until the next is asked for. */
  def run(batches: Iterator[NativeTask], context: TaskContext): Iterator[ColumnarBatch] =
    new Runner().compute(batches, context.partitionId(), context).map { batch =>
      val columns = Array.tabulate(batch.numCols())(batch.column)
      if (!isGrouped) checkTypes(columns.toSeq.map(_.dataType()))
      def result(i: Int) = if (takesTable) columns(0).getChild(i) else columns(i)
      new ColumnarBatch(Array.tabulate[ColumnVector](resultSchema.length)(result), batch.numRows())
    }

  private def checkTypes(actual: Seq[DataType]): Unit =
    if (!takesTable) {
      val expected = resultSchema.map(_.dataType.transformRecursively {
        case custom: UserDefinedType[_] => custom.sqlType
      })
      if (!DataType.equalsIgnoreCompatibleCollation(expected, actual)) {
        throw QueryExecutionErrors.arrowDataTypeMismatchError("pandas_udf()", expected, actual)
      }
    } else if (validatesTables &&
      !DataType.equalsIgnoreCompatibleNullability(actual.head, resultSchema)) {
      val operation = PythonEvalType.toString(kind)
      throw QueryExecutionErrors.arrowDataTypeMismatchError(operation, List(resultSchema), actual)
    }

  private final class Runner
      extends BaseArrowPythonRunner[NativeTask, ColumnarBatch](
        functions,
        kind,
        arguments.map(_.map(_.offset)),
        sentSchema,
        zone,
        hasLargeOffsets,
        settings,
        workerMetrics,
        session.artifacts,
        session.loggedAs) {

    private val streams = new ArrowStreams(root.getSchema, isGrouped, sendsStruct)
    // Spark's own vectors, which stay empty.
    root.close()
    allocator.close()

    override protected def writeUDF(out: DataOutputStream): Unit =
      if (takesTable) {
        PythonUDFRunner.writeUDFs(out, functions, argOffsets, profiler)
      } else {
        if (kind == PythonEvalType.SQL_ARROW_BATCHED_UDF) {
          PythonWorkerUtils.writeUTF(sentSchema.json, out)
        }
        PythonUDFRunner.writeUDFs(out, functions, arguments, profiler)
      }

    override protected def writeNextBatchToArrowStream(
        unusedRoot: VectorSchemaRoot,
        unusedWriter: ArrowStreamWriter,
        out: DataOutputStream,
        batches: Iterator[NativeTask]): Boolean = {
      val before = out.size()
      val batch = batches.nextOption()
      streams.write(batch, out)
      workerMetrics("pythonDataSent") += (out.size() - before).toLong
      batch.nonEmpty
    }

    override protected def newWriter(
        env: SparkEnv,
        worker: PythonWorker,
        batches: Iterator[NativeTask],
        partition: Int,
        context: TaskContext): Writer = new Writer(env, worker, batches, partition, context) {

      override protected def writeCommand(out: DataOutputStream): Unit = {
        handleMetadataBeforeExec(out)
        writeUDF(out)
      }

      override def writeNextInputToStream(out: DataOutputStream): Boolean =
        writeNextBatchToArrowStream(null, null, out, batches)
    }

    override protected def deserializeColumnarBatch(
        batch: ColumnarBatch,
        batchSchema: StructType): ColumnarBatch = batch
  }
}

private[python] object WorkerProtocol {

  /** The setting that says of each window function whether it gets the bounds of its frames. */
  val WindowBoundTypes = "window_bound_types"

  /** Whose files the workers see, and whose log they write to. */
  final case class Session(artifacts: Option[String], loggedAs: Option[String])

  def currentSession(session: SparkSession): Session = Session(
    JobArtifactSet.getCurrentJobArtifactState.map(_.uuid),
    Option(session).filter(_.sessionState.conf.pythonWorkerLoggingEnabled).map(_.sessionUUID))

  def refusal(conf: SQLConf): Option[String] =
    Option.when(conf.arrowCompressionCodec != "none")("the engine does not compress Arrow batches")

  def maxBatchBytes(conf: SQLConf): Long = conf.arrowMaxBytesPerBatch

  def metrics(context: SparkContext): Map[String, SQLMetric] = {
    def all(labels: Map[String, String])(create: (SparkContext, String) => SQLMetric) =
      labels.map { case (key, label) => key -> create(context, label) }
    all(PythonSQLMetrics.pythonSizeMetricsDesc)(SQLMetrics.createSizeMetric(_, _)) ++
      all(PythonSQLMetrics.pythonTimingMetricsDesc)(SQLMetrics.createTimingMetric(_, _)) +
      ("pythonNumRowsReceived" -> SQLMetrics.createMetric(context, "rows returned from Python"))
  }
}
