"""Arithmetic, casts and conditionals against Spark, on seeded random input rich in edge cases."""

import decimal
import itertools
import math
import random
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 2500
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, math.nan, math.inf, -math.inf, 5e-324, 2.0**31, 2.0**63]


def integers(bits):
    def generate(rng):
        bound = 2 ** rng.choice([1, 4, rng.randrange(bits), bits - 1])
        return rng.choice([-bound, bound - 1, rng.randrange(-bound, bound)])

    return getattr(pa, f"int{bits}")(), generate


def decimals(precision, scale, most_digits=None):
    def generate(rng):
        digits = rng.randint(1, most_digits or precision)
        edges = [0, 10**digits - 1, 5 * 10 ** (digits - 1), 10 ** (digits - 1)]
        unscaled = rng.choice(edges + [rng.randrange(10**digits)] * 6)
        return decimal.Decimal(f"{rng.choice([unscaled, -unscaled])}E-{scale}")

    return pa.decimal128(precision, scale), generate


def any_double(rng):
    return rng.choice(
        [
            rng.choice(SPECIAL),
            rng.randint(-(10**6), 10**6) / 10 ** rng.randint(0, 5),
            rng.uniform(-2, 2),
            rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20),
            struct.unpack("d", rng.randbytes(8))[0],
        ]
    )


DOUBLES = pa.float64(), any_double
FLOATS = pa.float32(), any_double
DECIMALS = {
    "a": decimals(7, 2),
    "b": decimals(18, 6),
    "c": decimals(38, 18),
    "d": decimals(38, 0),
    "e": decimals(38, 38),
    "small": decimals(27, 2, most_digits=12),
}


@pytest.fixture
def table(spark, tmp_path):
    """Makes the view `t` from a type and a generator for each column, and turns ANSI off."""

    def make(**columns):
        rng = random.Random(1)
        arrays = {"id": pa.array(range(ROWS))}
        for name, (kind, generate) in columns.items():
            values = [None if rng.random() < 0.03 else generate(rng) for _ in range(ROWS)]
            arrays[name] = pa.array(values, kind)
        pq.write_table(pa.table(arrays), tmp_path / "t.parquet")
        spark.read.parquet(str(tmp_path / "t.parquet")).createOrReplaceTempView("t")
        spark.conf.set("spark.sql.ansi.enabled", "false")

    return make


@pytest.fixture
def agree(check):
    """Checks expressions over `t`, and returns how many rows were handed to Spark."""

    def run(expressions, where="true"):
        outcome = check(f"SELECT *, {', '.join(expressions)} FROM t WHERE {where}")
        assert not outcome.error, outcome.message
        return outcome.host_rows

    return run


def test_integer_arithmetic(table, agree):
    table(**{f"{side}{bits}": integers(bits) for side in "ab" for bits in (8, 16, 32, 64)})
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} % {}", "{} div {}", "pmod({}, {})", "{} ^ {}"]
    forms += ["try_add({}, {})", "try_subtract({}, {})", "try_multiply({}, {})", "{} <=> {}"]
    forms += ["least({}, {})", "{} < {}", "round(-{}, -2) + abs({})", "shiftleft({}, int({}))"]
    assert not agree(form.format(f"a{n}", f"b{n}") for form in forms for n in (8, 16, 32, 64))


def test_decimal_arithmetic(table, agree):
    table(**DECIMALS)
    pairs = list(itertools.combinations_with_replacement(DECIMALS, 2))
    agree(f"{a} {operator} {b}" for operator in "+-*/" for a, b in pairs)
    narrow = list(itertools.permutations(["a", "b", "small"], 2))
    forms = ["{} / {}", "{} % {}", "{} div {}", "pmod({}, {})"]
    assert not agree(form.format(a, b) for form in forms for a, b in [*narrow, ("c", "b")])


def test_casts(table, agree):
    table(**DECIMALS, i=integers(32), n=integers(64), x=DOUBLES, f=FLOATS)
    sources = [*DECIMALS, "i", "n", "x", "f"]
    targets = ["tinyint", "int", "bigint", "float", "double", "decimal(9,2)", "decimal(38,18)"]
    agree(f"cast({source} AS {target})" for source in sources for target in targets)
    agree(f"try_cast({source} AS {target})" for source in sources for target in targets[:3])


def test_rounding(table, agree):
    table(a=decimals(7, 2), c=decimals(36, 18), n=integers(64), x=DOUBLES, f=FLOATS)
    forms = [f"{name}({{}}, {n})" for name in ("round", "bround") for n in (-3, 0, 1, 3, 17)]
    forms += ["floor({})", "ceil({})"]
    agree(form.format(column) for form in forms for column in "acnxf")


def test_mathematics_has_javas_bits(table, agree):
    table(x=DOUBLES, y=DOUBLES)
    assert not agree(f"{name}(x)" for name in ("sqrt", "cbrt", "ln", "log2", "log10"))
    assert agree(["pow(x, y)", "pow(abs(x), y % 9)", "pow(x, id % 9 - 4)", "x % y"]) < ROWS
    assert agree(["cos(x)"]) < ROWS / 5


def test_long_lists(table, agree):
    words = pa.string(), lambda rng: "a long prefix " * rng.randint(0, 1) + str(rng.randrange(99))
    table(i=integers(16), n=integers(64), x=DOUBLES, s=words)
    numbers = ", ".join(str(3 * n) for n in range(-5000, 5000))
    texts = ", ".join(f"'{n}', 'a long prefix {n + 1}'" for n in range(0, 99, 3))
    floats = "x IN (double('NaN'), -0.0D, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NULL)"
    assert not agree([f"i IN ({numbers})", f"n IN ({2**62}, {numbers})", f"s IN ({texts})", floats])


def test_guards_keep_errors_from_rows_and_dictionary_entries(spark, table, agree):
    few = pa.int32(), lambda rng: rng.randint(-3, 3)
    table(a=few, b=few, s=(pa.string(), lambda rng: rng.choice(["1", "22", "oops"])))
    spark.conf.set("spark.sql.ansi.enabled", "true")
    guarded = [
        "CASE WHEN b = 0 THEN -1 WHEN a > 0 THEN a / b WHEN s <> 'oops' THEN int(s) END",
        "if(b <> 0 AND a % b = 0, 12 div b, coalesce(nullif(a, 1), b, 7))",
        "if(s = 'oops', NULL, a) + int(s)",
        "int(s) / if(s = 'oops', NULL, 2)",
        "try_divide(int(s), if(s = 'oops', 0, 2))",
        "b = 0 OR 6 / b > 2",
        "coalesce(upper(s), 'none')",
    ]
    # One at a time, since Spark evaluates a part that they share ahead of their guards.
    for expression in guarded:
        assert not agree([expression])
    assert not agree(["int(s) * 2"], where="s <> 'oops' AND b <> 0 AND a / b > 0.5")
