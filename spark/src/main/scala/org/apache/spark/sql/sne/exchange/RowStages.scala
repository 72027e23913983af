package org.apache.spark.sql.sne.exchange

import scala.util.Using

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.sne.stage.{Fragment, Rows, StageBuilder}

/** A fragment's rows, for Spark. As usual, one row object is reused. */
private[exchange] object RowStages {

  def run(stage: StageBuilder, rows: Fragment): RDD[InternalRow] =
    stage.buildRows(null, rows).run(new Rows.Reader(rows.output.length))

  /** On this thread, for a fragment that reads only broadcasts. */
  def runAlone[T](stage: StageBuilder, rows: Fragment)(consume: Iterator[InternalRow] => T): T =
    Using.resource(stage.buildRows(null, rows).program.openAlone()) { task =>
      consume(new Rows.Reader(rows.output.length).apply(task))
    }
}
