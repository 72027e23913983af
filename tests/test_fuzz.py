"""A few fixed seeds of the differential fuzzer, and a check that it can find and shrink a fault."""

import pytest

from fuzz import oracle
from fuzz.campaign import Campaign, Plan


@pytest.mark.parametrize(
    "seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 30))]
)
def test_seed(spark, seed):
    campaign = Campaign(spark, Plan(projections=1, queries=5))
    if failures := list(campaign.failures(seed)):
        pytest.fail("\n\n".join(map(str, failures)), pytrace=False)
    assert campaign.oracle.tally["native"]


@pytest.mark.full
def test_a_difference_is_shrunk_to_one_row(spark, monkeypatch):
    monkeypatch.setitem(oracle.REFERENCE, "spark.sql.session.timeZone", "+01:23")
    plan = Plan(("times",), only=r"string\(\{TIME", projections=1, queries=0)
    failure = next(Campaign(spark, plan).failures(1))
    assert len(failure.table.ids) == 1
    assert "INSERT INTO t VALUES" in str(failure)
