"""What the fuzzer knows of Spark's functions, in a module per family.

SIGNATURES lists `RESULT = TEMPLATE`, with `~` for `=` if the result's last bits are open:

    "int = instr({string}, {=string})"

In a template:

    {int}                  a column, a constant or a call of that type
    {=int}                 a constant
    {@decimal}             the type's name in SQL; a decimal gets a random precision and scale
    {'MM'|'yy'|NULL}       one of these texts
    {boolean with x:ANY}   the body of a lambda, in which `x` has that type

The types are boolean, tinyint, smallint, int, bigint, float, double, decimal, string, binary, date,
timestamp, timestamp_ntz, months and duration (the two intervals), array<T>, map<K,V> and
struct<a:T,b:U>. A result of any other type, say `other`, is never an argument. A class, below,
stands for one type throughout a signature, and NUMBER2 for a second one, chosen apart.

DOMAINS names some values of a type: `"url": ("string", source)`, where the source is a list, or a
function of a `random.Random`. Each gets a column, and `{url}` and `{=url}` then work as types do.

SETTINGS maps each setting that changes the family's results to the values to try.

A call may fail for any row, but its result must be determined, and must never be huge.
"""

from importlib import import_module

FAMILIES = ["numbers", "texts", "times", "nested", "json", "aggregates"]

_INTEGRAL = {"tinyint", "smallint", "int", "bigint"}
_NUMBER = _INTEGRAL | {"float", "double", "decimal"}

CLASSES = {
    "INTEGRAL": lambda name: name in _INTEGRAL,
    "FLOATING": lambda name: name in ("float", "double"),
    "NUMBER": lambda name: name in _NUMBER,
    "TIME": lambda name: name in ("date", "timestamp", "timestamp_ntz"),
    "INTERVAL": lambda name: name in ("months", "duration"),
    "BASIC": lambda name: "<" not in name and name not in ("months", "duration"),
    "SCALAR": lambda name: "<" not in name,
    # Can be compared, sorted and grouped.
    "KEY": lambda name: "map<" not in name,
    # A key whose equal values are the same, unlike 0.0 and -0.0.
    "EXACT": lambda name: not any(part in name for part in ("map<", "float", "double")),
    "ANY": lambda name: True,
}


def module(family):
    return import_module(f"{__name__}.{family}")
