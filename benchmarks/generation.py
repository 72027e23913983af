"""Generated tables, whose values depend on the row number alone."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sne.files import ensure
from sne_dev import tpc


@dataclass(frozen=True)
class Table:
    """Written by DuckDB. `columns` is its SQL over the row number `id` and the row count `n`."""

    rows: int  # at scale 10
    columns: str
    options: str = "COMPRESSION snappy"
    grows: bool = True


# `draw` is uniform in [0, bound), and independent for each `stream` below 1000.
MACROS = """
    CREATE MACRO draw(id, stream, bound) AS (hash(id * 1000 + stream) % bound::UBIGINT)::BIGINT;
    CREATE MACRO cents(value) AS (value::DECIMAL(12, 0) * 0.01)::DECIMAL(9, 2);
    CREATE MACRO pick(id, stream, items) AS items[1 + draw(id, stream, len(items))];
    CREATE MACRO word(id, stream) AS pick(id, stream, [
        'amber', 'basalt', 'cedar', 'delta', 'ember', 'fjord', 'granite', 'harbour',
        'iris', 'juniper', 'kelp', 'lagoon', 'meadow', 'nectar', 'onyx', 'prairie']);
"""


def write_with_duckdb(table: Table, rows: int, folder: Path) -> None:
    import duckdb  # kept out of the engines' processes

    with duckdb.connect() as database:
        database.execute(MACROS)
        select = f"SELECT {table.columns} FROM (SELECT range AS id, {rows} AS n FROM range({rows}))"
        group = min(max(rows // 8, 2048), 1 << 20)  # enough row groups to keep all tasks busy
        folder.mkdir()
        target = folder if "PARTITION_BY" in table.options else folder / "data.parquet"
        options = f"FORMAT parquet, ROW_GROUP_SIZE {group}, {table.options}"
        database.execute(f"COPY ({select}) TO ? ({options})", [str(target)])


def ensure_table(dataset: tpc.Dataset, view: str, write: Callable[[Path], None]) -> Path:
    folder = tpc.DATA / dataset.name / view
    if not folder.exists():
        print(f"Generating {dataset.name}/{view}", file=sys.stderr)
    return ensure(folder, write)
