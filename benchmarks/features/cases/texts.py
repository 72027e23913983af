"""Functions of strings."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum, counts, sums

# fmt: off
CASES: dict[str, str | Case] = {
    "string-case": checksum("$texts", "upper(phrase), upper(unicode)"),
    "string-parts": checksum("$texts", "length(unicode), substr(unicode, 3, 8), substr(url, -12),"
                             " concat(phrase, '/', url)"),
    "string-search": sums("$texts", "instr(url, 'tag=')", "locate('e', unicode, 3)",
                          "instr(phrase, 'meadow')"),
    "string-long": sums("$documents", "length(body)", "instr(body, 'abc')", "hash(upper(body))"),
    "like": counts("$texts", "phrase LIKE 'cedar%'", "url LIKE '%onyx%'",
                   "phrase LIKE '%c_dar%12%'"),
    "regexp-extract": checksum("$texts", "regexp_extract(url, '/([a-z]+)/([0-9]+)', 2)"),
    "regexp-replace": checksum("$texts", "regexp_replace(phrase, '[0-9]+', '#')"),
    "parse-url": checksum("$texts", "parse_url(url, 'HOST'), parse_url(url, 'QUERY', 'tag')"),
    "hashes": sums("$numbers", "hash(id, kind)", "shiftright(xxhash64(id, kind, f64), 32)"),
}
# fmt: on
