"""Asks plain Spark what is right, and judges SNE by it."""

import re
from collections import Counter
from dataclasses import replace

from py4j.protocol import Py4JJavaError
from pyspark.errors.exceptions.captured import CapturedException

from sne.jvm import java
from sne.settings import ENGINE, FALLBACK, configured
from sne_dev import compare
from sne_dev.execution import _collect_internal_rows, execute
from sne_dev.session import sne_settings

from .queries import Probed

# Spark's pruning can lose NaN rows, which is not a right answer.
REFERENCE = {ENGINE: "false", "spark.sql.parquet.filterPushdown": "false"}
# Spark evaluates a repeated part ahead of its guards, and so raises errors that SNE may miss.
UNSHARED = {"spark.sql.subexpressionElimination.enabled": "false"}
LAMBDA_VARIABLE_ID = re.compile(r"(_\d+)?#\d+")
# Spark reads past a string that ends within a character, and gives whatever is there.
CUT_CHARACTER = re.compile("([\udcc2-\udcf4]).{1,3}$", re.DOTALL)
REFUSAL = re.compile(rf"Exception: (.*)\. Set {FALLBACK}")


class Oracle:
    def __init__(self, spark):
        self.spark = spark
        self.tally = Counter()  # queries by how they ran
        self.reasons = Counter()  # why Spark had a part in them
        self._register_attempt()

    def probe(self, candidates):
        """Find the failing rows of each pair of an expression and whether it is approximate.

        Those that Spark rejects outright are left out.
        """
        settings = {**REFERENCE, **UNSHARED, "spark.sql.codegen.wholeStage": "false"}
        with configured(self.spark, settings):
            valid = [pair for pair in candidates if self._is_valid(pair[0])]
            return self._probe(valid) if valid else []

    def difference(self, query):
        """How SNE departs from Spark, or ''."""
        want, got, route = self._run_both(query, _fetch_encoded)
        if want.error and not query.misses_no_error:
            self.tally["failed on Spark"] += 1
            self.reasons[f"Spark: {want.error}"] += 1
            return ""
        self.tally[route] += 1
        # Any of the errors in the elements that a lambda is given is right.
        if want.error and got.error and " -> " in str(query.text):
            return ""
        if difference := compare.shape_difference(want, got):
            return difference
        arrange = list if query.is_ordered else sorted
        if arrange(want.rows) == arrange(got.rows):
            return ""
        # The same values may have other bytes, as NaNs do.
        want, got, _ = self._run_both(query)
        equal = compare.closely if query.is_approximate else _equal_where_defined
        return compare.outcome_difference(want, got, ordered=query.is_ordered, equal=equal)

    def _run_both(self, query, *fetch):
        def run(settings):
            with configured(self.spark, settings):
                outcome = execute(self.spark, str(query.text), *fetch)
            return replace(outcome, schema=LAMBDA_VARIABLE_ID.sub("", outcome.schema))

        want = run({**REFERENCE, **(UNSHARED if query.misses_no_error else {})})
        if want.error and not query.misses_no_error:
            return want, want, ""
        got = run(sne_settings(fallback=False))
        refusal = REFUSAL.search(got.message)
        if want.error and not got.error:  # only with fallback does an error need no row
            return want, run(sne_settings(fallback=True)), "native"
        if not refusal:
            return want, got, "native"
        self.reasons[refusal[1][:120]] += 1
        got = run(sne_settings(fallback=True))
        return want, got, "fell back" if got.spark_operators else "bridged"

    def _register_attempt(self):
        """Make Spark's `TryEval`, which gives null for a row that fails, the function `attempt`."""
        jvm = java(self.spark)
        catalyst = jvm.org.apache.spark.sql.catalyst
        tag = jvm.scala.reflect.ClassTag.apply(catalyst.expressions.TryEval._java_lang_class)
        builders = getattr(getattr(catalyst.analysis, "FunctionRegistryBase$"), "MODULE$")
        built = builders.build("attempt", jvm.scala.Option.empty(), tag)
        registry = self.spark._jsparkSession.sessionState().functionRegistry()
        registry.registerFunction(catalyst.FunctionIdentifier("attempt"), built._1(), built._2())

    def _is_valid(self, expression):
        try:
            self.spark.sql(f"SELECT {expression} FROM t")._jdf.queryExecution().optimizedPlan()
        except (CapturedException, Py4JJavaError):
            return False
        return True

    def _probe(self, candidates):
        flags = ", ".join(f"if(attempt(struct({e})) IS NULL, 'x', '.')" for e, _ in candidates)
        # After an error, Spark's map builder keeps views of the row's keys and reads them again.
        # A scan reuses that memory, which can crash the JVM; a sort does not.
        outcome = execute(
            self.spark, f"SELECT id, concat({flags}) FROM (SELECT * FROM t SORT BY id)"
        )
        if outcome.error:
            alone = ([pair] for pair in candidates if len(candidates) > 1)
            return [item for single in alone for item in self._probe(single)]
        return [
            Probed(*pair, frozenset(row for row, marks in outcome.rows if marks[position] == "x"))
            for position, pair in enumerate(candidates)
        ]


def _equal_where_defined(want, got):
    if isinstance(want, str) and isinstance(got, str):
        return CUT_CHARACTER.sub(r"\1", want) == CUT_CHARACTER.sub(r"\1", got)
    return compare.exactly(want, got)


def _fetch_encoded(frame):
    """Each row as the text of its bytes, which costs far less than its values."""
    spark = frame.sparkSession
    rows = _collect_internal_rows(spark, frame._jdf.queryExecution())
    sequence = java(spark).scala.collection.immutable.ArraySeq.unsafeWrapArray(rows)
    return lambda: sequence.mkString(" ").split()
