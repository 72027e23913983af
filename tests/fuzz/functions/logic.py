"""Logic, comparisons, conditionals and hashes, which are mixed into every family."""

SIGNATURES = [
    "boolean = ({boolean} {AND|OR} {boolean})",
    "boolean = ({boolean} AND {boolean} OR {boolean} AND NOT {boolean})",
    "boolean = ({ANY} IS {NULL|NOT NULL})",
    "boolean = ({KEY} {=|<>|<|<=|>|>=|<=>} {KEY})",
    "boolean = ({SCALAR} {=|<>|<|<=|>|>=} {=SCALAR})",
    "boolean = ({NUMBER} {=|<|>=} {NUMBER2})",
    "boolean = ({SCALAR} BETWEEN {=SCALAR} AND {SCALAR})",
    "boolean = ({KEY} {IN|NOT IN} ({KEY}, {=KEY}, {=KEY}))",
    "boolean = ({SCALAR} {IN|NOT IN} (" + ", ".join(["{=SCALAR}"] * 3) + "))",
    "boolean = ({KEY} {IN|NOT IN} (" + ", ".join(["{=KEY}"] * 16) + "))",
    "ANY = if({boolean}, {ANY}, {ANY})",
    "ANY = CASE WHEN {boolean} THEN {ANY} WHEN {boolean} THEN {ANY} END",
    "ANY = CASE {SCALAR} WHEN {=SCALAR} THEN {=ANY} WHEN {=SCALAR} THEN {ANY} ELSE {ANY} END",
    "ANY = coalesce({ANY}, {ANY}, {ANY})",
    "ANY = nvl2({SCALAR}, {ANY}, {ANY})",
    "KEY = nullif({KEY}, {KEY})",
    "KEY = {least|greatest}({KEY}, {KEY}, {KEY})",
    "int = hash({KEY}, {SCALAR})",
    "bigint = xxhash64({KEY}, {SCALAR})",
]

DOMAINS = {"small": ("int", range(-4, 20))}

SETTINGS = {
    "spark.sql.codegen.wholeStage": ["false"],
    "spark.sql.codegen.factoryMode": ["NO_CODEGEN"],
    "spark.sql.sort.enableRadixSort": ["false"],
    "spark.sql.legacy.nullInEmptyListBehavior": ["true", "false"],
    "spark.sql.subexpressionElimination.enabled": ["false"],
    "spark.sql.caseSensitive": ["true"],
    "spark.sql.optimizer.inSetConversionThreshold": ["1"],
}
