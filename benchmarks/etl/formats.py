"""Jobs over CSV, JSON and ORC files, which Spark's own readers parse for the engine."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from pyspark.sql import SparkSession

from sne.files import ensure
from sne.settings import ENGINE, configured
from sne_dev import tpc
from sne_dev.answers import fingerprint
from sne_dev.execution import Outcome

# The format, the table and the query that make the files, and the job, which reads them as `files`.
JOBS = {
    "csv-users": (
        "csv",
        "users",
        "SELECT * FROM users WHERE version % 3 = 0",
        r"""
        SELECT user_id, plan, initcap(trim(name)), md5(lower(email)), to_date(born, 'dd/MM/yyyy'),
            lpad(regexp_replace(phone, '\\D', ''), 12, '0'),
            count(*) OVER (PARTITION BY split_part(lower(email), '.', 1), plan)
        FROM (SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY version DESC) AS age
              FROM files)
        WHERE age = 1""",
    ),
    "json-visits": (
        "json",
        "clicks",
        "SELECT user_id, unix_seconds(time) AS second, action, url FROM clicks WHERE id % 15 = 0",
        """
        SELECT user_id, parse_url(url, 'HOST'), to_date(timestamp_seconds(second)), count(*),
            sort_array(collect_set(url_decode(parse_url(url, 'QUERY', 'q')))),
            count_if(action = 'buy'), max(parse_url(url, 'PATH'))
        FROM files GROUP BY ALL""",
    ),
    "orc-latency": (
        "orc",
        "clicks",
        "SELECT * FROM clicks WHERE id % 4 = 0",
        """
        SELECT split(parse_url(url, 'PATH'), '/')[1], action, to_date(time),
            count(DISTINCT user_id), percentile(millis, 0.95)
        FROM files GROUP BY ALL""",
    ),
}


@dataclass(frozen=True)
class FormatJob(tpc.Query):
    file_format: str
    table: str
    content: str

    may_tie = False

    def run(self, spark: SparkSession) -> Outcome:
        rows = spark.sql(self.content)

        def write(folder: Path) -> None:
            with configured(spark, {ENGINE: "false"}):
                rows.write.save(str(folder), self.file_format, header=True)

        tables = Path(url2pathname(urlparse(spark.table(self.table).inputFiles()[0]).path)).parents[
            1
        ]
        folder = ensure(tables / f"{self.name}-{fingerprint(self.content)}", write)
        files = spark.read.load(str(folder), self.file_format, rows.schema, header=True)
        files.createOrReplaceTempView("files")
        return super().run(spark)


def queries() -> dict[str, FormatJob]:
    return {
        name: FormatJob("etl", name, f"SELECT count(*), sum(hash(*)) FROM ({sql})", *files)
        for name, (*files, sql) in JOBS.items()
    }
