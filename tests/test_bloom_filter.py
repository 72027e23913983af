"""Spark's Bloom filters, which either side may build and either side may probe."""

import pytest

from sne.settings import configured
from sne_dev.session import sne_settings


@pytest.mark.parametrize(("items", "bits"), [(1000, 8192), (5000, 12345), (10, 64)])
def test_filter_has_sparks_bits(spark, items, bits):
    spark.sql("CREATE TABLE t USING parquet AS SELECT nullif(id * id - 9, 7) AS k FROM range(3000)")

    def build():
        return spark.table("t").limit(items)._jdf.stat().bloomFilter("k", items, bits)

    want = build()
    with configured(spark, sne_settings(fallback=False)):
        assert build().equals(want)
    assert want.cardinality() > 0


@pytest.mark.parametrize("condition", ["d.flag = 3", "d.flag * 2 = 7"], ids=["some", "none"])
def test_run_time_filter_keeps_matching_rows(spark, check, condition):
    spark.sql("CREATE TABLE f USING parquet AS SELECT nullif(id % 9000, 3) AS k FROM range(20000)")
    spark.sql("CREATE TABLE d USING parquet AS SELECT id AS k, id % 10 AS flag FROM range(5000)")
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    spark.conf.set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "0")
    outcome = check(f"SELECT count(*), sum(f.k) FROM f JOIN d ON f.k = d.k WHERE {condition}")
    assert "might_contain" in outcome.plan
    assert outcome.host_rows == 0
