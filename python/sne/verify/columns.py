"""SQL that hashes a value of any type, and that gathers the floats in it.

Types are in Spark's JSON form, which PySpark has no need to know.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Type = str | dict[str, Any]
# What to hash in place of a float.
FloatView = Callable[[str], str]

_BY_KEY = "(a, b) -> CASE WHEN a.key < b.key THEN -1 WHEN a.key > b.key THEN 1 ELSE 0 END"


def exact(value: str) -> str:
    return value


def ignored(_: str) -> str:
    return "0"


def rounded(value: str) -> str:
    """To seven digits. The odd constants keep round numbers off the points where that flips."""
    return f"CAST({value} * 0.7390851332151607D + 0.0123456789D AS FLOAT)"


def plain(kind: Type) -> Type:
    """A type with the same layout in memory, but no collations and no names that can repeat."""
    if isinstance(kind, str):
        return kind
    match kind:
        case {"type": "struct"}:
            return _struct({f"c{i}": plain(f["type"]) for i, f in enumerate(kind["fields"])})
        case {"type": "array", "elementType": element}:
            return {**kind, "elementType": plain(element)}
        case {"type": "map", "keyType": key, "valueType": value}:
            return {**kind, "keyType": plain(key), "valueType": plain(value)}
        case {"type": "udt", "sqlType": stored}:
            return plain(stored)
        case _:
            return kind


@dataclass(frozen=True)
class Value:
    """An expression, and its `plain` type."""

    sql: str
    kind: Type

    def parts(self) -> list["Value"]:
        """Of a struct, its fields."""
        fields = self.kind["fields"] if isinstance(self.kind, dict) else []
        return [Value(f"{self.sql}.{field['name']}", field["type"]) for field in fields]

    def hashed(self, view: FloatView) -> str:
        match self.kind:
            case {"type": "struct"}:
                content = hash_of(self.parts(), view)
            case {"type": "array", "elementType": element}:
                content = f"transform({self.sql}, x -> {Value('x', element).hashed(view)})"
            case {"type": "map"}:
                return self._entries().hashed(view)
            case "double" | "float":
                content = view(self.sql)
            case "variant":  # equal values can have different bytes
                content = f"to_json({self.sql})"
            case _:
                content = self.sql
        # Spark's hash skips nulls, so it cannot tell (NULL, 1) from (1, NULL).
        return f"xxhash64({self.sql} IS NULL, {content})"

    def floats(self) -> str | None:
        """An array of all the floats in the value; None if its type has none."""
        match self.kind:
            case {"type": "struct"}:
                return floats_of(self.parts())
            case {"type": "array", "elementType": element}:
                inner = Value("x", element).floats()
                return inner and f"coalesce(flatten(transform({self.sql}, x -> {inner})), array())"
            case {"type": "map"}:
                return self._entries().floats()
            case "double" | "float":
                return f"array(CAST({self.sql} AS DOUBLE))"
            case _:
                return None

    def _entries(self) -> "Value":
        """A map's, in the order of their keys."""
        assert isinstance(self.kind, dict)
        entry = _struct({"key": self.kind["keyType"], "value": self.kind["valueType"]})
        entries = f"array_sort(map_entries({self.sql}), {_BY_KEY})"
        return Value(entries, {"type": "array", "elementType": entry})


def hash_of(values: Sequence[Value], view: FloatView) -> str:
    return f"xxhash64({', '.join(value.hashed(view) for value in values) or '0'})"


def floats_of(values: Sequence[Value]) -> str | None:
    arrays = [array for value in values if (array := value.floats())]
    return f"concat({', '.join(arrays)})" if arrays else None


def _struct(fields: dict[str, Type]) -> Type:
    described = [{"name": name, "type": kind, "nullable": True} for name, kind in fields.items()]
    return {"type": "struct", "fields": described}
