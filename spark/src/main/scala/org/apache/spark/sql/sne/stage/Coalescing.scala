package org.apache.spark.sql.sne.stage

import org.apache.spark.sql.sne.proto.Node
import org.apache.spark.sql.sne.proto.Node.OperatorCase._

/**
 * Nodes that take a row at a time cannot tell where a partition ends. So one pipeline of them can
 * read several partitions in turn, which is a `coalesce` at no cost.
 */
private[stage] object Coalescing {

  /** `fragment` over a coalesced source, if it is such a pipeline. It must not be volatile. */
  def atSource(fragment: Fragment, count: Int): Option[Fragment] = fragment.layout match {
    case source: Layout.Partitioned if !source.isGathered =>
      Some(fragment.copy(layout = source.copy(rdd = source.rdd.coalesce(count))))
    case Layout.Zip if takesRowAtATime(fragment.node) =>
      fragment.children.filter(_.layoutCount.nonEmpty) match {
        case Seq(streamed) =>
          atSource(streamed, count).map { merged =>
            fragment.copy(children = fragment.children.map(c => if (c eq streamed) merged else c))
          }
        case _ => None
      }
    case _ => None
  }

  private def takesRowAtATime(node: Node): Boolean = node.getOperatorCase match {
    case FILTER | EXPAND | GENERATE => true
    case PROJECT => !node.getProject.getSparesLoneRow
    case HASH_JOIN => !node.getHashJoin.getSharedId.isEmpty
    case _ => false
  }
}
