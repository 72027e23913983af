"""The table `t`: a random schema, columns of many shapes, and a random layout in Parquet."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from . import kinds

# A scan's batches end with its row groups, so tiny ones give tiny batches.
TINY_ROWS = 48
ROW_COUNTS = [TINY_ROWS, TINY_ROWS, 300, 300, 700, 2300, 4500]


@dataclass(frozen=True)
class Column:
    kind: kinds.Kind
    pool: list  # of values
    picks: list  # for each row, a position in the pool or None

    def value(self, row):
        return None if self.picks[row] is None else self.pool[self.picks[row]]


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    ids: list[int]  # the rows that are present
    files: int
    group_sizes: list[int]  # taken in turn
    options: dict

    def narrowed(self, names):
        return replace(self, columns={n: c for n, c in self.columns.items() if n in names})

    def register(self, spark, scratch):
        """Write the files, and make them the view `t`."""
        folder = Path(tempfile.mkdtemp(dir=scratch))
        arrays = {"id": pa.array(self.ids, pa.int32())}
        for name, column in self.columns.items():
            picks = pa.array([column.picks[row] for row in self.ids], pa.int32())
            arrays[name] = column.kind.array(column.pool).take(picks)
        rows = pa.table(arrays)
        share = -(-len(rows) // self.files)
        for number in range(self.files):
            self._write(rows.slice(number * share, share), folder / f"{number}.parquet")
        spark.read.schema(self._schema()).parquet(str(folder)).createOrReplaceTempView("t")

    def as_sql(self):
        rows = [
            ", ".join([str(row), *(c.kind.literal(c.value(row)) for c in self.columns.values())])
            for row in self.ids
        ]
        inserted = "),\n  (".join(rows)
        create = f"CREATE TABLE t ({self._schema()}) USING parquet;"
        return f"{create}\nINSERT INTO t VALUES\n  ({inserted});"

    def _schema(self):
        return ", ".join(["id int", *(f"{n} {c.kind.sql}" for n, c in self.columns.items())])

    def _write(self, rows, path):
        with pq.ParquetWriter(path, rows.schema, **self.options) as writer:
            start = 0
            while start < len(rows):
                for size in self.group_sizes:
                    if start < len(rows):
                        writer.write_table(rows.slice(start, size))
                    start += size


def random_table(rng, column_kinds):
    rows = rng.choice(ROW_COUNTS)
    is_tiny = rows == TINY_ROWS
    return Table(
        {
            f"{kind.name.split('<')[0]}_{number}": _random_column(rng, kind, rows)
            for number, kind in enumerate(column_kinds)
        },
        ids=list(range(rows)),
        files=rng.choice([1, 1, 2, 3]),
        group_sizes=rng.sample(range(1, 8), 7) if is_tiny else [rng.choice([rows, rows // 3])],
        options={
            "use_dictionary": rng.random() < 0.7,
            "dictionary_pagesize_limit": rng.choice([500, 2**20, 2**20]),
            "data_page_version": rng.choice(["1.0", "2.0"]),
            "data_page_size": rng.choice([200, 2**20]),
            "write_batch_size": rng.choice([50, 1024]),
            "write_page_index": rng.random() < 0.5,
            "store_decimal_as_integer": rng.random() < 0.5,
            "compression": rng.choice(["none", "snappy", "zstd"]),
        },
    )


def _random_column(rng, kind, rows):
    # Kernels have fast paths for batches without an edge value, so some columns have none.
    wildness = rng.choice([0, 0.02, 0.3, 0.7, 0.7])
    most = 60 if pa.types.is_nested(kind.arrow) else 600
    count = min(rows, rng.choice([1, 4, 20, most, most, most]))
    pool = [kind.draw(rng, wildness) for _ in range(count)]
    nulls = rng.choice([0, 0, 0.02, 0.1, 0.1, 0.5, 0.95])
    longest_run = rng.choice([1, 1, 1, 9, rows // 4])
    picks = []
    while len(picks) < rows:
        pick = None if rng.random() < nulls else rng.randrange(count)
        picks += [pick] * rng.randint(1, longest_run)
    if not pa.types.is_nested(kind.arrow) and rng.random() < 0.15:
        picks.sort(key=lambda pick: () if pick is None else (pool[pick],))
    return Column(kind, pool, picks[:rows])
