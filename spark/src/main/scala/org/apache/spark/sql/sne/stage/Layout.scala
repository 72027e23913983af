package org.apache.spark.sql.sne.stage

import org.apache.spark.rdd.RDD

/** How a native node's partitions map to those of its children, or of the input that it reads. */
private[stage] sealed trait Layout {

  /** None for a node that is the same in every task. */
  def partitionCount(children: Seq[Option[Int]]): Option[Int]

  /** For each child, its partition in this one of the node's, or None if it has no part in it. */
  def childPartitions(partition: Int, children: Seq[Int]): Seq[Option[Int]]
}

private[stage] object Layout {

  sealed trait Source extends Layout {
    def input: Int
    override def childPartitions(partition: Int, children: Seq[Int]): Seq[Option[Int]] = Nil
  }

  /**
   * Reads one partition of `rdd` in each task or, if gathered, all of them: in a single task or, if
   * also shared, in every task.
   */
  final case class Partitioned(
      input: Int,
      rdd: RDD[TaskInput],
      isGathered: Boolean,
      isShared: Boolean = false)
      extends Source {
    override def partitionCount(children: Seq[Option[Int]]): Option[Int] =
      Option.unless(isShared)(if (isGathered) 1 else rdd.partitions.length)

    def parents(partition: Int): Seq[Int] =
      if (isGathered) rdd.partitions.indices else List(partition)
  }

  final case class Shared(input: Int, source: SharedInput) extends Source {
    override def partitionCount(children: Seq[Option[Int]]): Option[Int] = None
  }

  case object Zip extends Layout {
    override def partitionCount(children: Seq[Option[Int]]): Option[Int] = {
      val counts = children.flatten
      require(counts.distinct.length <= 1, s"Cannot zip unequal numbers of partitions: $counts")
      counts.headOption
    }

    override def childPartitions(partition: Int, children: Seq[Int]): Seq[Option[Int]] =
      children.map(count => Some(partition.min(count - 1)))
  }

  case object Cross extends Layout {
    override def partitionCount(children: Seq[Option[Int]]): Option[Int] =
      Some(children.map(_.getOrElse(1)).reduce(Math.multiplyExact(_: Int, _: Int)))

    override def childPartitions(partition: Int, children: Seq[Int]): Seq[Option[Int]] =
      List(Some(partition / children(1)), Some(partition % children(1)))
  }

  /** The partitions of each child in turn. */
  case object Union extends Layout {
    override def partitionCount(children: Seq[Option[Int]]): Option[Int] =
      Some(children.map(_.getOrElse(1)).sum)

    override def childPartitions(partition: Int, children: Seq[Int]): Seq[Option[Int]] =
      children.zip(children.scanLeft(0)(_ + _)).map { case (count, first) =>
        Option.when(partition >= first && partition < first + count)(partition - first)
      }
  }

  /** Each partition is that same partition of every child that has any. */
  final case class AlignedUnion(count: Int) extends Layout {
    override def partitionCount(children: Seq[Option[Int]]): Option[Int] = {
      val counts = children.map(_.getOrElse(1))
      require(counts.forall(n => n == 0 || n == count), s"Expected $count partitions: $counts")
      Some(count)
    }

    override def childPartitions(partition: Int, children: Seq[Int]): Seq[Option[Int]] =
      children.map(childCount => Option.when(childCount > 0)(partition))
  }
}
