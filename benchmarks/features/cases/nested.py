"""Functions of structs, arrays and maps."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum, counts, sums

# fmt: off
CASES: dict[str, str | Case] = {
    "scan-nested": checksum("$records", "tags, scores, address, lines"),
    "struct-fields": checksum("$events", "struct(id, kind), named_struct('a', struct(score, day))"),
    "array-lookup": checksum("$records", "size(tags), get(scores, 2), try_element_at(tags, -1),"
                             " array_contains(scores, few), array_max(scores), lines.sku"),
    "array-reshape": checksum("$records", "concat(scores, array(few)), slice(tags, 2, 3),"
                              " reverse(scores), array_join(tags, ','), sequence(0, few)"),
    "array-sets": checksum("$records", "array_distinct(tags), array_union(scores, lines.quantity),"
                           " array_except(scores, array(1, 2, 3))"),
    "array-sort": checksum("$records", "sort_array(scores), array_sort(tags)"),
    "lambda-map": checksum("$records", "transform(scores, s -> s * 2 + few),"
                           " filter(tags, t -> length(t) > 5)"),
    "lambda-test": counts("$records", "exists(scores, s -> s > 990)",
                          "forall(lines, l -> l.quantity * few < 100)"),
    "lambda-fold": sums("$records", "aggregate(lines, 0L, (sum, l) -> sum + l.sku * l.quantity)"),
    "maps": checksum("$records", "labels['colour'], map_keys(map_concat(labels, map('id', 'x'))),"
                     " map_values(transform_values(labels, (k, v) -> upper(v)))"),
    "nested-casts": checksum("$records", "CAST(scores AS ARRAY<DOUBLE>), CAST(lines AS STRING)"),
}
# fmt: on
