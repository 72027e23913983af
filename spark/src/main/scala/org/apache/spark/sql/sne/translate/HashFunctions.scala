package org.apache.spark.sql.sne.translate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.sne.shims.ExpressionShims.CollationAwareMurmur3Hash
import org.apache.spark.sql.types.{BinaryType, LongType}

/** Spark's hashes, and the probe of its run-time Bloom filters. */
object HashFunctions extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e: Murmur3Hash => hash("hash", e, e.seed.toLong)
    // A bucketed write sorts by this. Without collations, it is the same hash.
    case e: CollationAwareMurmur3Hash => hash("hash", e, e.seed.toLong)
    case e: XxHash64 => hash("xxhash64", e, e.seed)
    // A subquery's filter comes from Spark's aggregate, but a literal may hold any bytes.
    case e: BloomFilterMightContain if e.children.map(_.dataType) == Seq(BinaryType, LongType) =>
      NativeCall("might_contain", e.children, risk = Risk(fails = e.left.foldable))
  }

  private def hash(name: String, e: Expression, seed: Long): Translation =
    NativeCall(name, e.children, Seq(seed), accepts = Types.isKey)
}
