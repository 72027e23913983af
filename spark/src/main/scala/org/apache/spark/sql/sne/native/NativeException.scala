package org.apache.spark.sql.sne.native

import org.apache.spark.SparkException

/** A failure inside the engine. `status` is its `sne_status`; the JNI library constructs these. */
final class NativeException(val status: Int, message: String) extends SparkException(message)

object NativeException {
  final val Memory = 2
  final val Io = 3
  final val Corrupt = 4
  final val Unsupported = 5
  final val Internal = 6
}
