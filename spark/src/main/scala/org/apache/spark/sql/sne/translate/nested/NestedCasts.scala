package org.apache.spark.sql.sne.translate
package nested

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.CurrentOrigin
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sne.translate.nested.Lambdas.{each, eachOfAll, let, unlessNull}
import org.apache.spark.sql.sne.translate.nested.MapFunctions.{entries, mapOf}
import org.apache.spark.sql.sne.translate.nested.NestedFunctions.carrying
import org.apache.spark.sql.types._

/** Casts of structs, arrays and maps, as the casts of their parts. */
private[nested] object NestedCasts extends FunctionFamily {

  override val rows: PartialFunction[Expression, Translation] = {
    case e @ Cast(Parts(), StringType, _, _) if Types.isKey(e.child.dataType) =>
      if (SQLConf.get.getConf(SQLConf.LEGACY_COMPLEX_TYPES_TO_STRING)) {
        Bridged(s"${SQLConf.LEGACY_COMPLEX_TYPES_TO_STRING.key} is set")
      } else SameAs(print(e.child, part => orElse(castLike(e, part, StringType), "null")))
    case e @ ToPrettyString(Parts(), _) if Types.isKey(e.child.dataType) =>
      SameAs(orElse(print(e.child, part => e.withNewChildren(Seq(part))), "NULL"))
    case e @ Cast(Parts(), _: StructType | _: ArrayType | _: MapType, _, _)
        if Types.isCarried(e.dataType) =>
      cast(e)
  }

  private object Parts {
    def unapply(value: Expression): Boolean = value.dataType match {
      case _: StructType | _: ArrayType | _: MapType => Types.isCarried(value.dataType)
      case _ => false
    }
  }

  private def cast(e: Cast): Translation = (e.child.dataType, e.dataType) match {
    case (from, to) if DataType.equalsStructurally(from, to, ignoreNullability = true) =>
      carrying("retype", e.children)
    case (_, ArrayType(element, _)) => SameAs(each(e.child)(castLike(e, _, element)))
    case (from: MapType, to: MapType) if e.isTryCast && !Cast.canUpCast(from.keyType, to.keyType) =>
      Bridged("try_cast has no kernel for keys that may become null")
    case (_, MapType(key, value, _)) =>
      SameAs(let(e.child) { map =>
        val keys = castLike(e, MapKeys(map), ArrayType(key))
        mapOf(keys, castLike(e, MapValues(map), ArrayType(value)))
      })
    case (_, to) =>
      SameAs(unlessNull(e.child) { struct =>
        CreateNamedStruct(to.asInstanceOf[StructType].zipWithIndex.flatMap { case (field, i) =>
          Seq(Literal(field.name), castLike(e, GetStructField(struct, i), field.dataType))
        })
      })
  }

  /** With the mode of `whole`, and its place in the query for errors. */
  private def castLike(whole: Cast, part: Expression, to: DataType): Expression =
    CurrentOrigin.withOrigin(whole.origin) {
      val cast = whole.copy(child = part, dataType = to)
      cast.copyTagsFrom(whole)
      cast
    }

  private def orElse(text: Expression, word: String): Expression =
    Coalesce(Seq(text, Literal(word)))

  /** `printPart` never gives null. */
  private def print(value: Expression, printPart: Expression => Expression): Expression = {
    val comma = Literal(", ")
    def enclose(opening: String, texts: Seq[Expression], closing: String): Expression =
      Concat(Literal(opening) +: texts :+ Literal(closing))
    def join(texts: Expression): Seq[Expression] = Seq(ArrayJoin(texts, comma, None))
    value.dataType match {
      case fields: StructType =>
        unlessNull(value) { struct =>
          val texts = fields.indices.map(i => printPart(GetStructField(struct, i)))
          enclose("{", texts.flatMap(Seq(comma, _)).drop(1), "}")
        }
      case _: MapType =>
        let(value) { map =>
          val texts = eachOfAll(entries(map)) { entry =>
            Concat(Seq(printPart(entry(0)), Literal(" -> "), printPart(entry(1))))
          }
          enclose("{", join(texts), "}")
        }
      case _ => enclose("[", join(each(value)(printPart)), "]")
    }
  }
}
