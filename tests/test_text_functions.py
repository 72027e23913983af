"""Functions of text and time against Spark, on seeded random input that is rich in edge cases."""

import base64
import random
import re
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fuzz.values import edited
from sne.settings import configured
from sne_dev.session import sne_settings

ROWS = 1500
WORDS = ["a", "b", "ab", "A", " ", "0", "17", "-", ".", "lorem ipsum dolor ", "é", "ß", "Ж", "山"]
ODD = [*"\n\r\t\0%_\\$😀Σİ\u017fΐǅK\u0085\u2028\ufffd\U00010400", "\r\n"]
MALFORMED = [b"\x80", b"\xc3", b"\xe2\x82", b"\xed\xa0\x80", b"\xff", b"\xf0\x9f"]


@pytest.fixture
def table(spark, tmp_path):
    """Makes the table `t` from a generator for each column. Bytes become strings unchecked."""

    def make(rows=ROWS, **generators):
        rng = random.Random(1)
        columns = {"id": list(range(rows))}
        for name, generate in generators.items():
            columns[name] = [None if rng.random() < 0.02 else generate(rng) for _ in range(rows)]
        pq.write_table(pa.table(columns), tmp_path / "t.parquet")
        frame = spark.read.parquet(str(tmp_path / "t.parquet"))
        strings = {n: frame[n].cast("string") for n, kind in frame.dtypes if kind == "binary"}
        frame.withColumns(strings).write.saveAsTable("t")
        spark.conf.set("spark.sql.ansi.enabled", "false")

    return make


def joined(parts, most):
    return lambda rng: "".join(rng.choices(parts, k=rng.randint(0, most)))


def any_bytes(most):
    parts = [part.encode() for part in WORDS * 3 + ODD] + MALFORMED
    return lambda rng: b"".join(rng.choices(parts, k=rng.randint(0, most)))


def small_int(rng):
    return rng.choice([rng.randint(-9, 30)] * 9 + [2**31 - 1, -(2**31)])


def mutated(generate, parts):
    """Now and then puts one of `parts` in, or leaves a character out."""

    def mutate(rng):
        text = generate(rng)
        while rng.random() < 0.4:
            text = edited(rng, text, parts)
        return text

    return mutate


STRING_FUNCTIONS = [
    "length(s), octet_length(s), upper(s), lower(s), concat(s, u, s), instr(s, u)",
    "locate(u, s, int(p)), startswith(s, u), endswith(s, u), contains(s, u), contains(s, 'b')",
    "trim(s), ltrim(s), rtrim(s), trim(BOTH u FROM s), trim(TRAILING u FROM s)",
    "hash(s, u, p), xxhash64(s, u, p), s LIKE '%a%b_', s LIKE '_%é%', s LIKE '%ipsum%ab%0'",
    "s LIKE ANY ('a_%', '%_b', NULL), s NOT LIKE ALL ('a_%', '%_b')",
    "split(s, ' ', int(n)), split(s, ''), split(s, '[-.]+'), regexp_extract_all(s, '(a)|b', 1)",
    "split_part(s, u, 2), split_part(s, u, -2), substring_index(s, u, int(p % 4))",
    "concat_ws(u, s, split(s, 'a')), replace(s, u, 'xy'), translate(s, u, 'é1'), mask(s), quote(s)",
    "levenshtein(repeat(s, 3), repeat(u, 20)), levenshtein(s, u, coalesce(int(n), 0))",
    "md5(s), sha2(s, 256), crc32(s), unhex(hex(s)), unbase64(base64(s)), make_valid_utf8(s)",
    "url_decode(url_encode(s)), decode(encode(s, 'UTF-16'), 'UTF-16'), soundex(s)",
]
# Spark reads past the end of a string whose last character is cut short, so these add some room.
CUTTING_FUNCTIONS = [
    "substring(s || 'xyz', int(p), int(n)), substring(s || 'xyz', int(p))",
    "lpad(s || 'xyz', 9, '<>'), rpad(s || 'xyz', 20, ' ')",
    "lpad(s || 'xyz', 15, u || 'xyz'), overlay(s || 'xyz', u, int(p), int(n))",
    "reverse(s || 'xyz'), ascii(s || 'xyz')",
]


def test_ordinary_strings_stay_native(table, agree):
    table(s=joined(WORDS, 12), u=joined(WORDS, 2), p=small_int, n=small_int)
    assert agree(*STRING_FUNCTIONS, *CUTTING_FUNCTIONS, "initcap(replace(s, 'ß'))") == 0


@pytest.mark.parametrize("icu", ["true", "false"])
def test_any_bytes(spark, table, agree, icu):
    table(s=any_bytes(8), u=any_bytes(2), p=small_int, n=small_int)
    spark.conf.set("spark.sql.icu.caseMappings.enabled", icu)
    agree(*STRING_FUNCTIONS, *CUTTING_FUNCTIONS, "substring(binary(s), int(p), int(n % 50))")


@pytest.mark.full
@pytest.mark.parametrize("icu", ["true", "false"])
def test_case_and_class_of_every_character(spark, table, agree, icu):
    characters = (chr(code) for code in range(0x30000) if not 0xD800 <= code < 0xE000)
    table(rows=0x20000, s=lambda rng: "{0}{0} a{0}".format(next(characters)))
    spark.conf.set("spark.sql.icu.caseMappings.enabled", icu)
    agree("upper(s), lower(s), initcap(s), mask(s, 'X', 'x', 'n', '*')")


@pytest.mark.full
def test_damaged_encodings(spark, table, agree):
    def encoded(rng):
        data = rng.randbytes(rng.randint(0, 7))
        return rng.choice([data.hex(), base64.b64encode(data).decode(), quote(data.hex() + "é ")])

    table(rows=6000, s=mutated(encoded, [*"== \n\x1c%+-Qé\u2003"]), b=any_bytes(4), n=small_int)
    spark.conf.set("spark.sql.legacy.codingErrorAction", "true")
    charsets = ["US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16", "UTF-16BE", "UTF-16LE", "UTF-32"]
    agree(
        "unhex(s), try_to_binary(s), try_to_binary(s, 'base64'), try_url_decode(s), luhn_check(s)",
        "unbase64(replace(s, '=') || IF(regexp_count(s, '[A-Za-z0-9+/]') % 4 = 1, 'A==é', ''))",
        "conv(s, 16, int(n)), conv(s, int(n), -10), conv('-' || s, 36, 7)",
        *(f"encode(b, '{name}'), decode(unhex(s), '{name}')" for name in charsets),
    )


def test_a_null_threshold_follows_sparks_interpreter(table, check):
    table(rows=200, s=joined(WORDS, 3), n=small_int)
    query = "SELECT transform(array(s), x -> levenshtein(x, s, int(n))) FROM t"
    assert not check(query, fallback=True).error


def test_like_with_patterns_from_the_data(table, agree):
    parts = ["a", "b", "é", "😀", "\n"]
    table(s=joined([*parts, "%"], 4), p=joined([*parts, "%", "%", "%", "_", "_", r"\%"], 4))
    assert agree("s LIKE p") == 0


ATOMS = r"""a a b A é 0 . . \. \d \D \w \W \s \S \n [ab] [^a] [A-b] [\w-.] [^\W0] [é-ж]
    \p{L} \P{Alpha} \Qa.\E \x41 \0141 \0400 [\00-\040] \P{ASCII} [^\p{Cntrl}]"""
ASSERTIONS = r"^ $ \b \B \z \Z (?i) (?m) (?s) (?=a) (?!\d) (?<=b) (?<!a)"
QUANTIFIERS = "* + ? *? +? ?? *+ {2} {1,2} {0,}"


def pattern(rng, depth=0):
    def atom():
        if depth < 2 and rng.random() < 0.25:
            opening = rng.choice(["(", "(", "(", "(?:", "(?i:", "(?>"])
            return opening + pattern(rng, depth + 1) + ")"
        return rng.choice(ATOMS.split())

    def piece():
        if rng.random() < 0.15:
            return rng.choice(ASSERTIONS.split())
        return atom() + rng.choice([""] * 8 + QUANTIFIERS.split())

    branches = rng.choice([1, 1, 1, 2])
    return "|".join("".join(piece() for _ in range(rng.randint(1, 3))) for _ in range(branches))


def test_random_regular_expressions(table, agree):
    rows = 6000
    table(
        rows=rows,
        s=joined([*"aaabbA0. é", "\n", "\r\n", "😀", "ж"], 6),
        p=lambda rng: rng.choice(["({})", "(){}", r"(.){}\1"]).format(pattern(rng)),
    )
    replacements = ["regexp_replace(s, p, '<$1|$0>')", r"regexp_replace(s, p, r'\$', 2)"]
    finds = ["s RLIKE p", "regexp_extract(s, p, 1)", "regexp_instr(s, p)", "regexp_count(s, p)"]
    lists = ["split(s, p)", "split(s, p, 2)", "regexp_extract_all(s, p, 1)"]
    expressions = [*finds, *replacements, *lists]
    assert agree(*expressions) < len(expressions) * rows / 2


def test_ordinary_regular_expressions_stay_native(table, agree):
    table(s=joined([*WORDS, "😀", "\n"], 12))
    expressions = [
        r"s RLIKE r'(?i)^ab|\d{2}$', regexp_extract(s, r'(\d+)[-.](\w*)', 2)",
        r"regexp_replace(s, r'\s+', ' '), regexp_replace(s, r'(?<n>[^a-z])(b)?', '$2${n}')",
    ]
    assert agree(*expressions) == 0


def url(rng):
    pieces = [
        ["http://", "https://", "file:///", "//", "", "mailto:"],
        ["", "", "me@", "me:pw@"],
        ["example.com", "a-b.c1.org.", "10.0.0.1", "1.2.3.256", "a_b.net", "localhost", "é.fr"],
        ["", "", ":80", ":", ":99999999999"],
        ["", "/", "/a/b%20c", "/é;x"],
        ["", "?", "?x=1&y=2", "?ax=1&x=&a.b=3", "?y=[1]&a&b=4"],
        ["", "", "#", "#top"],
    ]
    return "".join(map(rng.choice, pieces))


URL_PARTS = [
    *(
        f"parse_url(u, '{part}')"
        for part in ["PROTOCOL", "HOST", "AUTHORITY", "USERINFO", "PATH", "QUERY", "FILE", "REF"]
    ),
    "parse_url(u, 'QUERY', 'x'), parse_url(u, 'QUERY', 'a.b')",
]


def test_ordinary_urls_stay_native(table, agree):
    table(u=url)
    assert agree(*URL_PARTS) == 0


def test_damaged_urls(table, agree):
    table(rows=4000, u=mutated(url, [*":/?#@[]%-.0_ |\u00a0\u0085\0", "[::1]"]))
    agree(*URL_PARTS)


NUMBER_TYPES = [
    "BOOLEAN",
    "BYTE",
    "SHORT",
    "INT",
    "LONG",
    "FLOAT",
    "DOUBLE",
    "DEC(5,2)",
    "DEC(18,0)",
    "DEC(38,20)",
]


def number_text(rng):
    digits = str(rng.randrange(10 ** rng.randint(1, 20)))
    fraction = rng.choice(["", "." + str(rng.randrange(10 ** rng.randint(1, 17)))])
    return (
        rng.choice(["", "", "-", "+"]) + digits + fraction + rng.choice(["", "", "", "e-7", "E3"])
    )


def casts(column, types):
    return [f"{cast}({column} AS {to})" for to in types for cast in ["CAST", "TRY_CAST"]]


def test_ordinary_numbers_parse_natively(table, agree):
    table(s=number_text)
    assert agree(*casts("s", NUMBER_TYPES)) == 0


def test_damaged_numbers(table, agree):
    words = ["true", "N", "nan", "NaN", "-Infinity", "inf", "0x1p3", "127", "-128", "0", "999.995"]

    def text(rng):
        return rng.choice([number_text(rng), rng.choice(words)])

    table(rows=4000, s=mutated(text, [*" \t\x7f+-.e05fD٣", "0" * 30]))
    agree(*casts("s", NUMBER_TYPES))


def test_ordinary_numbers_print_natively(table, agree):
    table(
        n=lambda rng: rng.randint(-(2**63), 2**63 - 1) >> rng.randint(0, 63),
        x=lambda rng: round(rng.uniform(-9, 9) * 10 ** rng.randint(0, 6), rng.randint(0, 17)),
    )
    decimals = ["CAST(x AS DEC(12,2))", "CAST(n AS DEC(38,19))", "CAST(x / 1e9 AS DEC(30,20))"]
    values = ["n", "int(n)", "n > 0", "x", *decimals]
    printed = [cast for value in values for cast in casts(value, ["STRING"])]
    assert agree(*printed) < ROWS / 40


def test_ordinary_numbers_are_formatted_natively(table, agree):
    table(
        n=lambda rng: rng.randint(-(2**63), 2**63 - 1) >> rng.randint(0, 63),
        x=lambda rng: round(rng.uniform(-9, 9) * 10 ** rng.randint(-1, 6), rng.randint(0, 4)),
    )
    expressions = [
        *(f"format_number({value}, int(id % 5))" for value in ["n", "x", "CAST(x AS DEC(20,3))"]),
        "format_number(x, '#,##0.###'), format_number(float(x), '0.0')",
        "format_string('%,d %012x %.0f %.1f %+,15.2f %.3f %f', n, n, x, x, x, x, float(x))",
    ]
    assert agree(*expressions) == 0


def picture(rng):
    before, after = rng.choice(
        [
            ("", ""),
            ("S", ""),
            ("MI", ""),
            ("", "S"),
            ("", "MI"),
            ("", "PR"),
            ("S", "MI"),
            ("S", "PR"),
        ]
    )
    whole = ",".join(rng.choices(["9", "99", "999", "0", "09", "900"], k=rng.randint(0, 3)))
    fraction = rng.choice(["", ".", ".9", ".000"] if whole else [".9", ".000"])
    return before + rng.choice(["", "$"]) + whole + fraction + after


@pytest.mark.full
def test_random_pictures(table, agree):
    table(
        x=lambda rng: round(rng.uniform(-9, 9) * 10 ** rng.randint(-1, 4), rng.randint(0, 3)),
        s=joined([*"0123456789,,..$-+<> ", "000"], 6),
    )
    rng = random.Random(1)
    expressions = []
    for form in (picture(rng) for _ in range(60)):
        printed = f"to_char(CAST(x AS DEC(9,3)), '{form}')"
        expressions.append(printed)
        # Spark overflows on whole digits where the picture has only a fraction.
        if re.search(r"^[^.]*\d", form):
            expressions += [f"try_to_number({text}, '{form}')" for text in ["s", printed]]
    assert agree(*expressions) == 0


def test_floats_of_every_size_print(table, agree):
    table(rows=4000, x=lambda rng: rng.choice([1, rng.random()]) * 2.0 ** rng.randint(-110, 70))
    agree("string(x), string(float(x)), string(-x * 1e300), double(string(x)), float(string(x))")


def test_dates(table, agree):
    def days(rng):
        return rng.choice(
            [rng.randint(-25_000, 50_000), rng.randint(-(2**31) + 10**6, 2**31 - 10**6)]
        )

    table(n=days, k=lambda rng: rng.randint(-3000, 3000))
    expressions = [
        "year(d), quarter(d), month(d), day(d), dayofweek(d), dayofyear(d), weekofyear(d)",
        "date_add(d, k), date_sub(d, smallint(k)), add_months(d, k), datediff(d, DATE'2000-01-01')",
        "d + INTERVAL 3 DAYS, d - INTERVAL 14 MONTHS, string(d), date(string(d) || 'T')",
    ]
    source = "(SELECT DATE'1970-01-01' + int(n) AS d, int(k) AS k FROM t)"
    assert agree(*expressions, source=source) == 0


def time_text(rng):
    """Often near a change of clocks."""
    year = rng.choice([1883, 1945, 2011, 2018, 2021, 2437, 9998, rng.randint(1000, 3000)])
    month, day = rng.choice([3, 4, 10, 11, 12, rng.randint(1, 12)]), rng.randint(1, 30)
    clock = f"{rng.choice([0, 1, 2, 23]):02}:{rng.randint(0, 59):02}:{rng.randint(0, 59):02}"
    fraction = rng.choice(["", ".5", ".000123", ".123456789"])
    zone = rng.choice(["", "", "", "Z", "+05:30", " -0800"])
    return f"{year}-{month:02}-{day:02}{rng.choice(' T')}{clock}{fraction}{zone}"


@pytest.mark.parametrize(
    "zone", ["UTC", "-03:30", "America/Sao_Paulo", "America/New_York", "Australia/Lord_Howe"]
)
def test_ordinary_timestamps_stay_native(spark, table, agree, zone):
    table(rows=3000, s=time_text)
    spark.conf.set("spark.sql.session.timeZone", zone)
    expressions = [
        "hour(ts), minute(ts), second(ts), hour(local), string(ts), string(local), date(local)",
        "timestamp(local), CAST(ts AS TIMESTAMP_NTZ), timestamp(date(ts))",
        "ts + INTERVAL 1 DAY, ts - INTERVAL 25 HOURS, ts + INTERVAL 7 MONTHS",
        "local + INTERVAL 1 DAY",
        "ts + make_interval(0, 1, 0, -2, 3), timestamp(long_ts), timestamp(double(ts))",
        "timestamp(CAST(ts AS DEC(20,3))), int(ts), float(ts), boolean(ts)",
        "date_format(ts, 'G yy yyyy/M/dd DD EEE EEEE MMM MMMM QQQ h K k a H:m:ss.SSS X xxx Z VV')",
        """date_format(ts, "'It''s' d''LL S SSSSSSSSS é")""",
    ]
    source = """(SELECT s, timestamp(s) AS ts, CAST(s AS TIMESTAMP_NTZ) AS local,
        bigint(timestamp(s)) AS long_ts FROM t)"""
    assert agree(*expressions, source=source) == 0


def test_damaged_dates(spark, table, agree):
    def text(rng):
        return time_text(rng)[: rng.choice([4, 7, 10, 13, 16, 99, 99])]

    table(rows=4000, s=mutated(text, [*" \t-+.TZ019", " UTC", " Asia/Tokyo"]))
    spark.conf.set("spark.sql.session.timeZone", "Europe/London")
    agree(*casts("s", ["DATE", "TIMESTAMP", "TIMESTAMP_NTZ"]))


def test_legacy_date_printing_is_left_to_spark(spark, table, check):
    table(s=time_text)
    spark.conf.set("spark.sql.legacy.timeParserPolicy", "LEGACY")
    outcome = check("SELECT date_format(s, 'yyyy-MM-dd u'), string(date(s)) FROM t", fallback=True)
    assert "bridged=" in outcome.plan


def test_show_matches_spark(spark, table):
    table(s=time_text, x=lambda rng: rng.random())
    frame = spark.sql(
        "SELECT s, x, date(s), timestamp(s), binary(s), CAST(x AS DEC(9,8)), NULL FROM t"
    )
    want = frame._show_string(200, truncate=False)
    with configured(spark, sne_settings(fallback=False)):
        assert frame._show_string(200, truncate=False) == want
