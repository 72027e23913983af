"""TPC-DS and TPC-H at scale 1, without fallback, against Spark's stored answers."""

from functools import cache

import pytest

from harness import activate, assert_native, run_on_sne
from sne.settings import configured
from sne_dev import tpc
from sne_dev.answers import Answers
from sne_dev.session import sne_settings

# The queries of `make test`: between them they use every operator that the suites do.
QUICK = {
    "tpcds": "q1 q3 q5 q9 q10 q16 q27 q28 q38 q39a q44 q45 q51 q70 q87 q93 q97 q98",
    "tpcds-v2.7.0": "q6 q36a",
    "tpch": "q1 q2 q4 q11 q13 q16 q19 q22",
}
QUICK_PARTITIONED = {"tpcds": "q3 q15 q37"}


def every_query(quick):
    return [
        pytest.param(
            query,
            id=f"{suite}-{name}",
            marks=() if name in names.split() else pytest.mark.full,
        )
        for suite, names in quick.items()
        for name, query in tpc.queries(suite).items()
    ]


@pytest.fixture(scope="module")
def tables(root_session):
    """Gives an active session that has a suite's tables, and Spark's answers on them."""

    @cache
    def load(dataset):
        spark = root_session.newSession()
        dataset.register(spark)
        return spark, Answers(dataset, lambda: spark)

    def select(suite, partitioned=False):
        spark, answers = load(tpc.Dataset(tpc.SUITES[suite], 1, partitioned))
        activate(spark)
        return spark, answers

    return select


def check_answer(spark, answers, query):
    got = run_on_sne(spark, query.text)
    assert not (difference := answers.difference(query, got)), difference
    assert_native(got)
    return got


@pytest.mark.parametrize("suite", tpc.SUITES)
def test_every_query_plans_without_fallback(tables, suite):
    spark, _ = tables(suite)
    with configured(spark, sne_settings(fallback=False)):
        for query in tpc.queries(suite).values():
            plan = spark.sql(query.text)._jdf.queryExecution().executedPlan().toString()
            assert "Sne" in plan, query.name


@pytest.mark.parametrize("query", every_query(QUICK))
def test_query(tables, query):
    check_answer(*tables(query.suite), query)


@pytest.mark.parametrize("query", every_query(QUICK_PARTITIONED))
def test_partitioned_query_reads_no_more_files_than_spark(tables, query):
    spark, answers = tables(query.suite, partitioned=True)
    got = check_answer(spark, answers, query)
    by_spark = answers.expected(query).files_read
    assert got.files_read <= by_spark
    # Adaptive execution can drop an empty plan's scans.
    if by_spark and "SneScan" in " ".join(got.nodes):
        assert got.files_read > 0
