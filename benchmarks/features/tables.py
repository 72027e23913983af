"""The suite's tables. Each comes in two sizes."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow.parquet

from benchmarks.generation import MACROS, Table, ensure_table, write_with_duckdb
from sne_dev import tpc
from sne_dev.answers import fingerprint
from sne_dev.session import start_spark

SIZES = {"small": 1, "large": 10}  # multiples of a table's rows


EVENTS = """
    id,
    draw(id, 1, 16)::INT AS few,
    draw(id, 2, 1000)::INT AS code,
    draw(id, 3, n // 2) AS many,
    CASE WHEN draw(id, 4, 10) < 8 THEN 7 ELSE draw(id, 5, n // 2) END AS skewed,
    CASE WHEN draw(id, 6, 2) = 0 THEN draw(id, 7, n // 2) END AS sparse,
    word(id, 8) AS kind,
    'account-' || draw(id, 3, n // 2) AS account,
    cents(draw(id, 9, 1000000)) AS price,
    draw(id, 10, 1000000) / 1000 AS score,
    DATE '2015-01-01' + draw(id, 11, 3650)::INT AS day,
    to_timestamp(1500000000 + draw(id, 12, 300000000)) AS time
"""

# Spark's cost per row differs a hundredfold between features. Each table has enough rows that
# the cases on it spend far longer working than starting.
TABLES = {
    "numbers": Table(
        2_000_000,
        """
        id,
        draw(id, 1, 16)::INT AS few,
        draw(id, 2, 1000)::INT AS code,
        draw(id, 3, 2) = 0 AS flag,
        (draw(id, 4, 200) - 100)::TINYINT AS i8,
        (draw(id, 5, 20000) - 10000)::SMALLINT AS i16,
        (draw(id, 6, 2000000) - 1000000)::INT AS i32,
        draw(id, 7, 4000000000) AS i64,
        (draw(id, 8, 10000) / 8)::FLOAT AS f32,
        (1 + draw(id, 9, 1000000000)) / 1000 AS f64,
        CASE WHEN draw(id, 10, 2) = 0 THEN draw(id, 11, 1000)::INT END AS half_null,
        CASE WHEN draw(id, 12, 20) = 0 THEN draw(id, 13, 1000)::INT END AS mostly_null,
        word(id, 14) AS kind,
        cents(draw(id, 15, 1000000)) AS price,
        DATE '2015-01-01' + draw(id, 16, 3650)::INT AS day
        """,
    ),
    "events": Table(300_000, EVENTS),
    "accounts": Table(150_000, "id, 'account-' || id AS account, draw(id, 1, 100)::INT AS rating"),
    "codes": Table(1000, "id::INT AS code, word(id, 1) AS label, id % 10 AS class", grows=False),
    "tiny": Table(100, EVENTS, grows=False),
    "texts": Table(
        200_000,
        """
        id,
        concat_ws(' ', word(id, 1), word(id, 2), draw(id, 3, 1000000), word(id, 4)) AS phrase,
        concat_ws(' ', pick(id, 5, ['größe', 'été', 'город', '東京']), word(id, 6), id) AS unicode,
        concat('https://', word(id, 7), '.example.com/', word(id, 8), '/', id,
               '?page=', draw(id, 9, 100), '&tag=', word(id, 10)) AS url,
        draw(id, 11, 1000000000)::VARCHAR AS integer_text,
        cents(draw(id, 12, 100000000))::VARCHAR AS decimal_text,
        (DATE '1990-01-01' + draw(id, 13, 15000)::INT)::VARCHAR AS date_text,
        make_timestamp(draw(id, 14, 2000000000) * 1000000)::VARCHAR AS time_text
        """,
    ),
    "documents": Table(
        20_000,
        """
        id,
        repeat(concat_ws(' ', word(id, 1), md5(draw(id, 2, n)::VARCHAR), word(id, 3), ''),
               10 + draw(id, 4, 30)) AS body
        """,
    ),
    "decimals": Table(
        200_000,
        """
        id,
        draw(id, 1, 16)::INT AS few,
        concat(draw(id, 2, 1e10), draw(id, 3, 1e10), '.', draw(id, 4, 1e10))::DECIMAL(38, 10) AS a,
        concat(1 + draw(id, 5, 1e6), '.', draw(id, 6, 1e10))::DECIMAL(38, 10) AS b
        """,
    ),
    "records": Table(
        100_000,
        """
        id,
        draw(id, 1, 16)::INT AS few,
        [word(id * 8 + i, 2) FOR i IN range(draw(id, 3, 8))] AS tags,
        [draw(id * 16 + i, 4, 1000)::INT FOR i IN range(draw(id, 5, 16))] AS scores,
        {'city': word(id, 6), 'zip': draw(id, 7, 99999)::INT,
         'place': {'lat': draw(id, 8, 1800) / 20, 'lon': draw(id, 9, 3600) / 20}} AS address,
        [{'sku': draw(id * 4 + i, 10, 5000), 'quantity': 1 + draw(id * 4 + i, 11, 9)::INT,
          'price': cents(draw(id * 4 + i, 12, 20000))}
         FOR i IN range(1 + draw(id, 13, 4))] AS lines,
        MAP {'colour': word(id, 14), 'batch': draw(id, 15, 1000)::VARCHAR} AS labels,
        to_json({'id': id, 'tags': tags, 'address': address, 'note': word(id, 16)})::VARCHAR AS json
        """,
    ),
    "wide": Table(
        30_000,
        ", ".join(
            f"draw(id, {i}, 1000)::INT AS i{i}, draw(id, {i + 50}, 1e9) AS l{i},"
            f" draw(id, {i + 100}, 1e6) / 8 AS d{i}, word(id, {i + 150}) AS s{i}"
            for i in range(50)
        ),
    ),
    "zstd": Table(300_000, EVENTS, "COMPRESSION zstd"),
    "gzip": Table(300_000, EVENTS, "COMPRESSION gzip"),
    "partitioned": Table(
        1_000_000,
        "id, (id * 40 // n)::INT AS code, cents(draw(id, 1, 1000000)) AS price",
        "PARTITION_BY (code)",
    ),
}


def _copy_with_pyarrow(source: Path, folder: Path) -> None:
    folder.mkdir()
    pyarrow.parquet.write_table(pyarrow.parquet.read_table(source), folder / "data.parquet")


def _copy_as_small_files(source: Path, folder: Path) -> None:
    folder.mkdir()
    rows, per_file = pyarrow.parquet.read_table(source), 5000
    for start in range(0, len(rows), per_file):
        pyarrow.parquet.write_table(rows.slice(start, per_file), folder / f"{start}.parquet")


def _copy_with_spark(source: Path, folder: Path) -> None:
    # In a process of its own, so that its JVM is gone before any timing.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(_run_spark_copy, source, folder).result()


def _run_spark_copy(source: Path, folder: Path) -> None:
    start_spark({}).read.parquet(str(source)).write.parquet(str(folder))


# The rows of `events` as other writers save them by default.
COPIES: dict[str, Callable[[Path, Path], None]] = {
    "by_pyarrow": _copy_with_pyarrow,
    "by_spark": _copy_with_spark,
    "small_files": _copy_as_small_files,
}


def views(size: str) -> dict[str, str]:
    """The name under which a session knows each table of this size."""
    fixed = {name for name, table in TABLES.items() if not table.grows}
    return {name: name if name in fixed else f"{name}_{size}" for name in (*TABLES, *COPIES)}


class FeatureTables(tpc.Dataset):
    @property
    def name(self) -> str:
        """Changes with the definitions above, so that no stale table or answer is used."""
        return f"{super().name}-{fingerprint(MACROS, TABLES)}"

    def tables(self) -> dict[str, Path]:
        folders: dict[str, Path] = {}
        for size, multiple in SIZES.items():
            view = views(size)
            for name, table in TABLES.items():
                rows = round(table.rows * (multiple * self.scale / 10 if table.grows else 1))
                write = partial(write_with_duckdb, table, rows)
                folders[view[name]] = ensure_table(self, view[name], write)
            for name, copy in COPIES.items():
                write = partial(copy, folders[view["events"]])
                folders[view[name]] = ensure_table(self, view[name], write)
        return folders
