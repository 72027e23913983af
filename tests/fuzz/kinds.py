"""Kinds of value: a type, how to draw its values, and how to write them in Parquet and in SQL."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

import pyarrow as pa

from . import values

INTEGRAL = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
DECIMAL_SHAPES = [(5, 0), (7, 2), (9, 9), (18, 0), (18, 6), (19, 2), (38, 0), (38, 18), (38, 38)]


@dataclass(frozen=True)
class Kind:
    name: str  # in signatures
    sql: str
    arrow: pa.DataType
    draw: Callable  # from a generator and the chance of an edge value
    write: Callable
    stored: pa.DataType | None = None  # with binary for strings, which may be malformed

    def literal(self, value):
        return f"CAST(NULL AS {self.sql})" if value is None else self.write(value)

    def array(self, items):
        return pa.array(items, self.stored or self.arrow).cast(self.arrow, safe=False)

    def draw_or_null(self, rng, wildness):
        return None if rng.random() < 0.15 else self.draw(rng, wildness)


def _scalar(name, arrow, ordinary, edge, write=None, sql=None):
    def draw(rng, wildness):
        return edge(rng) if rng.random() < wildness else ordinary(rng)

    sql = sql or name
    return Kind(name, sql, arrow, draw, write or (lambda value: f"CAST('{value}' AS {sql})"))


def _integer(name, bits):
    return _scalar(
        name,
        getattr(pa, f"int{bits}")(),
        lambda rng: values.ordinary_integer(rng, bits),
        lambda rng: values.edge_integer(rng, bits),
        (lambda value: f"({value})" if value < 0 else str(value)) if name == "int" else None,
    )


def _write_string(data):
    if all(32 <= byte < 127 and byte != ord("$") for byte in data):
        return "'" + data.decode().replace("\\", "\\\\").replace("'", "\\'") + "'"
    return f"string(X'{data.hex()}')"


def _write_duration(micros):
    seconds = f"CAST({Decimal(micros).scaleb(-6):f}BD AS INTERVAL SECOND)"
    return f"CAST({seconds} AS INTERVAL DAY TO SECOND)"


def _flip(rng):
    return rng.random() < 0.5


_TEXTS = values.ordinary_text, values.edge_text
_MICROS = values.ordinary_micros, values.edge_micros
_DOUBLES = values.ordinary_double, values.edge_double
_FIXED = [
    _scalar("boolean", pa.bool_(), _flip, _flip, str),
    *(_integer(name, bits) for name, bits in INTEGRAL.items()),
    _scalar("float", pa.float32(), *_DOUBLES),
    _scalar("double", pa.float64(), *_DOUBLES),
    replace(_scalar("string", pa.string(), *_TEXTS, _write_string), stored=pa.binary()),
    _scalar("binary", pa.binary(), *_TEXTS, lambda data: f"X'{data.hex()}'"),
    _scalar(
        "date",
        pa.date32(),
        lambda rng: values.ordinary_micros(rng) // values.DAY,
        values.edge_days,
        "date_from_unix_date({})".format,
    ),
    _scalar("timestamp", pa.timestamp("us", "UTC"), *_MICROS, "timestamp_micros({})".format),
    _scalar(
        "timestamp_ntz",
        pa.timestamp("us"),
        *_MICROS,
        lambda micros: f"(TIMESTAMP_NTZ'1970-01-01' + {_write_duration(micros)})",
    ),
    replace(
        _integer("int", 32),
        name="months",
        sql="interval year to month",
        write="make_ym_interval(0, {})".format,
    ),
    _scalar(
        "duration",
        pa.int64(),
        lambda rng: values.ordinary_integer(rng, 16) * rng.choice([1, 10**6, values.DAY // 24]),
        lambda rng: values.edge_integer(rng, 64),
        _write_duration,
        "interval day to second",
    ),
]
_BY_NAME = {kind.name: kind for kind in _FIXED}
SCALARS = [*_BY_NAME, "decimal"]


def scalar(name, rng):
    """The kind of that name. A decimal gets a random precision and scale."""
    if name != "decimal":
        return _BY_NAME[name]
    precision = rng.randint(1, 38)
    return decimal(*rng.choice([*DECIMAL_SHAPES, *[(precision, rng.randint(0, precision))] * 5]))


def decimal(*shape):
    return _scalar(
        "decimal",
        pa.decimal128(*shape),
        lambda rng: values.ordinary_decimal(rng, *shape),
        lambda rng: values.edge_decimal(rng, *shape),
        sql="decimal({},{})".format(*shape),
    )


def domain(name, type_name, source):
    """Some values of a scalar type: those in a list, or those that a function draws."""

    def draw(rng, _wildness):
        value = source(rng) if callable(source) else rng.choice(source)
        return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value

    return replace(_BY_NAME[type_name], name=name, draw=draw)


def _length(rng, wildness):
    return rng.choice([0, 9, 70]) if rng.random() < wildness / 4 else rng.randint(0, 4)


def _nested(shape, arrow, parts, draw, write_parts):
    sql = shape.format(*(part.sql for part in parts))
    return Kind(
        shape.format(*(part.name for part in parts)),
        sql,
        arrow(*(part.arrow for part in parts)),
        draw,
        lambda value: f"CAST({write_parts(value)} AS {sql})",
        arrow(*(part.stored or part.arrow for part in parts)),
    )


def array_of(element):
    def draw(rng, wildness):
        pool = [element.draw_or_null(rng, wildness) for _ in range(_length(rng, wildness))]
        return rng.choices(pool, k=len(pool))

    def write(items):
        return f"array({', '.join(map(element.literal, items))})"

    return _nested("array<{}>", pa.list_, [element], draw, write)


def map_of(key, value):
    def draw(rng, wildness):
        keys = dict.fromkeys(key.draw(rng, wildness) for _ in range(_length(rng, wildness)))
        return [(item, value.draw_or_null(rng, wildness)) for item in keys]

    def write(entries):
        return f"map({', '.join(f'{key.literal(k)}, {value.literal(v)}' for k, v in entries)})"

    return _nested("map<{},{}>", pa.map_, [key, value], draw, write)


def struct_of(first, second):
    return _nested(
        "struct<a:{},b:{}>",
        lambda a, b: pa.struct([("a", a), ("b", b)]),
        [first, second],
        lambda rng, wild: (first.draw_or_null(rng, wild), second.draw_or_null(rng, wild)),
        lambda pair: f"struct({first.literal(pair[0])}, {second.literal(pair[1])})",
    )


def random_nested(rng):
    """Nested kinds of each shape that signatures ask for. Each part of one is there too."""

    def leaf(names=SCALARS):
        return scalar(rng.choice(names), rng)

    integer, string = _BY_NAME["int"], _BY_NAME["string"]
    key, value = leaf([name for name in SCALARS if name not in ("float", "double")]), leaf()
    inner, pair = array_of(leaf()), struct_of(key, value)
    shallow = [array_of(integer), array_of(string), inner, array_of(key), array_of(value), pair]
    shallow += [array_of(leaf(["float", "double"])), map_of(string, integer), map_of(key, value)]
    deep = rng.choice([map_of, struct_of])(string, rng.choice(shallow))
    return [*shallow, array_of(inner), array_of(pair), deep]
