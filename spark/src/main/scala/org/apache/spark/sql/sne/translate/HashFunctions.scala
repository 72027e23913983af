package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.{BinaryType, LongType}

/** Spark's hashes, and the probe of its run-time Bloom filters. */
object HashFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Murmur3Hash => NativeCall("hash", e.children, Seq(e.seed.toLong))
    // A bucketed write sorts by this. Without collations, it is the same hash.
    case e: CollationAwareMurmur3Hash => NativeCall("hash", e.children, Seq(e.seed.toLong))
    case e: XxHash64 => NativeCall("xxhash64", e.children, Seq(e.seed))
    // A subquery's filter comes from Spark's aggregate, but a literal may hold any bytes.
    case e: BloomFilterMightContain if e.children.map(_.dataType) == Seq(BinaryType, LongType) =>
      NativeCall("might_contain", e.children, risk = Risk(fails = e.left.foldable))
  }
}
