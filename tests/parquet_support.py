"""What the tests of the Parquet reader share."""


def register(spark, path, schema=None):
    reader = spark.read.schema(schema) if schema else spark.read
    reader.parquet(str(path)).createOrReplaceTempView("t")


def digest(condition="true", columns="*"):
    """A query whose few rows depend on every value, and on which row it is in."""
    return f"SELECT count(*), sum(hash({columns})) FROM t WHERE {condition}"


def native_rows(outcome):
    """The rows of a query that succeeded without Spark's reader."""
    assert not outcome.error, outcome.message
    assert not outcome.host_rows, outcome.plan
    return outcome.rows


def scan_metric(frame, name):
    frame.collect()
    scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
    assert scan.nodeName().startswith("SneScan")
    return scan.metrics().apply(name).value()
