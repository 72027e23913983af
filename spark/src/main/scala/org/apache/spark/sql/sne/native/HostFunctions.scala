package org.apache.spark.sql.sne.native

import java.util.Arrays

import scala.collection.mutable
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection, UnsafeRow}
import org.apache.spark.unsafe.Platform
import org.apache.spark.util.Utils

/** An expression over a row of arguments, in which `BoundReference` i is argument i. */
final case class HostFunction(expression: Expression, argumentCount: Int)

/**
 * The Catalyst expressions that the engine may hand rows to. Most are there only to raise an error,
 * so they stay serialised until a task calls one.
 */
final class HostFunctions private (serialised: Array[Byte]) extends Serializable {

  /** The functions as one task runs them. */
  private[native] final class Evaluator(partition: Int) {
    private val functions =
      Utils.deserialize[Array[HostFunction]](serialised, Utils.getContextOrSparkClassLoader)
    private val projections = new Array[UnsafeProjection](functions.length)
    private var results = Array.emptyByteArray
    private val failures = mutable.LongMap.empty[VolatileFailure]

    /** Gives a row of one column for each row of arguments, or throws what Spark would. */
    def evaluate(function: Int, rows: Array[Byte]): Array[Byte] = {
      if (projections(function) == null) {
        val fresh = functions(function).expression.freshCopyIfContainsStatefulExpression()
        projections(function) = UnsafeProjection.create(List(fresh))
        projections(function).initialize(partition)
      }
      failures.get(function) match {
        case Some(failure) => failure.replay(rows)
        case None => project(function, rows)
      }
    }

    private def project(function: Int, rows: Array[Byte]): Array[Byte] = {
      val projection = projections(function)
      val arguments = new UnsafeRow(functions(function).argumentCount)
      val cursor = new RowCursor(rows, rows.length)
      var size = 0
      while (cursor.hasNext) {
        val result =
          try projection(cursor.next(arguments))
          catch {
            case NonFatal(error) if !functions(function).expression.deterministic =>
              failures(function) = new VolatileFailure(Arrays.copyOf(results, size), error)
              throw error
            case NonFatal(error) =>
              // An error leaves state behind, such as half a map, and the engine asks again.
              projections(function) = null
              throw error
          }
        val end = Math.addExact(size, RowCursor.framedSize(result))
        if (end > results.length) results = Arrays.copyOf(results, end.max(2 * results.length))
        RowCursor.frame(result, results, Platform.BYTE_ARRAY_OFFSET.toLong + size)
        size = end
      }
      Arrays.copyOf(results, size)
    }
  }
}

/**
 * After an error the engine asks again for the rows before the failing one. A non-deterministic
 * function has moved on by then, so they get the results that it gave the first time.
 */
private final class VolatileFailure(private var results: Array[Byte], error: Throwable) {
  def replay(rows: Array[Byte]): Array[Byte] = {
    val (asked, known) = (new RowCursor(rows, rows.length), new RowCursor(results, results.length))
    val row = new UnsafeRow(0)
    var size = 0
    while (asked.hasNext) {
      asked.next(row)
      if (!known.hasNext) throw error
      size += RowCursor.framedSize(known.next(row))
    }
    val (answered, rest) = results.splitAt(size)
    results = rest
    answered
  }
}

object HostFunctions {
  def apply(functions: Seq[HostFunction]): HostFunctions =
    new HostFunctions(if (functions.isEmpty) null else Utils.serialize(functions.toArray))
}
