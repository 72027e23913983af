"""What the tests of Iceberg and Delta Lake share."""

from decimal import Decimal

import pyarrow
import pyarrow.parquet

import harness
from sne.settings import ENGINE, configured
from sne_dev.session import sne_settings

ROWS = """
    SELECT id, int(id % 4) AS p, IF(id % 7 = 0, NULL, concat('name number ', id % 50)) AS s,
        CAST(id / 8 AS DECIMAL(9, 2)) AS price, date_add(DATE '1500-01-01', int(id)) AS day
    FROM range(0, 6000, 1, 2)"""

EVERY_TYPE = """
    SELECT id, id % 2 = 0 AS flag, int(id) AS i, float(id / 3) AS f, id / 7 AS d,
        CAST(id / 3 AS DECIMAL(30, 8)) AS wide, binary(string(id)) AS bytes,
        timestamp_seconds(id * 100000000 - 20000000000) AS at,
        CAST(timestamp_seconds(id) AS TIMESTAMP_NTZ) AS local,
        IF(id % 5 = 0, NULL, named_struct('a', id, 'b', array(string(id), NULL))) AS nested,
        map(int(id), named_struct('c', id / 2)) AS pairs
    FROM range(300)"""

CHANGES = (
    "DELETE FROM {t} WHERE id % 10 = 3",
    "UPDATE {t} SET s = upper(s) WHERE id % 9 = 1",
    """MERGE INTO {t} USING (SELECT id * 5 AS k FROM range(1500)) ON id = k
        WHEN MATCHED AND k % 2 = 0 THEN DELETE
        WHEN MATCHED THEN UPDATE SET price = price + 1
        WHEN NOT MATCHED THEN INSERT (id, p, s, price, day) VALUES (k, 9, 'new', 0, NULL)""",
)


def scanned(spark, query, name, *, natively=True):
    """Check a query, whose scans must be SNE's; `natively` says that SNE decodes every row."""
    outcome = harness.check(spark, query)
    assert not outcome.error, outcome.message
    scans = [node for node in outcome.nodes if "Scan" in node]
    assert scans, outcome.plan
    assert all(node.startswith(f"SneScan {name}") for node in scans), outcome.plan
    assert (outcome.host_rows == 0) == natively, outcome.plan
    return outcome


def change_both(spark, by_spark, by_sne):
    """Change one table with SNE off and its twin with SNE on. They must end up equal."""
    for change in CHANGES:
        with configured(spark, {ENGINE: "false"}):
            spark.sql(change.format(t=by_spark))
        with configured(spark, sne_settings(fallback=True)):
            spark.sql(change.format(t=by_sne))
    want, got = (
        spark.sql(f"SELECT id, p, s, price, string(day) FROM {t} ORDER BY id").collect()
        for t in (by_spark, by_sne)
    )
    assert len(want) > 5000
    assert got == want


def write_with_late_surprise(path):
    """Row 9001 has a decimal too large for its type, which the engine leaves to the host."""
    amounts = pyarrow.array(
        [Decimal(999_999 if i == 9001 else i) for i in range(10_000)], pyarrow.decimal128(6)
    )
    narrow = pyarrow.Array.from_buffers(pyarrow.decimal128(5), len(amounts), amounts.buffers())
    table = with_field_ids({"id": pyarrow.array(range(10_000)), "amount": narrow})
    pyarrow.parquet.write_table(table, path, row_group_size=2000)


def with_field_ids(columns):
    fields = [
        pyarrow.field(name, values.type, metadata={"PARQUET:field_id": str(number)})
        for number, (name, values) in enumerate(columns.items(), 1)
    ]
    return pyarrow.table(list(columns.values()), pyarrow.schema(fields))
