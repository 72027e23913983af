package org.apache.spark.sql.sne.native

import java.io.{FileNotFoundException, IOException}
import java.net.URL
import java.nio.file.{Files, Path}
import java.util.concurrent.TimeUnit

import scala.util.Using
import scala.util.control.NonFatal

import org.apache.spark.{SparkEnv, SparkException}
import org.apache.spark.internal.Logging
import org.apache.spark.util.{ThreadUtils, Utils}

/** The engine's library, loaded from the jar once in each process, on first use. */
object NativeLibrary extends Logging {
  private val FileName = "libsne_jni.so"
  private val Platform = s"${sys.props("os.name")}-${sys.props("os.arch")}"

  /** Long enough to bridge the gaps between a query's stages. */
  private val IdleMilliseconds = 3000

  /** Why the library cannot be used in this process, if it cannot. */
  lazy val failure: Option[String] =
    try {
      load()
      logInfo(s"SNE loaded its native library, with ${Engine.instructionSet()} kernels")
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

  private[native] def require(): Unit =
    failure.foreach(cause =>
      throw new SparkException(s"SNE cannot load its native library: $cause"))

  /** Hardened machines mount the temporary folder `noexec`, but seldom Spark's local ones too. */
  private def load(): Unit = {
    val packed = Option(getClass.getResource(s"$Platform/$FileName"))
      .getOrElse(throw new FileNotFoundException(s"the jar has no library for $Platform"))
    val local = Option(SparkEnv.get).toList.flatMap(env => Utils.getConfiguredLocalDirs(env.conf))
    val folders = (sys.props("java.io.tmpdir") :: local).distinct
    val errors = folders.iterator.map(loadIn(packed, _)).takeWhile(_.isDefined).flatten.toList
    if (errors.length == folders.length) {
      throw new UnsatisfiedLinkError(
        s"${errors.mkString("; ")}. It needs java.io.tmpdir or one of Spark's local directories " +
          "to be writable and not mounted noexec")
    }
  }

  private def loadIn(packed: URL, folder: String): Option[Throwable] =
    try {
      // Only this user can enter the directory, so nobody can swap the file before it loads.
      val directory = Files.createTempDirectory(Path.of(folder), "sne-").toAbsolutePath
      val file = directory.resolve(FileName)
      try {
        Using.resource(packed.openStream())(Files.copy(_, file))
        System.load(file.toString)
        None
      } finally {
        Files.deleteIfExists(file)
        Files.delete(directory)
      }
    } catch {
      case error @ (_: IOException | _: UnsatisfiedLinkError) => Some(error)
    }

  private def releaseIdle(): Unit = {
    Engine.releaseIdle(IdleMilliseconds)
    ProcessMemory.review()
  }
}
