"""Aggregates that keep values or summaries, generators and JSON."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum, grouped

RECORD = "id BIGINT, tags ARRAY<STRING>, address STRUCT<city: STRING, zip: INT>, note STRING"

# fmt: off
CASES: dict[str, str | Case] = {
    "aggregate-collect": grouped("$events", "many", "size(collect_list(kind)),"
                                 " sort_array(collect_set(few))"),
    "aggregate-percentile": grouped("$events", "code", "median(score), percentile(many, 0.9)"),
    "aggregate-sketches": grouped("$events", "few", "approx_count_distinct(account),"
                                  " percentile_approx(code, 0.5) BETWEEN 490 AND 510"),
    "aggregate-picks": grouped("$events", "code", "max_by(account, id), min(struct(day, kind)),"
                               " bit_xor(many)"),
    "aggregate-correlation": "SELECT few, corr(f64, i32), covar_pop(f32, i64), kurtosis(f64)"
                             " FROM $numbers GROUP BY few ORDER BY few",
    "explode": checksum("$records LATERAL VIEW posexplode(scores) AS place, score",
                        "id, place, score"),
    "inline": checksum("$records LATERAL VIEW inline(lines) line", "few, sku, price"),
    "json-paths": checksum("$records", "get_json_object(json, '$.address.city'),"
                           " get_json_object(json, '$.tags')"),
    "json-parse": checksum("$records", f"from_json(json, '{RECORD}')"),
    "json-print": checksum("$records", "to_json(struct(id, tags, address, lines))"),
}
# fmt: on
