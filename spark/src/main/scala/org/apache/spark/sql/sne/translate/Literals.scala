package org.apache.spark.sql.sne.translate

import java.io.ByteArrayOutputStream
import java.nio.{ByteBuffer, ByteOrder}

import com.google.protobuf.ByteString

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, InterpretedUnsafeProjection}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.types.{DataType, Decimal, DecimalType}
import org.apache.spark.unsafe.types.UTF8String

/** Catalyst's values as the bytes that the engine's vectors hold. */
object Literals {

  def translate(value: Any, dataType: DataType): proto.Value =
    if (value == null) proto.Value.newBuilder().setIsNull(true).build()
    else proto.Value.newBuilder().setData(ByteString.copyFrom(bytes(value, dataType))).build()

  /** Values that are not null, each after its length in four bytes. */
  def list(values: Iterable[Any], dataType: DataType): Array[Byte] = {
    val packed = new ByteArrayOutputStream()
    values.foreach { value =>
      val data = bytes(value, dataType)
      packed.writeBytes(buffer(Integer.BYTES).putInt(data.length).array())
      packed.writeBytes(data)
    }
    packed.toByteArray
  }

  private def bytes(value: Any, dataType: DataType): Array[Byte] = (value, dataType) match {
    case (number: Int, _) => buffer(4).putInt(number).array()
    case (number: Long, _) => buffer(8).putLong(number).array()
    case (text: UTF8String, _) => text.getBytes
    case (number: Decimal, decimal: DecimalType) =>
      val unscaled = number.toJavaBigDecimal.setScale(decimal.scale).unscaledValue
      if (Types.isNarrow(decimal)) buffer(8).putLong(unscaled.longValue).array()
      else buffer(16).putLong(unscaled.longValue).putLong(unscaled.shiftRight(64).longValue).array()
    case (number: Double, _) => buffer(8).putDouble(number).array()
    case (number: Float, _) => buffer(4).putFloat(number).array()
    case (number: Short, _) => buffer(2).putShort(number).array()
    case (number: Byte, _) => Array(number)
    case (flag: Boolean, _) => Array[Byte](if (flag) 1 else 0)
    case (data: Array[Byte], _) => data
    case _ =>
      val field = BoundReference(0, dataType, nullable = false)
      InterpretedUnsafeProjection.createProjection(Seq(field))(InternalRow(value)).getBinary(0)
  }

  private def buffer(size: Int): ByteBuffer =
    ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN)
}
