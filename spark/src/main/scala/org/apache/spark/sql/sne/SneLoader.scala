package org.apache.spark.sql.sne

import java.util.{Collections, Properties, WeakHashMap}
import java.util.concurrent.atomic.AtomicBoolean

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.{SparkSessionExtensions, SparkSessionExtensionsProvider}
import org.apache.spark.sql.sne.shims.Target
import org.slf4j.LoggerFactory

/**
 * SNE's entry point, which Spark finds through META-INF/services. It loads the rest only where that
 * can run.
 *
 * This file itself must run on any Spark, Scala and Java. So it uses no lambda, case class or Scala
 * collection, nor Spark's `Logging`: each links differently from one version to the next.
 */
class SneLoader extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit =
    if (SneLoader.obstacle.isEmpty) {
      if (SneLoader.extended.put(extensions, this) == null) new SneExtensions().apply(extensions)
    } else if (!SneLoader.hasWarned.getAndSet(true)) {
      LoggerFactory.getLogger(getClass).warn("SNE stays off: {}.", SneLoader.obstacle)
    }
}

object SneLoader {
  private final val LeastJava = 17

  private val hasWarned = new AtomicBoolean

  /** Spark may both find this class and be told its name, which PySpark 3 has to be. */
  private val extended =
    Collections.synchronizedMap(new WeakHashMap[SparkSessionExtensions, AnyRef])

  /** Why this jar cannot run in this JVM, or empty. */
  val obstacle: String = {
    val releases = readReleases()
    val scalaVersion = scala.util.Properties.versionNumberString
    val javaVersion = System.getProperty("java.specification.version")
    if (!s",$releases,".contains(s",$SPARK_VERSION,") || !scalaVersion.startsWith(Target.Scala)) {
      s"its jar is for Spark ${releases.replace(",", " or ")} with Scala ${Target.Scala}, " +
        s"and this is Spark $SPARK_VERSION with Scala $scalaVersion"
    } else if (java.lang.Double.parseDouble(javaVersion) < LeastJava) {
      s"it needs Java $LeastJava or later, and this is Java $javaVersion"
    } else {
      ""
    }
  }

  private def readReleases(): String = {
    val table = new Properties
    val file = getClass.getResourceAsStream("releases.properties")
    try table.load(file)
    finally file.close()
    table.getProperty(s"spark${Target.Spark}_${Target.Scala}")
  }
}
