package org.apache.spark.sql.sne

import org.apache.spark.sql.{SparkSessionExtensions, SparkSessionExtensionsProvider}
import org.apache.spark.sql.sne.rewrite.{ReorderJoins, UseSmallSides}
import org.apache.spark.sql.sne.rules.{CheckAdaptivePlan, ConvertStage, PreferHashJoin}
import org.apache.spark.sql.sne.ui.SneTab

/** Adds SNE's rules to a session, once [[SneLoader]] has found that they can run. */
class SneExtensions extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    SneConf.register()
    extensions.injectPreCBORule(new ReorderJoins(_))
    extensions.injectRuntimeOptimizerRule(new UseSmallSides(_))
    extensions.injectPlannerStrategy(new PreferHashJoin(_))
    extensions.injectQueryStagePrepRule(new CheckAdaptivePlan(_))
    extensions.injectColumnar { session =>
      SneTab.attach(session) // Spark builds its columnar rules once, as it sets a session up
      new ConvertStage(session)
    }
  }
}
