package org.apache.spark.sql.sne.native

import java.io.FileNotFoundException
import java.nio.file.Files
import java.util.concurrent.TimeUnit

import scala.util.Using
import scala.util.control.NonFatal

import org.apache.spark.SparkException
import org.apache.spark.util.ThreadUtils

/** The engine's library, loaded from the jar once in each process, on first use. */
object NativeLibrary {
  private val FileName = "libsne_jni.so"
  private val Platform = s"${sys.props("os.name")}-${sys.props("os.arch")}"

  /** Long enough to bridge the gaps between a query's stages. */
  private val IdleMilliseconds = 3000

  /** Why the library cannot be used in this process, if it cannot. */
  lazy val failure: Option[String] =
    try {
      load()
      ThreadUtils
        .newDaemonSingleThreadScheduledExecutor("sne-release-idle")
        .scheduleWithFixedDelay(() => releaseIdle(), 1, 1, TimeUnit.SECONDS)
      None
    } catch {
      case error @ (NonFatal(_) | _: LinkageError) => Some(error.toString)
    }

  /** Bytes that the engine holds in this process. */
  def memoryInUse: Long = {
    require()
    Engine.memoryInUse()
  }

  /** The vector instructions that kernels use here: "avx2" or "portable". */
  def instructionSet: String = {
    require()
    Engine.instructionSet()
  }

  private[native] def require(): Unit =
    failure.foreach(cause =>
      throw new SparkException(s"SNE cannot load its native library: $cause"))

  private def load(): Unit = {
    val packed = Option(getClass.getResourceAsStream(s"$Platform/$FileName"))
      .getOrElse(throw new FileNotFoundException(s"the jar has no library for $Platform"))
    Using.resource(packed) { bytes =>
      // Only this user can enter the directory, so nobody can swap the file before it loads.
      val directory = Files.createTempDirectory("sne-").toAbsolutePath
      val file = directory.resolve(FileName)
      try {
        Files.copy(bytes, file)
        System.load(file.toString)
      } finally {
        Files.deleteIfExists(file)
        Files.delete(directory)
      }
    }
  }

  private def releaseIdle(): Unit = {
    Engine.releaseIdle(IdleMilliseconds)
    Ballast.dropUnused()
  }
}
