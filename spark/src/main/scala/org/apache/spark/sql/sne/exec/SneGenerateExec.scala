package org.apache.spark.sql.sne.exec

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.{
  GenerateExec,
  SparkPlan,
  UnaryExecNode,
  WholeStageCodegenExec
}
import org.apache.spark.sql.sne.proto
import org.apache.spark.sql.sne.stage.{Fragment, StageBuilder}
import org.apache.spark.sql.sne.translate.Columns
import org.apache.spark.sql.sne.translate.json.JsonField
import org.apache.spark.sql.types.{ArrayType, IntegerType, MapType}

/** Explode and Spark's other generators, each as a repetition of rows and then a projection. */
case class SneGenerateExec(
    generator: Generator,
    requiredChildOutput: Seq[Attribute],
    outer: Boolean,
    generatorOutput: Seq[Attribute],
    child: SparkPlan)
    extends UnaryExecNode
    with MirrorsSpark {
  import SneGenerateExec._

  override protected def asSpark: SparkPlan =
    GenerateExec(generator, requiredChildOutput, outer, generatorOutput, child)

  override def producedAttributes: AttributeSet = AttributeSet(generatorOutput)

  override def addTo(stage: StageBuilder): Fragment = {
    val plan = expansion(generator).get
    val input = stage.child(child)
    def generate(): Fragment = {
      val repeated = if (plan.sources.isEmpty) input else repeat(stage, input, plan)
      stage.results(this, repeated, requiredChildOutput ++ plan.results, output)
    }
    if (isInterpreted) stage.expressions.interpreted(generate()) else generate()
  }

  /** Outside whole-stage code, Spark interprets a generator with all its arguments. */
  private def isInterpreted: Boolean =
    !conf.wholeStageEnabled ||
      Seq(schema, child.schema).exists(WholeStageCodegenExec.isTooManyFields(conf, _)) ||
      generator.exists(part => part.isInstanceOf[CodegenFallback] && part.children.nonEmpty)

  private def repeat(stage: StageBuilder, rows: Fragment, plan: Expansion): Fragment = {
    val needed = AttributeSet(requiredChildOutput ++ plan.results)
    val passed = rows.output.filter(needed.contains)
    val (input, columns) = stage.columns(this, rows, passed ++ plan.sources)
    val generate =
      proto.Generate.newBuilder().setIsOuter(outer).setHasPosition(plan.position.nonEmpty)
    columns.take(passed.length).foreach(generate.addPassedColumns)
    if (plan.elements.isEmpty) generate.setCountColumn(columns.last)
    else columns.drop(passed.length).foreach(generate.addArrays)
    stage.unary(this, input, passed ++ plan.position ++ plan.elements)(_.setGenerate(generate))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SneGenerateExec {

  /**
   * @param sources
   *   Arrays, with one of `elements` each; or a count of copies; or nothing, for one row of each.
   * @param results
   *   The generator's columns, over those of the input, `position` and `elements`.
   */
  private final case class Expansion(
      sources: Seq[Expression],
      results: Seq[Expression],
      position: Option[Attribute] = None,
      elements: Seq[Attribute] = Nil)

  def refusal(generate: GenerateExec): Option[String] = expansion(generate.generator) match {
    case Some(plan) if generate.generator.deterministic || plan.sources.length == 1 =>
      Columns.refusal(plan.sources ++ plan.results)
    case _ => Some(s"no native generator ${generate.generator.prettyName}")
  }

  def apply(generate: GenerateExec): SneGenerateExec = {
    import generate.{child, generator, generatorOutput, outer, requiredChildOutput}
    SneGenerateExec(generator, requiredChildOutput, outer, generatorOutput, child)
  }

  private def expansion(generator: Generator): Option[Expansion] =
    PartialFunction.condOpt(generator) {
      case e: ExplodeBase =>
        val isMap = e.child.dataType.isInstanceOf[MapType]
        val arrays = if (isMap) Seq(MapKeys(e.child), MapValues(e.child)) else Seq(e.child)
        val position = Option.when(e.position)(AttributeReference("position", IntegerType)())
        val elements = arrays.map(elementOf)
        Expansion(arrays, position.toSeq ++ elements, position, elements)
      case Inline(structs) => inline(structs, generator.elementSchema.length)
      case Stack(count +: values) =>
        val types = generator.elementSchema.map(_.dataType)
        val rows = Seq.tabulate(count.eval().asInstanceOf[Int]) { row =>
          CreateNamedStruct(types.zipWithIndex.flatMap { case (dataType, field) =>
            val value = values.lift(row * types.length + field).getOrElse(Literal(null, dataType))
            Seq(Literal(s"field$field"), value)
          })
        }
        inline(CreateArray(rows), types.length)
      case ReplicateRows(count +: values) => Expansion(Seq(count), values)
      case JsonTuple(text +: names) => Expansion(Nil, names.map(JsonField(text, _)))
    }

  private def inline(structs: Expression, fieldCount: Int): Expansion = {
    val element = elementOf(structs)
    Expansion(
      Seq(structs),
      Seq.tabulate(fieldCount)(GetStructField(element, _)),
      None,
      Seq(element))
  }

  private def elementOf(array: Expression): Attribute =
    AttributeReference("element", array.dataType.asInstanceOf[ArrayType].elementType)()
}
