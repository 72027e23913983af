"""Every cast between first-tier types, in all three modes, on edge values."""

import itertools
import random
from dataclasses import replace

import pytest

from fuzz import kinds
from fuzz.expressions import Expressions
from fuzz.functions import CLASSES, numbers, times
from fuzz.oracle import Oracle
from fuzz.queries import Queries
from fuzz.syntax import sql
from fuzz.table import Column, random_table

ROWS = 400
PER_QUERY = 40


@pytest.mark.full
@pytest.mark.parametrize(("ansi", "cast"), [(True, "CAST"), (False, "CAST"), (True, "try_cast")])
def test_casts_are_native_and_exact(spark, tmp_path, ansi, cast):
    spark.conf.set("spark.sql.ansi.enabled", ansi)
    spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    rng = random.Random(1)
    targets = [kinds.scalar(name, rng) for name in kinds.SCALARS if CLASSES["BASIC"](name)]
    targets += [kinds.decimal(9, 2), kinds.decimal(38, 18)]
    texts = [
        kinds.domain("numbers", "string", numbers.number_text),
        kinds.domain("times", "string", times.time_text),
    ]
    columns = {
        f"c{number}": Column(kind, [kind.draw(rng, 0.6) for _ in range(ROWS)], [None, *range(ROWS)])
        for number, kind in enumerate(targets + texts)
    }
    table = replace(random_table(rng, []), columns=columns, ids=range(ROWS), group_sizes=[ROWS])
    table.register(spark, tmp_path)

    oracle = Oracle(spark)
    casts = [sql(f"{cast}({c} AS {kind.sql})") for c, kind in itertools.product(columns, targets)]
    probed = oracle.probe([(expression, False) for expression in casts])
    assert len(probed) > len(casts) / 2
    queries = Queries(Expressions(rng, table, [], {"numbers": "string", "times": "string"}), probed)
    checks = [
        queries.projection(probed[i : i + PER_QUERY]) for i in range(0, len(probed), PER_QUERY)
    ]
    checks += [queries.error_of(item) for item in probed if item.failing]
    for query in checks:
        assert not oracle.difference(query), str(query.text)[:200]
    assert oracle.tally == {"native": len(checks)}, oracle.reasons
