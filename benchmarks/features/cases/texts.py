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
    "string-split": checksum("$texts", "split(url, '/'), split(phrase, '[ 0]+')"),
    "string-fields": checksum("$texts", "split_part(url, '/', 4), substring_index(url, '/', -1),"
                              " right(phrase, 5)"),
    "string-join": checksum("$texts", "concat_ws('-', phrase, url, date_text),"
                            " lpad(integer_text, 12, '0'), repeat(date_text, 3)"),
    "string-edit": checksum("$texts", "replace(url, '/', '::'), translate(phrase, 'aeo', '43'),"
                            " initcap(phrase), reverse(url), mask(phrase)"),
    "levenshtein": sums("$texts", "levenshtein(phrase, url)"),
    "str-to-map": sums("$texts", "size(str_to_map(url, '&', '='))"),
    "string-codecs": checksum("$texts", "unbase64(base64(url)), unhex(hex(phrase)),"
                              " url_decode(url_encode(url)), conv(integer_text, 10, 16)"),
    "digests": checksum("$texts", "md5(url), sha1(url), sha2(url, 256), crc32(url)"),
    "number-formats": checksum("$numbers", "format_number(f64, 2),"
                               " format_string('%s-%08d %.2f', kind, id, f64)"),
    "like": counts("$texts", "phrase LIKE 'cedar%'", "url LIKE '%onyx%'",
                   "phrase LIKE '%c_dar%12%'"),
    "regexp-extract": checksum("$texts", "regexp_extract(url, '/([a-z]+)/([0-9]+)', 2)"),
    "regexp-all": checksum("$texts", "regexp_extract_all(url, '([a-z]+)=', 1),"
                           " regexp_count(url, '[0-9]+')"),
    "regexp-replace": checksum("$texts", "regexp_replace(phrase, '[0-9]+', '#')"),
    "parse-url": checksum("$texts", "parse_url(url, 'HOST'), parse_url(url, 'QUERY', 'tag')"),
    "hashes": sums("$numbers", "hash(id, kind)", "shiftright(xxhash64(id, kind, f64), 32)"),
}
# fmt: on
