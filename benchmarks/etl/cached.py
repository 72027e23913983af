"""Jobs over cached data. The caching is off the clock."""

from dataclasses import dataclass

from pyspark.sql import SparkSession

from benchmarks.caching import cached
from benchmarks.etl.jobs import Job
from sne_dev.execution import Outcome

CLICKS = "SELECT user_id, time, action, agent, millis FROM clicks"

# What is cached, and the job that reads it.
JOBS = {
    "cached-dashboard": (
        CLICKS,
        """
        SELECT 'action', action, count(*), sum(millis) FROM cached GROUP BY ALL
        UNION ALL SELECT 'agent', agent, count(user_id), max(millis) FROM cached GROUP BY ALL
        UNION ALL SELECT 'day', string(day), buys, slow FROM (
            SELECT to_date(time) AS day, count_if(action = 'buy') AS buys,
                count_if(millis > 1000) AS slow
            FROM cached GROUP BY ALL)
        UNION ALL SELECT 'phone', action, count(DISTINCT user_id), min(millis) FROM cached
            WHERE agent LIKE '%iPhone%' GROUP BY ALL""",
    ),
    "cached-heavy-users": (
        CLICKS,
        """
        SELECT action, hour(time), count(*), sum(millis - usual)
        FROM cached JOIN (SELECT user_id, min(millis) AS usual FROM cached GROUP BY user_id
                          HAVING count_if(action = 'buy') > 3) USING (user_id)
        GROUP BY ALL""",
    ),
    "cached-order-lines": (
        "SELECT time, address, lines FROM orders",
        """
        SELECT address.country, line.category, to_date(time), sum(line.price * line.quantity),
            max(line.sku), count(*)
        FROM cached LATERAL VIEW explode(lines) AS line GROUP BY ALL""",
    ),
}


@dataclass(frozen=True)
class CachedJob(Job):
    source: str

    def run(self, spark: SparkSession) -> Outcome:
        with cached(spark, self.source):
            return super().run(spark)


def queries() -> dict[str, CachedJob]:
    return {
        name: CachedJob(
            "etl", name, f"/* {source} */ SELECT count(*), sum(hash(*)) FROM ({sql})", source
        )
        for name, (source, sql) in JOBS.items()
    }
