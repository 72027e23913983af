"""One run of a query, whose rows stay on the executors, where plain Spark compares them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from py4j.java_gateway import JavaObject
from pyspark.sql import DataFrame, SparkSession, functions

from sne.jvm import call_as_query, frame_of, java
from sne.verify.columns import FloatView, Value, exact, floats_of, hash_of, ignored, plain, rounded

# Sums of floats depend on the order of the rows, which no plan fixes.
FLOAT_TOLERANCE = 1e-9
_SHOWN_CHARACTERS = 300
# `monotonically_increasing_id` counts a partition's rows in its lower 33 bits.
_POSITION = f"monotonically_increasing_id() & {2**33 - 1}"


@dataclass(frozen=True)
class Digest:
    count: int
    content: int  # the sum of the rows' hashes, which counts duplicates and ignores order
    order: int  # the sum of the hashes of their sort keys, each times its row's position


class Rows:
    """Making one runs all but the query's last stage, under the session's present settings.

    Each method runs that stage again, and is to be called with SNE off. Since the rows come as an
    RDD, the comparison cannot change the plan under test.
    """

    def __init__(self, spark: SparkSession, plan: JavaObject, width: int) -> None:
        """The columns of `plan` past `width` are sort keys."""
        execution = frame_of(spark, plan)._jdf.queryExecution()
        rdd = call_as_query(spark, execution, execution, "toRdd")
        self._schema: dict[str, Any] = json.loads(execution.analyzed().schema().json())
        self.types = plain(self._schema)
        schema = java(spark).org.apache.spark.sql.types.DataType.fromJson(json.dumps(self.types))
        frame = spark._jsparkSession.internalCreateDataFrame(rdd, schema, False)
        self._frame = DataFrame(frame, spark).alias("r")
        self._columns = Value("r", self.types).parts()
        self._width = width

    @cached_property
    def digest(self) -> Digest:
        parts = self._frame.selectExpr(
            "spark_partition_id() AS part",
            f"{_POSITION} AS position",
            f"{hash_of(self._columns[: self._width], exact)} AS content",
            f"shiftright({hash_of(self._order_keys(), rounded)}, 32) AS key",
        )
        terms = ("1", "content", "key", "key * position" if self._order_keys() else "0")
        sums = [functions.expr(f"sum(CAST({term} AS DECIMAL(38, 0)))") for term in terms]
        count = content = order = 0
        for row in sorted(parts.groupBy("part").agg(*sums).collect()):
            rows, hashes, keys, placed_keys = map(int, row[1:])
            order += placed_keys + count * keys if self._order_keys() else 0
            count, content = count + rows, content + hashes
        return Digest(count, content, order)

    def unmatched(self, other: "Rows", columns: Sequence[int], floor: float) -> str | None:
        """Pair the rows of two runs off, and show one of these that has no partner.

        Floats match within FLOAT_TOLERANCE of the larger of `floor` and their own size.
        """
        mine, theirs = (rows._numbered(columns, ignored) for rows in (self, other))
        near = f"abs(a - b) / greatest(least(abs(a), abs(b)), {floor!r}D) <= {FLOAT_TOLERANCE!r}D"
        matches = (
            f"zip_with(mine.floats, theirs.floats, (a, b) -> a <=> b OR ifnull({near}, false))"
        )
        return _stray(mine, theirs, f"array_contains({matches}, false)")

    def outside(self, other: "Rows", columns: Sequence[int]) -> str | None:
        """Show a row that `other` does not have, or has less often."""
        mine, theirs = (rows._numbered(columns, rounded) for rows in (self, other))
        return _stray(mine, theirs, "false", narrow=True)

    def _order_keys(self) -> list[Value]:
        """The leading sort keys that must come in the same sequence however ties are broken."""
        keys = []
        fields = self._schema["fields"][self._width :]
        for key, field in zip(self._columns[self._width :], fields, strict=True):
            if "__COLLATIONS" in json.dumps(field):  # different strings can tie
                break
            keys.append(key)
            if key.floats():  # rounding decides between near ties, whatever the later keys say
                break
        return keys

    def _numbered(self, columns: Sequence[int], view: FloatView) -> DataFrame:
        values = [self._columns[i] for i in columns]
        shown = [f"ifnull(CAST({v.sql} AS STRING), 'NULL')" for v in self._columns[: self._width]]
        return self._frame.selectExpr(
            f"{hash_of(values, view)} AS key",
            f"{floats_of(values) or 'array(0D)'} AS floats",
            f"left(concat_ws(', ', array({', '.join(shown)})), {_SHOWN_CHARACTERS}) AS text",
        )


def _stray(mine: DataFrame, theirs: DataFrame, differ: str, *, narrow: bool = False) -> str | None:
    """Pairs the n-th row with each key on one side with the n-th on the other."""
    theirs = theirs.drop("text")
    if narrow:
        theirs = theirs.join(mine.select("key"), "key", "semi")
    by_value = f"transform(floats, x -> {rounded('x')}), floats"
    number = f"row_number() OVER (PARTITION BY key ORDER BY {by_value}) AS number"
    mine, theirs = (side.selectExpr("*", number) for side in (mine, theirs))
    pairs = mine.alias("mine").join(theirs.alias("theirs"), ["key", "number"], "left")
    found = pairs.where(f"theirs.floats IS NULL OR {differ}").select("text").first()
    return None if found is None else f"({found.text})"
