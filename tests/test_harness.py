"""The comparisons that every other test relies on must notice a wrong answer."""

from decimal import Decimal

import pytest

from harness import assert_native
from sne.files import ensure
from sne_dev import compare
from sne_dev.answers import tie_groups
from sne_dev.execution import Outcome, execute

NAN = float("nan")


@pytest.mark.parametrize(
    ("equal", "want", "got", "agree"),
    [
        (compare.exactly, NAN, NAN, True),
        (compare.exactly, 0.0, -0.0, False),
        (compare.exactly, 0.3, 0.1 + 0.2, False),
        (compare.closely, 0.3, 0.1 + 0.2, True),
        (compare.closely, 0.3, 0.300001, False),
        (compare.closely, 0.3, None, False),
        (compare.closely, Decimal("10000000000.01"), Decimal("10000000000.02"), False),
        (compare.numerically, Decimal("0.333333"), 1 / 3, True),
        (compare.numerically, Decimal("0.333331"), 1 / 3, False),
        (compare.numerically, Decimal("0.33"), Decimal("0.34"), False),
    ],
)
def test_equalities(equal, want, got, agree):
    assert equal(want, got) == agree


@pytest.mark.parametrize(
    ("got", "ordered", "agree"),
    [
        ([2, 1, 1], False, True),
        ([2, 1, 1], True, False),
        ([1, 2, 2], False, False),
        ([1, 2], False, False),
    ],
)
def test_rows_are_a_multiset_unless_ordered(got, ordered, agree):
    outcomes = [Outcome(rows=[(value,) for value in values]) for values in ([1, 1, 2], got)]
    difference = compare.outcome_difference(*outcomes, ordered=ordered, equal=compare.exactly)
    assert (not difference) == agree


@pytest.mark.parametrize(
    ("got", "agree"),
    [([2, 0, 1, 5], True), ([0, 1, 3, 2], False), ([0, 1, 2, 6], False), ([0, 1, 1, 3], False)],
)
def test_only_tied_rows_may_swap_or_be_cut_by_a_limit(spark, got, agree):
    query = "WITH t AS (SELECT * FROM range(9)) SELECT id FROM t ORDER BY id DIV 3 LIMIT 4"
    rows = [(value,) for value in got]
    difference = compare.tied_difference(tie_groups(spark, query, 4), rows, compare.exactly)
    assert (not difference) == agree


def test_values_reach_python_without_loss(spark):
    outcome = execute(
        spark,
        "SELECT cast(X'FE' AS STRING), DATE'+12345-01-02', TIMESTAMP'1970-01-01 00:00:01Z', "
        "map(1, array(named_struct('a', 'x', 'a', -0.0D), NULL))",
    )
    nested = [(1, [("x", -0.0), None])]
    assert outcome.rows == [("\udcfe", "+12345-01-02", 1_000_000, nested)]


def test_errors_are_named_by_class(spark):
    assert execute(spark, "SELECT 1 / id FROM range(2)").error == "DIVIDE_BY_ZERO"
    assert execute(spark, "SELECT * FROM missing").error == "TABLE_OR_VIEW_NOT_FOUND"


def test_sparks_operators_are_noticed_inside_subqueries(spark):
    outcome = execute(spark, "SELECT (SELECT max(id) FROM range(9))")
    with pytest.raises(AssertionError, match=r"Spark ran .*HashAggregate"):
        assert_native(outcome)


def test_interrupted_generation_leaves_nothing_behind(tmp_path):
    def interrupted(draft):
        draft.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ensure(tmp_path / "table", interrupted)
    assert not list(tmp_path.iterdir())
    assert ensure(tmp_path / "table", lambda draft: draft.write_text("all")).read_text() == "all"
