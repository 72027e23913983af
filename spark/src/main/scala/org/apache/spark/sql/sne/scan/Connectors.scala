package org.apache.spark.sql.sne.scan

import java.lang.reflect.{InvocationTargetException, Method, Modifier}
import java.util.{BitSet, Collection}
import java.util.concurrent.ConcurrentHashMap

import scala.jdk.CollectionConverters._

import com.google.protobuf.UnsafeByteOperations
import org.apache.commons.lang3.ClassUtils
import org.objenesis.ObjenesisHelper

import org.apache.spark.sql.sne.proto.FileSplit
import org.apache.spark.sql.sne.shims.Target

/** Table formats' connectors: Iceberg's and Delta Lake's. */
private[sne] object Connectors {
  private val Packages = List("org.apache.spark.sql.delta.", "org.apache.iceberg.")

  /** Whether a connector is running the current query, such as one that replays a table's log. */
  def isCaller: Boolean =
    Thread.currentThread.getStackTrace.exists(call => Packages.exists(call.getClassName.startsWith))

  /**
   * A release that SNE does not know may give its files a meaning that SNE would miss. Connectors
   * have a build for each version of Spark, and SNE knows those for 4.1.
   */
  private[scan] def isKnown(version: String, minorVersions: Seq[String]): Boolean =
    Target.Spark == "4.1" && minorVersions.exists(known => version.startsWith(s"$known."))

  /** Tells the engine of each row position that `visit` gives. Throws for one beyond an Int. */
  private[scan] def delete(split: FileSplit.Builder)(visit: (Long => Unit) => Any): Unit = {
    val rows = new BitSet
    visit(row => rows.set(Math.toIntExact(row)))
    val _ = split.setDeletedRows(UnsafeByteOperations.unsafeWrap(rows.toByteArray))
  }
}

/**
 * A connector's object, called by reflection: the connector need not be installed, and may be in a
 * class loader that SNE's does not see.
 */
private[scan] final case class Foreign(value: AnyRef) {

  /** Calls a method of any visibility. Arguments may be [[Foreign]]. */
  def apply(name: String, arguments: Any*): Foreign =
    Foreign.invoke(value.getClass, value, name, arguments)

  def as[T]: T = value.asInstanceOf[T]
  def isNull: Boolean = value == null
  def items: Iterator[Foreign] = as[Collection[AnyRef]].iterator.asScala.map(Foreign(_))
  def className: String = value.getClass.getName
  def isA(name: String): Boolean = sibling(name).isInstance(value)

  /** Another of the connector's classes. */
  def sibling(name: String): Class[_] = value.getClass.getClassLoader.loadClass(name)

  def static(className: String, name: String, arguments: Any*): Foreign =
    Foreign.invoke(sibling(className), null, name, arguments)

  def scalaObject(name: String): Foreign =
    Foreign(sibling(s"$name$$").getField("MODULE$").get(null))

  /** A shallow copy that differs in one field. */
  def updated(name: String, replacement: AnyRef): Foreign = {
    val copy = ObjenesisHelper.newInstance(value.getClass)
    val replaced = value.getClass.getDeclaredField(name)
    for (field <- value.getClass.getDeclaredFields if !Modifier.isStatic(field.getModifiers)) {
      field.setAccessible(true)
      field.set(copy, if (field == replaced) replacement else field.get(value))
    }
    Foreign(copy)
  }

  override def toString: String = String.valueOf(value)
}

private[scan] object Foreign {

  /** By name and number of arguments. SNE calls no method with arguments of different kinds. */
  private val methods = new ClassValue[ConcurrentHashMap[(String, Int), Method]] {
    override def computeValue(owner: Class[_]): ConcurrentHashMap[(String, Int), Method] =
      new ConcurrentHashMap
  }

  private def invoke(owner: Class[_], target: AnyRef, name: String, passed: Seq[Any]): Foreign = {
    val arguments = passed.map {
      case Foreign(value) => value
      case other => other.asInstanceOf[AnyRef]
    }
    val method =
      methods.get(owner).computeIfAbsent((name, passed.length), _ => find(owner, name, arguments))
    try Foreign(method.invoke(target, arguments: _*))
    catch { case failure: InvocationTargetException => throw failure.getCause }
  }

  private def find(owner: Class[_], name: String, arguments: Seq[AnyRef]): Method = {
    val classes = Iterator.iterate[Class[_]](owner)(_.getSuperclass).takeWhile(_ != null)
    val method = (owner.getMethods.iterator ++ classes.flatMap(_.getDeclaredMethods))
      .find { method =>
        method.getName == name &&
        ClassUtils.isAssignable(ClassUtils.toClass(arguments: _*), method.getParameterTypes, true)
      }
      .getOrElse(throw new NoSuchMethodException(s"${owner.getName}.$name"))
    method.setAccessible(true)
    method
  }
}
