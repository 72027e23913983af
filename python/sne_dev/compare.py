"""Comparing a query's rows with Spark's. Each function returns a difference in words, or ''."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from sne.verify.rows import FLOAT_TOLERANCE
from sne_dev.execution import Outcome, Row

Equality = Callable[[Any, Any], bool]


def exactly(want: Any, got: Any) -> bool:
    """Equal, where NaN equals NaN and 0.0 differs from -0.0."""
    return repr(want) == repr(got) if isinstance(want, float) else bool(want == got)


def closely(want: Any, got: Any) -> bool:
    """Equal, but for rounding in floats that are neither zero nor infinite."""
    if isinstance(want, float) and isinstance(got, float) and want != 0 and math.isfinite(want):
        return math.isclose(want, got, rel_tol=FLOAT_TOLERANCE)
    return exactly(want, got)


def numerically(want: Any, got: Any) -> bool:
    """Equal as far as a system with other types can be, say a double for a decimal quotient."""
    number = int | float | Decimal
    if not (isinstance(want, number) and isinstance(got, number)):
        return exactly(want, got)
    last_places = [
        10.0 ** int(v.as_tuple().exponent) for v in (want, got) if isinstance(v, Decimal)
    ]
    if isinstance(want, Decimal) and isinstance(got, Decimal) and want.same_quantum(got):
        return want == got
    return math.isclose(want, got, rel_tol=FLOAT_TOLERANCE, abs_tol=max(last_places, default=0))


def same(want: Any, got: Any, equal: Equality) -> bool:
    """Apply `equal` through rows, structs and arrays."""
    if isinstance(want, list | tuple) and isinstance(got, list | tuple):
        return len(want) == len(got) and all(
            same(w, g, equal) for w, g in zip(want, got, strict=True)
        )
    return equal(want, got)


def outcome_difference(want: Outcome, got: Outcome, *, ordered: bool, equal: Equality) -> str:
    return shape_difference(want, got) or (
        ordered_difference(want.rows, got.rows, equal)
        if ordered
        else _stray_row(want.rows, got.rows, equal)
    )


def shape_difference(want: Outcome, got: Outcome) -> str:
    """Compare all but the values: error class, schema and number of rows."""
    if want.error != got.error:
        detail = got.message or want.message
        return f"expected {want.error or 'rows'}, got {got.error or 'rows'}: {detail}"
    if got.schema and want.schema != got.schema:  # systems other than Spark report no schema
        return f"expected schema {want.schema}, got {got.schema}"
    if len(want.rows) != len(got.rows):
        return f"expected {len(want.rows)} rows, got {len(got.rows)}"
    return ""


def ordered_difference(want: Sequence[Row], got: Sequence[Row], equal: Equality) -> str:
    for position, (wanted, gotten) in enumerate(zip(want, got, strict=True)):
        if not same(wanted, gotten, equal):
            return f"row {position}: expected {wanted}, got {gotten}"
    return ""


def tied_difference(ties: Sequence[Sequence[Row]], got: Sequence[Row], equal: Equality) -> str:
    """Check rows against consecutive groups within which ORDER BY leaves the order open.

    A LIMIT can cut the last group, and any of its rows is then right.
    """
    start = 0
    for group in ties:
        if difference := _stray_row(group, got[start : start + len(group)], equal):
            return f"from row {start}: {difference}"
        start += len(group)
    return f"expected {start} rows, got {len(got)}" if len(got) > start else ""


def _stray_row(allowed: Sequence[Row], got: Sequence[Row], equal: Equality) -> str:
    """Find a row of `got` that is not in the multiset `allowed`."""
    # With both sides sorted alike a row's match is almost always last in `unused`; the search
    # goes further only where rounding changed the order.
    unused = sorted(allowed, key=repr, reverse=True)
    for row in sorted(got, key=repr):
        matches = (i for i in reversed(range(len(unused))) if same(unused[i], row, equal))
        match = next(matches, None)
        if match is None:
            return f"unexpected row {row}; the next one expected is {unused[-1]}"
        del unused[match]
    return ""
