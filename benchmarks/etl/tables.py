"""A web shop's data: clicks with skewed users and real URLs, JSON logs, nested orders, users."""

from functools import partial
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql.types import StringType

from benchmarks.generation import MACROS, Table, ensure_table, write_with_duckdb
from sne_dev import tpc
from sne_dev.answers import fingerprint
from sne_dev.workspace import java_jar

# A few visitors, such as crawlers, make a tenth of the traffic, and some are not signed in.
USER = """CASE WHEN draw(id, 1, 10) = 0 THEN draw(id, 2, 5)
    WHEN draw(id, 3, 20) > 0 THEN draw(id, 4, 1000) * draw(id, 5, 400) END"""
TIME = "make_timestamp((1735689600 + id * 2592000 // n + draw(id, 6, 60)) * 1000000)"

TABLES = {
    "clicks": Table(
        6_000_000,
        f"""
        id, {USER} AS user_id, {TIME}::TIMESTAMPTZ AS time,
        pick(id, 7, ['view', 'view', 'view', 'view', 'search', 'search', 'cart', 'buy']) AS action,
        concat('https://', pick(id, 8, ['www', 'www', 'm', 'shop']), '.example.com/', word(id, 9),
               '/item-', draw(id, 10, 300) * draw(id, 11, 300), '?q=', word(id, 12), '%20',
               word(id, 13), CASE WHEN draw(id, 14, 3) = 0 THEN '&source=' || word(id, 15) END
        ) AS url,
        concat(pick(id, 16, ['Mozilla/5.0 (Windows NT 10.0; Win64) Chrome/',
               'Mozilla/5.0 (iPhone; CPU iPhone OS 17_4) Safari/',
               'Mozilla/5.0 (Linux; Android 14) Chrome/', 'curl/']),
               100 + draw(id, 17, 30), '.', draw(id, 18, 9)) AS agent,
        CASE WHEN draw(id, 19, 50) > 0 THEN (draw(id, 20, 40) * draw(id, 21, 60))::INT END AS millis
        """,
    ),
    "logs": Table(
        2_000_000,
        f"""
        id,
        CASE WHEN draw(id, 7, 200) = 0 THEN '{{"time": "cut off' ELSE to_json({{
            'time': strftime({TIME}, '%Y-%m-%dT%H:%M:%SZ'),
            'level': pick(id, 8, ['INFO', 'INFO', 'INFO', 'INFO', 'WARN', 'ERROR']),
            'service': word(id, 9), 'user': {USER},
            'request': {{'path': concat('/api/', word(id, 10), '/', draw(id, 11, 9999)),
                         'status': pick(id, 12, [200, 200, 200, 304, 404, 500]),
                         'seconds': draw(id, 13, 3000) / 1000}},
            'tags': [word(id * 4 + i, 14) FOR i IN range(draw(id, 15, 4))],
            'message': concat('Handled "', word(id, 16), '" for café ', draw(id, 17, 100000))
        }})::VARCHAR END AS line
        """,
    ),
    "orders": Table(
        2_000_000,
        f"""
        id, {USER} AS user_id, {TIME}::TIMESTAMPTZ AS time,
        {{'city': word(id, 7), 'country': pick(id, 8, ['US', 'US', 'DE', 'FR', 'JP', NULL]),
          'street': concat(draw(id, 9, 999), ' ', word(id, 10), ' road')}} AS address,
        [{{'sku': draw(id * 8 + i, 11, 300) * draw(id * 8 + i, 12, 300),
           'category': word(id * 8 + i, 13), 'quantity': 1 + draw(id * 8 + i, 14, 4)::INT,
           'price': cents(99 + draw(id * 8 + i, 15, 20000))}}
         FOR i IN range(1 + draw(id, 16, 3) * draw(id, 17, 3))] AS lines,
        MAP {{'channel': pick(id, 18, ['web', 'app', 'store']),
              'coupon': CASE WHEN draw(id, 19, 5) = 0 THEN word(id, 20) END}} AS attributes
        """,
    ),
    "users": Table(
        1_500_000,
        """
        draw(id, 1, 400000) AS user_id, id AS version,
        concat(pick(id, 2, ['', '', ' ']), word(id, 3), ' ',
               pick(id, 4, ['Müller', 'SMITH', 'garcía', 'Lee', 'o''neil'])) AS name,
        concat(word(id, 5), '.', draw(id, 6, 99999), pick(id, 7, ['@Example.com', '@example.org']))
            AS email,
        CASE WHEN draw(id, 8, 8) > 0 THEN concat('+1 (', 200 + draw(id, 9, 700), ') 555-',
            1000 + draw(id, 10, 9000)) END AS phone,
        strftime(DATE '1950-01-01' + draw(id, 11, 20000)::INT, '%d/%m/%Y') AS born,
        pick(id, 12, ['free', 'free', 'free', 'plus', 'business']) AS plan
        """,
    ),
}


class EtlTables(tpc.Dataset):
    @property
    def name(self) -> str:
        """Changes with the definitions above, so that no stale table or answer is used."""
        return f"{super().name}-{fingerprint(MACROS, TABLES)}"

    def tables(self) -> dict[str, Path]:
        return {
            name: ensure_table(
                self, name, partial(write_with_duckdb, table, round(table.rows * self.scale / 10))
            )
            for name, table in TABLES.items()
        }

    def register(self, spark: SparkSession) -> None:
        super().register(spark)
        spark.sql(f"ADD JAR '{java_jar(Path(__file__).with_name('DeviceOf.java'))}'")
        spark.udf.registerJavaFunction("device_of", "DeviceOf", StringType())
