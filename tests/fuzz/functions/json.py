"""Functions of JSON text."""

import json

from .. import values


def document(rng, depth=2):
    shape = rng.randrange(4) if depth else 0
    if shape == 0:
        text = values.edge_text(rng).decode(errors="replace")
        return rng.choice([None, True, values.edge_integer(rng, 64), values.edge_double(rng), text])
    items = [document(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return items if shape == 1 else dict(zip(rng.sample("abc", 3), items, strict=False))


def json_text(rng):
    text = json.dumps(document(rng), ensure_ascii=rng.random() < 0.5)
    return values.mutated(rng, text, "{}[]\"',:\\ 0e")


SIGNATURES = [
    "string = get_json_object({json}, {'$'|'$.a'|'$.a.b'|'$[0]'|'$.b[*]'|'$[*][*]'|'$[*].a'})",
    "int = json_array_length({json})",
    "array<string> = json_object_keys({json})",
    "array<SCALAR> = from_json({json}, 'array<{@SCALAR}>')",
    "map<string,string> = from_json({json}, 'map<string,string>')",
    "other = from_json({json}, 'a {@BASIC}, b array<double>, c struct<a:string>')",
    "string = to_json(named_struct('a', {ANY}, 'b', {BASIC}))",
]

DOMAINS = {"json": ("string", json_text)}

SETTINGS = {}
