"""Functions of numbers."""

from benchmarks.features.case import Case
from benchmarks.features.cases.sql import checksum, counts, sums

# fmt: off
CASES: dict[str, str | Case] = {
    "conditionals": sums("$numbers", "coalesce(mostly_null, half_null, i32)",
                         "CASE WHEN few < 4 THEN i32 WHEN isnull(half_null) THEN 1 ELSE code END",
                         "CASE WHEN isnotnull(mostly_null) THEN f32 END"),
    "in": counts("$numbers", "few IN (1, 5, 9)", f"code IN {tuple(range(0, 1000, 13))}",
                 "kind IN ('cedar', 'iris', 'onyx')"),
    "comparisons": counts("$numbers", "i32 < i16 AND NOT flag", "f64 >= f32 OR few = i8",
                          "half_null > code", "price <= 500"),
    "arithmetic": sums("$numbers", "i32 + code - i16", "i64 * few", "f64 / (code + 1)",
                       "i64 % (code + 1)", "abs(i32)"),
    "rounding": sums("$events", "round(score, 1)", "round(many, -2)", "floor(score)",
                     "ceil(score)", "round(price, 1)"),
    "maths": sums("$events", "sqrt(score)", "cbrt(score)", "cos(score)", "log2(score)",
                  "log10(score)", "pow(score, 1.7)"),
    "exponentials": sums("$events", "exp(score / 100)", "expm1(score / 100)", "ln(score)",
                         "log1p(score)", "log(3, score)", "asinh(score)"),
    "trigonometry": sums("$events", "sin(radians(score))", "tan(score)", "atan2(score, few)",
                         "acos(score / 1000)", "tanh(score / 500)", "hypot(score, few)"),
    "buckets": sums("$numbers", "width_bucket(f64, 0, 1000, 20)", "signum(f64)", "rint(f64)",
                    "nanvl(f64, 0)", "bit_count(i64)", "bit_get(i32, 3)", "factorial(few)"),
    "long-doubles": checksum("$events", "string(score / 7), round(score / 7, 13),"
                             " CAST(score / 7 AS DECIMAL(38, 18))"),
    "bits": sums("$numbers", "~i32", "i64 & id", "i32 | code", "i64 ^ i32", "shiftleft(code, few)",
                 "shiftright(i64, few)"),
    "decimal-arithmetic": sums("$events", "price * (1 - price / 20000)", "price + few",
                               "price % 7"),
    "decimal-38-arithmetic": sums("$decimals", "a + b", "a * b", "a / b", "round(a, 2)"),
    "cast-numbers": sums("$numbers", "CAST(f64 AS INT)", "CAST(i64 AS DOUBLE)",
                         "CAST(code AS SMALLINT)", "CAST(price AS DOUBLE)"),
    "cast-to-text": checksum("$events", "string(many), string(score), string(price), string(day)"),
    "cast-from-text": checksum("$texts", "int(integer_text), double(decimal_text), date(date_text),"
                               " CAST(decimal_text AS DECIMAL(9, 2)), timestamp(time_text)"),
}
# fmt: on
