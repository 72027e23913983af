"""Writing Parquet: each kind of column, codec and layout."""

from dataclasses import dataclass

from benchmarks.features.case import Case
from benchmarks.writing import Write


@dataclass(frozen=True)
class WriteCase(Case):
    @property
    def is_mostly_sparks(self) -> bool:
        return False


def written(table: str, write: Write | None = None, columns: str = "*") -> Case:
    return WriteCase(f"SELECT {columns} FROM ${table}", fetch=write or Write())


CASES: dict[str, str | Case] = {
    "write-numbers": written("numbers", columns="id, few, flag, i32, f64, half_null, price"),
    "write-texts": written("texts"),
    "write-documents": written("documents"),
    "write-decimals": written("decimals"),
    "write-nested": written("records", columns="tags, scores, address, lines, labels"),
    "write-wide": written("wide"),
    "write-zstd": written("events", Write(options={"compression": "zstd"})),
    "write-gzip": written("events", Write(options={"compression": "gzip"}), "id, kind, price"),
    "write-partitions": written("events", Write(partitions=("few",))),
    "write-buckets": written("events", Write(bucket="many")),
    "write": Case("SELECT * FROM $tiny", fetch=Write(), sizes=("tiny",)),
}
