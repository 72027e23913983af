package org.apache.spark.sql.sne.translate

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Descending, Expression, NullsFirst, SortOrder}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.translate.nested.OrderKey

/** Spark's sort orders as the engine's keys. */
object SortKeys {

  def refusal(order: Seq[SortOrder]): Option[String] = Columns.keyRefusal(order.map(_.child))

  /** What the engine compares for each order. */
  def values(order: Seq[SortOrder]): Seq[Expression] = order.map(key => OrderKey.of(key.child))

  /** `columns` has the position of each of the `values` in the node's input. */
  def translate(order: Seq[SortOrder], columns: Seq[Int]): java.util.List[proto.SortKey] =
    order
      .zip(columns)
      .map { case (key, column) =>
        proto.SortKey
          .newBuilder()
          .setColumn(column)
          .setDescending(key.direction == Descending)
          .setNullsFirst(key.nullOrdering == NullsFirst)
          .build()
      }
      .asJava
}
