"""The cases. To add one, add an entry to a module's CASES; tables.py has the tables.

A case gives one row, or a few in a determined order, so that its time is the feature's and its
answer is cheap to check. Joins carry hints, so that both sizes run the same operator.
"""

from benchmarks.features.case import Case, SizedCase
from benchmarks.features.cases import (
    aggregates,
    in_memory,
    nested,
    numbers,
    operators,
    python,
    texts,
    times,
    writes,
)

FAMILIES = (operators, numbers, times, texts, nested, aggregates, in_memory, python, writes)
CASES = {name: case for family in FAMILIES for name, case in family.CASES.items()}


def queries() -> dict[str, SizedCase]:
    """Every case at each of its sizes. The small run first, and so warm the engine for the rest."""
    cases = {name: Case(case) if isinstance(case, str) else case for name, case in CASES.items()}
    sized = [
        case.at(name, size)
        for size in ("small", "large", "tiny")
        for name, case in cases.items()
        if size in case.sizes
    ]
    return {query.name: query for query in sized}
