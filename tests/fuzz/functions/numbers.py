"""Arithmetic, mathematics, and the casts among numbers, booleans and strings."""

from .. import values


def number_text(rng):
    numbers = [
        values.edge_integer(rng, 64),
        values.ordinary_integer(rng, 32),
        values.ordinary_double(rng),
        values.edge_double(rng),
        values.edge_decimal(rng, 38, rng.randint(0, 38)),
        rng.choice(["true", "F", "yes", "NaN", "-Infinity", "0x1p3", "1e400", "1.5f", "9" * 45]),
    ]
    return values.mutated(rng, str(rng.choice(numbers)), " \t\0+-.eE059d,\u0663")


SIGNATURES = [
    "NUMBER = ({NUMBER} {+|-|*|%} {NUMBER})",
    "NUMBER = {pmod|try_add|try_subtract|try_multiply|try_mod}({NUMBER}, {NUMBER})",
    "decimal = ({decimal} {+|-|*|/|%} {decimal})",
    "decimal = ({decimal} {+|-|*|/|%} {INTEGRAL})",
    "decimal = {pmod|try_divide|try_multiply}({decimal}, {decimal})",
    "other = ({NUMBER} {+|-|*|/|%} {NUMBER2})",
    "double = ({FLOATING} / {NUMBER})",
    "double = try_divide({INTEGRAL}, {INTEGRAL})",
    "bigint = ({INTEGRAL} div {INTEGRAL})",
    "bigint = ({decimal} div {decimal})",
    "NUMBER = {abs|negative|positive}({NUMBER})",
    "INTEGRAL = ({INTEGRAL} & {INTEGRAL} ^ ~{INTEGRAL} | {INTEGRAL})",
    "int = {shiftleft|shiftright|shiftrightunsigned}({int}, {int})",
    "bigint = {shiftleft|shiftright|shiftrightunsigned}({bigint}, {int})",
    "NUMBER = {round|bround}({NUMBER}, {=places})",
    "FLOATING = {round|bround}({FLOATING}, {=places})",
    "decimal = {floor|ceil}({NUMBER}, {=places})",
    "decimal = {floor|ceil}({decimal})",
    "bigint = {floor|ceil}({FLOATING})",
    "double = {sqrt|ln|log|log2|log10|log1p}({double})",
    "double = {exp|expm1|asinh|acosh|atanh}({double})",
    "double = {degrees|radians|signum|rint}({double})",
    "double = log({double}, {double})",
    "double ~ {cbrt|sin|cos|tan|cot|sec|csc|asin|acos|atan|sinh|cosh|tanh}({double})",
    "double ~ {atan2|hypot}({double}, {double})",
    "FLOATING = nanvl({FLOATING}, {FLOATING})",
    "bigint = width_bucket({double}, {double}, {double}, {bigint})",
    "bigint = factorial({int})",
    "int = bit_count({INTEGRAL})",
    "tinyint = bit_get({INTEGRAL}, {small})",
    "double = pow({double}, {NUMBER})",
    "boolean = isnan({FLOATING})",
    "NUMBER = {CAST|try_cast}({NUMBER2} AS {@NUMBER})",
    "decimal = {CAST|try_cast}({NUMBER} AS {@decimal})",
    "NUMBER = {CAST|try_cast}({boolean} AS {@NUMBER})",
    "boolean = {CAST|try_cast}({NUMBER} AS boolean)",
    "NUMBER = {CAST|try_cast}({number_text} AS {@NUMBER})",
    "boolean = {CAST|try_cast}({number_text} AS boolean)",
    "string = {CAST|try_cast}({NUMBER} AS string)",
    "string = string({FLOATING})",
    "BASIC = {CAST|try_cast}({BASIC2} AS {@BASIC})",
]

DOMAINS = {
    "number_text": ("string", number_text),
    "places": ("int", [*range(-3, 7), -19, -10, 10, 14, 15, 16, 17, 20, 39]),
}

SETTINGS = {
    "spark.sql.decimalOperations.allowPrecisionLoss": ["false"],
    "spark.sql.legacy.literal.pickMinimumPrecision": ["false"],
    "spark.sql.legacy.decimal.retainFractionDigitsOnTruncate": ["true"],
    "spark.sql.legacy.allowNegativeScaleOfDecimal": ["true"],
}
