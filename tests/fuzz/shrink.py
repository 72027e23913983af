"""Making a failure small. Each function takes `fails`, which tries a candidate."""

from dataclasses import replace

from .syntax import Sql, sql


def fewer(items, fails):
    """A sublist that still fails, found by dropping ever smaller runs."""
    size = len(items)
    while size > 1 and len(items) > 1:
        size = (min(size, len(items)) + 1) // 2
        start = 0
        while start < len(items):
            rest = items[:start] + items[start + size :]
            if rest and fails(rest):
                items = rest
            else:
                start += size
    return items


def simpler(node, fails):
    """The SQL without the clauses, list items and outer calls that the failure does not need."""
    if node.is_optional and fails(sql()):
        return sql()
    if node.type:
        for inner in node.expressions():
            if fails(inner):
                return simpler(inner, fails)
    if node.separator:
        kept = fewer(node.parts, lambda parts: fails(replace(node, parts=parts)))
        node = replace(node, parts=kept)
    for position in range(len(node.parts)):
        node = _with_simpler_part(node, position, fails)
    return node


def _with_simpler_part(node, position, fails):
    def holding(part):
        return replace(node, parts=(*node.parts[:position], part, *node.parts[position + 1 :]))

    part = node.parts[position]
    return (
        holding(simpler(part, lambda new: fails(holding(new)))) if isinstance(part, Sql) else node
    )
