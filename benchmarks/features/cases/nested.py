"""Functions of structs, arrays and maps."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum

# fmt: off
CASES: dict[str, str | Case] = {
    "scan-nested": checksum("$records", "tags, scores, address, lines"),
    "struct-fields": checksum("$events", "struct(id, kind), named_struct('a', struct(score, day))"),
}
# fmt: on
