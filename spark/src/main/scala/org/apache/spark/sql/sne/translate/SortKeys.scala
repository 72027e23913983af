package org.apache.spark.sql.sne.translate

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Descending, NullsFirst, SortOrder}
import org.apache.spark.sql.sne.proto

/** Spark's sort orders as the engine's keys. */
object SortKeys {

  def refusal(order: Seq[SortOrder]): Option[String] = Columns.refusal(order.map(_.child))

  /** `columns` has the position of each order's expression in the node's input. */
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
