"""Random queries whose answers are determined. Each shape is a method of `Queries`."""

from dataclasses import dataclass

from .functions import aggregates
from .syntax import Sql, listed, optional, sql

# Shapes, and how often each comes.
SHAPES = {
    "error": 3,
    "filter": 2,
    "aggregate": 3,
    "window": 2,
    "join": 3,
    "subquery": 1,
    "sort": 2,
    "sets": 1,
    "explode": 0.5,
}
# Calls around an aggregate that make its result determined. FILTER and OVER go inside them.
WRAPPERS = ("sort_array(", "size(")
JOIN_TYPES = ["INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]
JOIN_HINTS = ["BROADCAST", "SHUFFLE_HASH", "MERGE", "SHUFFLE_REPLICATE_NL"]


@dataclass(frozen=True)
class Query:
    text: Sql
    is_ordered: bool = False
    is_approximate: bool = False
    misses_no_error: bool = False  # SNE has no way to drop the failing row earlier than Spark


@dataclass(frozen=True)
class Probed:
    """An expression, with the rows for which Spark cannot evaluate it."""

    expression: Sql
    is_approximate: bool
    failing: frozenset[int]


class Queries:
    def __init__(self, expressions, probed):
        self.expressions = expressions
        self.rng = expressions.rng
        self.probed = probed
        self.row_count = len(expressions.table.ids)

    def projection(self, items, filter_chance=0):
        columns = listed(map(self._guarded, items))
        text = sql("SELECT id, ", columns, " FROM t", self._maybe_where(filter_chance))
        return Query(text, is_approximate=any(item.is_approximate for item in items))

    def error(self):
        failing = [item for item in self.probed if item.failing]
        return self.error_of(self.rng.choice(failing)) if failing else None

    def error_of(self, item):
        row = self.rng.choice(sorted(item.failing))
        text = sql("SELECT ", item.expression, f" FROM t WHERE id = {row}")
        return Query(text, is_approximate=item.is_approximate, misses_no_error=True)

    def filter(self):
        return Query(sql("SELECT id, ", listed(self._values("ANY", 4)), " FROM t", self._where()))

    def aggregate(self):
        keys = self._values("KEY", self.rng.choice([0, 1, 1, 2, 3]))
        calls = [self.expressions.pick(aggregates.AGGREGATES) for _ in range(6)]
        for _ in range(self.rng.choice([0, 0, 0, 1, 2])):
            calls.append(self.expressions.pick(aggregates.DISTINCT))
        columns = listed(
            self._fill(call, self._maybe(0.15, " FILTER (", self._where(), ")")) for call in calls
        )
        names = ", ".join(f"k{number}" for number in range(len(keys)))
        grouping = self.rng.choice([names, names, names, f"ROLLUP ({names})", f"CUBE ({names})"])
        named = [sql(", ", key, f" AS k{number}") for number, key in enumerate(keys)]
        source = sql(" FROM (SELECT *", *named, " FROM t", self._maybe_where(0.3), ")")
        text = sql("SELECT ", columns, source)
        if keys:
            text = sql(f"SELECT {names}, ", columns, source, f" GROUP BY {grouping}")
        return Query(text, is_approximate=any(call.is_approximate for call in calls))

    def window(self):
        keys = listed(self._values("KEY", self.rng.randint(1, 2)))
        partition = self._maybe(0.8, "PARTITION BY ", keys)
        if self.rng.random() < 0.2:
            return self._top_of_each_group(partition)
        order = self._order(self.rng.randint(1, 2))
        number = self._value(self.rng.choice(["int", "bigint", "double", "decimal", "date"]))
        ranged = sql(" ORDER BY ", number, self._direction(), " RANGE ", self._bounds())
        total = sql(" ORDER BY ", order, ", id")
        windows = [
            (aggregates.AGGREGATES, ""),
            (aggregates.AGGREGATES + aggregates.RANKINGS * 5, sql(" ORDER BY ", order)),
            (aggregates.AGGREGATES, ranged),
            (aggregates.POSITIONS, total),
            *[(aggregates.AGGREGATES + aggregates.IN_ORDER * 2, sql(total, " ROWS ", bounds))
              for bounds in (self._bounds(), self._bounds())],
        ]  # fmt: skip
        calls = [
            (self.expressions.pick(signatures), window)
            for signatures, window in self.rng.sample(windows, 3) * 3
        ]
        columns = listed(self._fill(c, " OVER (", partition, w, ")") for c, w in calls)
        # Spark's frames take time in proportion to the square of a partition's size.
        text = sql("SELECT id, ", columns, " FROM t WHERE ", self._sample(400))
        return Query(text, is_approximate=any(call.is_approximate for call, _ in calls))

    def join(self):
        left, right, keys, other = self._sides()
        join_type = self.rng.choice(JOIN_TYPES)
        hint = f"/*+ {self.rng.choice(JOIN_HINTS)}({self.rng.choice('ab')}) */ "
        conditions = [*keys[: self.rng.choice([0, 1, 1, 1, 1, 2, 2])]]
        if not conditions or self.rng.random() < 0.3:
            conditions.append(other)
        joined = sql(left, f" {join_type} JOIN ", right, " ON ", listed(conditions, " AND "))
        last = "a" if "LEFT " in join_type else self.rng.choice("ab")
        third = self._maybe(
            0.3,
            f" {self.rng.choice(JOIN_TYPES)} JOIN (SELECT id AS n FROM t",
            self._where(),
            f") c ON n = {last}.id",
        )
        head = sql("SELECT ", self._maybe(0.7, hint))
        if self.rng.random() < 0.3:
            summary = f"{last}.k1, count(*), sum(a.id), count({last}.v) FROM "
            return Query(sql(head, summary, joined, third, " GROUP BY 1"))
        return Query(sql(head, "* FROM ", joined, third))

    def subquery(self):
        left, right, keys, other = self._sides()
        negation = self.rng.choice(["", "NOT "])
        correlation = listed([keys[0], other][: self.rng.randint(1, 2)], " AND ")
        tests = [
            sql(f"a.k0 {negation}IN (SELECT k0 FROM ", right, ")"),
            sql(f"(a.k0, a.k1) {negation}IN (SELECT k0, k1 FROM ", right, ")"),
            sql(f"{negation}EXISTS (SELECT 1 FROM ", right, " WHERE ", correlation, ")"),
            sql("a.k0 >= (SELECT min(k0) FROM ", right, ")"),
            sql("1 < (SELECT count(*) FROM ", right, " WHERE a.k0 = b.k0)"),
        ]
        alternative = self._maybe(0.3, " OR a.id % 5 = 0")
        return Query(sql("SELECT * FROM ", left, " WHERE ", self.rng.choice(tests), alternative))

    def sort(self):
        count = self.rng.choice([0, 1, 5, 100, 2049])
        limit = self._maybe(0.5, f" LIMIT {count}", self._maybe(0.3, " OFFSET 3"))
        source = sql(listed(self._values("ANY", 3)), " FROM t", self._maybe_where(0.3))
        order = self._order(self.rng.randint(1, 3))
        return Query(
            sql("SELECT id, ", source, " ORDER BY ", order, ", id", limit), is_ordered=True
        )

    def sets(self):
        types = [self.expressions.pick_type("KEY") for _ in range(self.rng.randint(1, 3))]
        first, second = (
            sql("SELECT ", listed(map(self._value, types)), " FROM t", self._maybe_where(0.6))
            for _ in range(2)
        )
        operator = self.rng.choice(["UNION", "INTERSECT", "EXCEPT"])
        return Query(sql(first, f" {operator} {self.rng.choice(['ALL', 'DISTINCT'])} ", second))

    def explode(self):
        types = [name for name in self.expressions.types if name.startswith(("array", "map"))]
        if not types:
            return None
        function = self.rng.choice(["explode", "posexplode", "explode_outer", "posexplode_outer"])
        call = sql(f", {function}(", self._value(self.rng.choice(types)), ")")
        columns = listed(self._values("ANY", 2))
        return Query(sql("SELECT id, ", columns, call, " FROM t", self._maybe_where(0.3)))

    def _top_of_each_group(self, partition):
        function = self.rng.choice(["rank", "dense_rank", "row_number"])
        order = sql(self._order(1), ", id" if function == "row_number" else "")
        ranked = sql(
            f"SELECT id, {function}() OVER (", partition, " ORDER BY ", order, ") r FROM t"
        )
        return Query(sql("SELECT * FROM (", ranked, f") WHERE r <= {self.rng.choice([1, 3, 40])}"))

    def _sides(self):
        """The relations `a` and `b`, two equalities between them, and another condition."""
        sides = [[], []]
        for number in range(3):
            key = self._value(self.expressions.pick_type("KEY"))
            other = key if self.rng.random() < 0.8 else self._value(key.type)
            for side, value in zip(sides, (key, other), strict=True):
                side.append(sql(", ", value, f" AS k{number}"))
        left, right = (
            sql(
                "(SELECT id",
                *side,
                sql(", ", *self._values("ANY", 1), " AS v"),
                sql(" FROM t WHERE ", self._sample(most)),
                self._maybe(0.3, " AND ", self._predicate()),
                f") {name}",
            )
            for name, side, most in zip("ab", sides, self.rng.sample([30, 300], 2), strict=True)
        )
        keys = [f"a.k{n} {self.rng.choice(['=', '=', '=', '<=>'])} b.k{n}" for n in range(2)]
        others = ["a.k2 < b.k2", "a.k2 <> b.k2", "(a.k2 = b.k2 OR a.id > b.id)", "b.id % 2 = 0"]
        return left, right, keys, self.rng.choice(others)

    def _sample(self, most):
        step = -(-self.row_count // most)
        return self.rng.choice([f"id % {step} = 0", f"id >= {self.row_count - most}"])

    def _bounds(self):
        def bound(offset):
            side = "PRECEDING" if offset < 0 else "FOLLOWING"
            distance = "UNBOUNDED" if abs(offset) == 99 else abs(offset)
            return f"{distance} {side}" if offset else "CURRENT ROW"

        start = self.rng.choice([-99, -99, -20, -2, -1, 0, 1])
        end = self.rng.choice([offset for offset in (-1, 0, 0, 1, 3, 99) if offset >= start])
        return f"BETWEEN {bound(start)} AND {bound(end)}"

    def _direction(self):
        return self.rng.choice(["", " DESC", " NULLS LAST", " DESC NULLS FIRST"])

    def _order(self, count):
        keys = self._values("KEY", count)
        return listed(sql(key, self._direction()) for key in keys)

    def _fill(self, signature, *clause):
        call = self.expressions.fill(signature, lambda type_name, _: self._value(type_name))
        if not signature.pieces[0].startswith(WRAPPERS):
            return sql(call, *clause)
        return sql(*call.parts[:-1], call.parts[-1].removesuffix(")"), *clause, ")")

    def _values(self, class_name, count):
        return [self._value(self.expressions.pick_type(class_name)) for _ in range(count)]

    def _value(self, type_name):
        """A column, or an expression that fails for no row."""
        candidates = self._exact(type_name)
        if candidates and self.rng.random() < 0.35:
            return self._guarded(self.rng.choice(candidates))
        return self.expressions.column(type_name)

    def _exact(self, type_name):
        return [p for p in self.probed if p.expression.type == type_name and not p.is_approximate]

    def _guard(self, item):
        flags = "".join("-" if row in item.failing else "+" for row in range(self.row_count))
        return f"substr('{flags}', id + 1, 1) = '+'"

    def _guarded(self, item):
        if not item.failing:
            return item.expression
        parts = f"if({self._guard(item)}, ", item.expression, ", NULL)"
        return sql(*parts, type=item.expression.type)

    def _predicate(self):
        candidates = self._exact("boolean")
        if candidates and self.rng.random() < 0.5:
            item = self.rng.choice(candidates)
            guard = optional(f"{self._guard(item)} AND ") if item.failing else ""
            return sql("(", guard, item.expression, ")")
        # What a scan can prune by.
        type_name = self.expressions.pick_type("SCALAR")
        operator = self.rng.choice(["=", "<>", "<", "<=", ">", ">="])
        column, constant = self.expressions.column(type_name), self.expressions.constant(type_name)
        return sql(column, f" {operator} ", constant)

    def _where(self):
        terms = [self._predicate() for _ in range(self.rng.randint(1, 3))]
        return sql(" WHERE ", listed(terms, self.rng.choice([" AND ", " OR "])))

    def _maybe_where(self, chance):
        return self._maybe(chance, self._where())

    def _maybe(self, chance, *parts):
        return optional(*parts) if self.rng.random() < chance else ""
