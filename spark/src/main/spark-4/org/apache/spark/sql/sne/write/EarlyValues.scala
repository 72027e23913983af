package org.apache.spark.sql.sne.write

import org.apache.spark.sql.catalyst.expressions.BoundReference
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.execution.datasources.DataSourceUtils._
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.internal.SQLConf.ParquetOutputTimestampType
import org.apache.spark.sql.sne.proto.ParquetOutput
import org.apache.spark.sql.sne.translate.ExpressionBuilder
import org.apache.spark.sql.types.{DataType, DateType, TimestampType}

/**
 * Dates before 1582 and timestamps before 1900, which the rebase modes may move to the legacy
 * calendar or refuse. The engine hands those few values to Spark's own functions.
 */
private[write] object EarlyValues {

  def addTo(parquet: ParquetOutput.Builder, expressions: ExpressionBuilder, conf: SQLConf): Unit = {
    def function(mode: LegacyBehaviorPolicy.Value, name: String, dataType: DataType) =
      Option.when(mode != LegacyBehaviorPolicy.CORRECTED) {
        val value = BoundReference(0, dataType, nullable = false)
        expressions.addHostFunction(StaticInvoke(getClass, dataType, name, List(value)), 1)
      }
    val isInt96 = conf.parquetOutputTimestampType == ParquetOutputTimestampType.INT96
    val ofTimestamps =
      if (isInt96) function(int96Mode(conf), "int96", TimestampType)
      else function(datetimeMode(conf), "micros", TimestampType)
    ofTimestamps.foreach(parquet.addEarlyTimestampFunction)
    function(datetimeMode(conf), "days", DateType).foreach(parquet.addEarlyDateFunction)
  }

  def days(value: Int): Int =
    WriteFailure.around(createDateRebaseFuncInWrite(datetimeMode(SQLConf.get), "Parquet")(value))

  def micros(value: Long): Long = timestamp(value, datetimeMode(SQLConf.get), "Parquet")

  def int96(value: Long): Long = timestamp(value, int96Mode(SQLConf.get), "Parquet INT96")

  private def timestamp(value: Long, mode: LegacyBehaviorPolicy.Value, format: String): Long =
    WriteFailure.around(createTimestampRebaseFuncInWrite(mode, format)(value))

  private def datetimeMode(conf: SQLConf) = conf.getConf(SQLConf.PARQUET_REBASE_MODE_IN_WRITE)

  private def int96Mode(conf: SQLConf) = conf.getConf(SQLConf.PARQUET_INT96_REBASE_MODE_IN_WRITE)
}
