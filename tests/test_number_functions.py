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


def test_integer_arithmetic(table, agree):
    table(**{f"{side}{bits}": integers(bits) for side in "ab" for bits in (8, 16, 32, 64)})
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} % {}", "{} div {}", "pmod({}, {})", "{} ^ {}"]
    forms += ["try_add({}, {})", "try_subtract({}, {})", "try_multiply({}, {})", "{} <=> {}"]
    forms += ["least({}, {})", "{} < {}", "round(-{}, -2) + abs({})", "shiftleft({}, int({}))"]
    assert not agree(*(form.format(f"a{n}", f"b{n}") for form in forms for n in (8, 16, 32, 64)))


def test_decimal_arithmetic(table, agree):
    table(**DECIMALS)
    pairs = list(itertools.combinations_with_replacement(DECIMALS, 2))
    agree(*(f"{a} {operator} {b}" for operator in "+-*/" for a, b in pairs))
    narrow = list(itertools.permutations(["a", "b", "small"], 2))
    forms = ["{} / {}", "{} % {}", "{} div {}", "pmod({}, {})"]
    assert not agree(*(form.format(a, b) for form in forms for a, b in [*narrow, ("c", "b")]))


def test_casts(table, agree):
    table(**DECIMALS, i=integers(32), n=integers(64), x=DOUBLES, f=FLOATS)
    sources = [*DECIMALS, "i", "n", "x", "f"]
    targets = ["tinyint", "int", "bigint", "float", "double", "decimal(9,2)", "decimal(38,18)"]
    agree(*(f"cast({source} AS {target})" for source in sources for target in targets))
    agree(*(f"try_cast({source} AS {target})" for source in sources for target in targets[:3]))


def test_rounding(table, agree):
    table(a=decimals(7, 2), c=decimals(36, 18), n=integers(64), x=DOUBLES, f=FLOATS)
    forms = [f"{name}({{}}, {n})" for name in ("round", "bround") for n in (-3, 0, 1, 3, 17)]
    forms += ["floor({})", "ceil({})"]
    agree(*(form.format(column) for form in forms for column in "acnxf"))


def test_mathematics_has_javas_bits(table, agree):
    table(x=DOUBLES, y=DOUBLES)
    names = "sqrt ln log log2 log10 log1p exp expm1 asinh acosh atanh degrees radians rint sign"
    calls = [f"{name}({x})" for name in names.split() for x in ("x", "x % 50")]
    assert not agree(*calls, "log(x, y)", "log(3, x)", "nanvl(x, y)", "pow(x, 2)")
    assert agree("pow(x, y)", "pow(abs(x), y % 9)", "pow(x, id % 9 - 4)", "x % y") < ROWS


def test_trigonometry(table, agree):
    table(x=DOUBLES, y=DOUBLES)
    names = "cbrt sin cos tan cot sec csc asin acos atan sinh cosh tanh"
    calls = [f"{name}(x)" for name in names.split()]
    assert not agree(*calls, "atan2(x, y)", "hypot(x, y)", approximate=True)


def test_bits_and_buckets(table, agree):
    table(b=integers(8), i=integers(32), n=integers(64), x=DOUBLES, y=DOUBLES)
    calls = ["bit_count({})", "bit_get({}, int(id % 8))", "binary({})", "factorial(int({}))"]
    buckets = ["width_bucket(x, y, 3, i)", "width_bucket(x, -2, 2, 7)", "width_bucket(x, 9, y, n)"]
    assert not agree(*(call.format(c) for call in calls for c in "bin"), *buckets, "getbit(n, 63)")


def test_doubles_of_seventeen_digits_stay_native(table, agree):
    table(x=(pa.float64(), lambda rng: rng.uniform(-1, 1) * 10 ** rng.randint(-4, 12)))
    calls = ["string(x)", "round(x, 13)", "bround(x, 16)", "cast(x AS decimal(38,18))"]
    calls.append("cast(float(x) AS decimal(38,20))")
    # Only the few values that JDKs print differently are left to Spark.
    assert agree(*calls) < ROWS * len(calls) / 50


def test_dropping_rows_with_missing_values(spark, table, check):
    table(i=integers(32), x=DOUBLES, f=FLOATS)
    assert 0 < len(check(lambda: spark.table("t").na.drop(thresh=4)).rows) < ROWS


def test_long_lists(table, agree):
    words = pa.string(), lambda rng: "a long prefix " * rng.randint(0, 1) + str(rng.randrange(99))
    table(i=integers(16), n=integers(64), x=DOUBLES, s=words)
    numbers = ", ".join(str(3 * n) for n in range(-5000, 5000))
    texts = ", ".join(f"'{n}', 'a long prefix {n + 1}'" for n in range(0, 99, 3))
    floats = "x IN (double('NaN'), -0.0D, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NULL)"
    assert not agree(f"i IN ({numbers})", f"n IN ({2**62}, {numbers})", f"s IN ({texts})", floats)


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
        assert not agree(expression)
    assert not agree("int(s) * 2", source="t WHERE s <> 'oops' AND b <> 0 AND a / b > 0.5")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, rand(1), rand(1), IF(k > 2, rand(1), 0), k + randn(2), uniform(0, 9, 3) FROM t",
        "SELECT id FROM t WHERE rand(3) < 0.5 AND k > 1 AND id % 2 = 0",
        "SELECT * FROM (SELECT id, k, rand(5), spark_partition_id() FROM t) WHERE k = 2",
        "SELECT id, rand(6) FROM t UNION ALL SELECT id, monotonically_increasing_id() FROM t",
        "SELECT /*+ BROADCAST(b) */ r FROM (SELECT id, rand(7) r FROM t) a"
        " JOIN t b USING (id) WHERE b.k = 1",
        "SELECT rand(8), 1 / (id - 9) FROM t LIMIT 5",
    ],
)
def test_volatile_functions_see_the_rows_that_they_do_in_spark(spark, check, tmp_path, query):
    path = str(tmp_path / "t")
    spark.range(0, 6000, 1, 2).selectExpr("id", "nullif(id % 7, 3) AS k").write.parquet(path)
    spark.read.parquet(path).createTempView("t")
    assert check(query).rows
