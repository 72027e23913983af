"""What a query leaves open: the parts of its result that two correct runs need not agree on.

A cause, such as `rand()` or `first(x)`, is followed from its expression to the result's columns.
Once it can decide which rows there are, the whole result is open.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from py4j.java_gateway import JavaObject

from sne.jvm import class_name, elements

_CLOCKS = {"CurrentTime", "CurrentTimestamp", "LocalTimestamp", "Now"}
_BY_ROW_ORDER = {
    *("AnyValue", "First", "Last", "CollectList", "CollectSet", "ListAgg"),
    *("ApproximatePercentile", "ApproxTopK", "HistogramNumeric"),
}
_BY_TIES = {"Lag", "Lead", "MaxBy", "MinBy", "Mode", "NthValue", "NTile", "RowNumber"}
_EXACT_ON_FLOATS = {"Max", "Median", "Min", "Percentile"}
_MAGNIFY_ROUNDING = {"BRound", "Pmod", "Remainder", "Rint", "Round", "Signum"}
_CARRY_ROUNDING = {"Alias", "CreateArray", "CreateNamedStruct", "GetStructField"}
_SUBQUERIES = {"Exists", "LateralSubquery", "ListQuery", "ScalarSubquery"}
_OPEN_OPERATORS = {
    "Deduplicate": "which duplicate is kept is left open",
    "GlobalLimit": "an inner LIMIT leaves open which rows it takes",
    "Offset": "an inner OFFSET leaves open which rows it takes",
    "Sample": "TABLESAMPLE is random",
}
# Operators that hand a column on, under the same id, without looking at it.
_PASS_COLUMNS = {
    *("Aggregate", "CTERelationDef", "Filter", "Join", "Project", "Repartition", "ResolvedHint"),
    *("Sort", "SubqueryAlias", "View", "Window", "WithCTE"),
}


@dataclass(frozen=True)
class Freedom:
    reason: str
    is_rounding: bool = False  # in the last bits of a float only


_ROUNDING = Freedom("it depends on the last bits of a sum of floats", is_rounding=True)


class OpenResultError(Exception):
    """Which rows the query has is open. The message says why."""


def freedom_of_columns(plan: JavaObject) -> list[Freedom | None]:
    """For each column of an analysed plan, why it is open, if it is."""
    return _Tracer().columns(plan)


class _Tracer:
    def __init__(self) -> None:
        self._open: dict[int, Freedom | None] = {}  # by the id of a column
        self._ctes: dict[int, list[Freedom | None]] = {}

    def columns(self, plan: JavaObject) -> list[Freedom | None]:
        kind = class_name(plan)
        if kind in _OPEN_OPERATORS:
            raise OpenResultError(_OPEN_OPERATORS[kind])
        inputs = [self.columns(child) for child in elements(plan.children())]
        ids = [column.exprId().id() for column in elements(plan.output())]
        if kind == "Union":
            self._open.update(zip(ids, map(_widest, zip(*inputs, strict=True)), strict=True))
        elif kind == "CTERelationRef":
            self._open.update(zip(ids, self._ctes.get(plan.cteId(), []), strict=False))
        elif kind != "Sort":
            self._visit_expressions(plan, kind)
            if kind not in _PASS_COLUMNS:
                _require_fixed(_widest([column for columns in inputs for column in columns]))
        result = [self._open.get(column) for column in ids]
        if kind == "CTERelationDef":
            self._ctes[plan.id()] = result
        return result

    def _visit_expressions(self, plan: JavaObject, kind: str) -> None:
        if kind == "Aggregate":
            _require_fixed(_widest([self._of(key) for key in elements(plan.groupingExpressions())]))
        computed = {
            "Aggregate": "aggregateExpressions",
            "Project": "projectList",
            "Window": "windowExpressions",
        }
        if kind in computed:
            for column in elements(getattr(plan, computed[kind])()):
                self._open[column.exprId().id()] = self._of(column)
        else:
            _require_fixed(_widest([self._of(part) for part in elements(plan.expressions())]))

    def _of(self, expression: JavaObject) -> Freedom | None:
        kind = class_name(expression)
        if kind == "AttributeReference":
            return self._open.get(expression.exprId().id())
        parts = elements(expression.children())
        inherited = [self._of(part) for part in parts]
        if kind in _SUBQUERIES:
            inherited += self.columns(expression.plan())
        freedom = _widest([*inherited, _own_freedom(expression, kind, parts)])
        if freedom and freedom.is_rounding and not _stays_rounding(expression, kind):
            return Freedom(freedom.reason)
        return freedom


def _own_freedom(expression: JavaObject, kind: str, parts: list[JavaObject]) -> Freedom | None:
    if kind in _CLOCKS:
        return Freedom(f"{expression.prettyName()} reads the clock")
    if kind in _BY_ROW_ORDER:
        return Freedom(f"{expression.prettyName()} depends on the order of rows")
    if kind in _BY_TIES:
        return Freedom(f"{expression.prettyName()} leaves ties open")
    if kind == "WindowExpression" and class_name(parts[0]) == "AggregateExpression":
        frame = expression.windowSpec().frameSpecification()
        if frame.frameType().sql() == "ROWS" and not frame.isUnbounded():
            return Freedom("a ROWS frame leaves ties open")
    if not expression.deterministic() and all(part.deterministic() for part in parts):
        return Freedom(f"{expression.prettyName()} is not deterministic")
    is_float_aggregate = kind == "AggregateExpression" and _is_double(expression)
    return (
        _ROUNDING if is_float_aggregate and class_name(parts[0]) not in _EXACT_ON_FLOATS else None
    )


def _stays_rounding(expression: JavaObject, kind: str) -> bool:
    if kind in _CARRY_ROUNDING:
        return True
    return kind not in {*_MAGNIFY_ROUNDING, "WindowSpecDefinition"} and _is_double(expression)


def _is_double(expression: JavaObject) -> bool:
    return bool(expression.dataType().typeName() == "double")


def _widest(freedoms: Iterable[Freedom | None]) -> Freedom | None:
    return min(filter(None, freedoms), key=lambda freedom: freedom.is_rounding, default=None)


def _require_fixed(freedom: Freedom | None) -> None:
    if freedom:
        raise OpenResultError(freedom.reason)
