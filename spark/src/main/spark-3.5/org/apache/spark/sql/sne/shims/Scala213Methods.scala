package org.apache.spark.sql.sne.shims

import scala.collection.mutable
import scala.util.matching.Regex

/** The methods of Scala 2.13's library that the shared code uses, for Scala 2.12. */
trait Scala213Methods {
  implicit class OptionFactories(companion: Option.type) {
    def when[A](holds: Boolean)(value: => A): Option[A] = if (holds) Some(value) else None
    def unless[A](holds: Boolean)(value: => A): Option[A] = when(!holds)(value)
  }

  implicit class IteratorMethods[A](items: Iterator[A]) {
    def nextOption(): Option[A] = if (items.hasNext) Some(items.next()) else None
  }

  implicit class TraversableMethods[A](items: TraversableOnce[A]) {
    def iterator: Iterator[A] = items.toIterator
    def maxOption(implicit order: Ordering[A]): Option[A] = items.reduceOption(order.max)
    def minOption(implicit order: Ordering[A]): Option[A] = items.reduceOption(order.min)
    def minByOption[B: Ordering](key: A => B): Option[A] = minOption(Ordering.by(key))
  }

  implicit class SeqMethods[A](items: Seq[A]) {
    def distinctBy[B](key: A => B): Seq[A] = {
      val seen = mutable.HashSet.empty[B]
      items.toVector.filter(item => seen.add(key(item)))
    }

    def partitionMap[L, R](sort: A => Either[L, R]): (Seq[L], Seq[R]) = {
      val sorted = items.map(sort)
      (sorted.flatMap(_.left.toOption), sorted.flatMap(_.toOption))
    }
  }

  implicit class BufferMethods[A](items: mutable.Buffer[A]) {
    def filterInPlace(keeps: A => Boolean): Unit = items --= items.filterNot(keeps)
  }

  implicit class RegexMethods(pattern: Regex) {
    def matches(text: CharSequence): Boolean = pattern.unapplySeq(text).isDefined
  }
}
