"""JSON functions: plain documents natively, and odd or broken ones as Spark takes them."""

import json
import random

import pytest

KEYS = ["a", "b", "c", "key with é"]
SCALARS = [None, True, False, 0, -7, 300, 2**40, 1.5, -0.25, "", "x", 'é "q" \\ \t\x01/', "y" * 30]
ODD = [
    *["", " ", "null", "7", '"text"', "[]", "{}", "{'a': 1}", '{"a": 1} tail', '{"a": [1,]}'],
    *['{"a": 01}', '{"a": -0}', '{"a": 1e999}', '{"a": 1.50E2}', '{"a": NaN}', '{"a": tru}'],
    *['{"a": "line\nbreak"}', '{"a": "\\ud83d\\ude00"}', '{"a": ["😀"]}', '{"a": "\\ud83d"}'],
    *['{"\\u0061": 1}', '{"a": null, "a": 2, "a": 3}', '{"a": "\\x"}', '{"a": 1', '{"a" 1}'],
    *['{"a": 99999999999999999999}', '{"a":"', "[" * 300 + "]" * 300, ' {\r\n"a"\t: [ ] } ', None],
]
PATHS = ["", ".a", "['key with é']", ".a.b", ".a[1]", "[0]", "[*]", ".a[*]", "[*].a", ".a[*].b"]
PATHS += [".a[*][*]", ".a[*].b[*]", ".a[0][*]", "[*][0]", "[*][*].a[*]", ".*", ". a", "..a"]
ORDER = """id BIGINT, small TINYINT, price DECIMAL(9, 2), rate FLOAT, paid BOOLEAN, day DATE,
    at TIMESTAMP, note STRING, lines ARRAY<STRUCT<sku: STRING, weights: ARRAY<DOUBLE>>>,
    labels MAP<STRING, INT>"""


def value(chance, depth):
    kind = chance.randrange(4) if depth else 0
    if kind == 0:
        return chance.choice(SCALARS)
    if kind == 1:
        return [value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return {key: value(chance, depth - 1) for key in chance.sample(KEYS, chance.randrange(4))}


def order(chance, number):
    fields = {
        "id": number,
        "small": chance.randrange(-128, 128),
        "price": chance.randrange(10**6) / 1000,
        "rate": chance.choice([1, 0.5, -2.25]),
        "paid": chance.choice([True, False, None]),
        "day": f"2024-02-{chance.randrange(1, 30):02}",
        "at": chance.choice(["2024-03-10T12:30:00Z", "2024-11-03 01:30:00.123456+01:00"]),
        "note": value(chance, 1),
        "lines": [{"weights": [1, None, 0.125], "sku": f"s{i}"} for i in range(number % 4)],
        "labels": {f"label {i}": i or None for i in range(number % 3)},
        "unread": value(chance, 2),
    }
    return dict(chance.sample(list(fields.items()), chance.randrange(8, 12)))


@pytest.fixture
def documents(spark):
    def create(texts):
        rows = spark.createDataFrame(list(enumerate(texts)), "n INT, j STRING")
        rows.coalesce(1).write.saveAsTable("t")

    return create


@pytest.mark.parametrize("odd", [False, True], ids=["plain", "odd"])
def test_extraction(check, documents, odd):
    chance = random.Random(1)
    plain = [json.dumps(value(chance, 4), ensure_ascii=False) for _ in range(3000)]
    documents(ODD if odd else plain)
    paths = ", ".join(f'get_json_object(j, "${path}")' for path in PATHS)
    outcome = check(f"""SELECT n, {paths}, json_array_length(j), json_object_keys(j), x, y
        FROM t LATERAL VIEW json_tuple(j, 'a', 'key with é') AS x, y""")
    assert outcome.rows
    assert bool(outcome.host_rows) == odd


@pytest.mark.parametrize("ignore_nulls", ["true", "false"])
def test_typed_round_trip(spark, check, documents, ignore_nulls):
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    spark.conf.set("spark.sql.jsonGenerator.ignoreNullFields", ignore_nulls)
    chance = random.Random(2)
    documents([json.dumps(order(chance, number), ensure_ascii=False) for number in range(2500)])
    outcome = check(f"SELECT o, to_json(o) FROM (SELECT from_json(j, '{ORDER}') o FROM t)")
    assert len(outcome.rows) == 2500
    assert not outcome.host_rows


def test_values_that_do_not_fit_their_types(check, documents):
    chance = random.Random(3)
    documents(ODD + [json.dumps(value(chance, 3)) for _ in range(300)])
    schemas = ["a TINYINT, b ARRAY<DOUBLE>, c STRUCT<a: STRING>", "a STRING, b DECIMAL(3, 1)"]
    schemas += ["ARRAY<STRUCT<a: BOOLEAN>>", "MAP<STRING, STRING>", "a DOUBLE, b TIMESTAMP"]
    calls = ", ".join(f"from_json(j, '{schema}')" for schema in schemas)
    assert check(f"SELECT n, {calls} FROM t").rows
    strict = check("SELECT from_json(j, 'a INT', map('mode', 'FAILFAST')) FROM t WHERE n = 9")
    assert strict.error.startswith("MALFORMED_RECORD_IN_PARSING")


def test_to_json_of_edge_values(spark, check):
    spark.sql("""CREATE TABLE t USING orc AS SELECT named_struct(
        'x', x, 'f', float(x), 'm', CAST(id / 1e9 AS DECIMAL(20, 10)), 'by number', map(id, x),
        'a"b', array(string(unhex(bytes)), NULL), 'd', date_add(DATE '9999-12-30', id)) AS r
        FROM VALUES (0, double('NaN'), '00'), (1, double('-inf'), 'FF'), (2, 1e21D, '227F'),
            (3, -0.0D, 'F09F9880') AS v(id, x, bytes)""")
    assert (
        len(check('SELECT to_json(r), to_json(r.`by number`), to_json(r.`a"b`) FROM t').rows) == 4
    )
