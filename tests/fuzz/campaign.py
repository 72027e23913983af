"""One seed after another: its table, settings and queries, and a report of each failure."""

import random
import re
import tempfile
from dataclasses import dataclass, replace

from sne.settings import configured

from . import functions, kinds, shrink
from .expressions import Expressions
from .oracle import Oracle
from .queries import SHAPES, Queries, Query
from .table import Table, random_table

ZONES = ["UTC", "America/Los_Angeles", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"]
SETTINGS = {
    "spark.sql.ansi.enabled": ["true", "false"],
    "spark.sql.session.timeZone": [*ZONES, "+05:45"],
    "spark.sql.adaptive.enabled": ["true", "false"],
    "spark.sql.shuffle.partitions": ["1", "3"],
    "spark.sql.autoBroadcastJoinThreshold": ["-1", "10MB"],
    "spark.sql.files.minPartitionNum": ["1", "3"],
}
UNUSUAL_SETTING_CHANCE = 0.12
EXPRESSIONS_PER_PROJECTION = 16
SHRINKING_ATTEMPTS = 90
MOST_PRINTED_ROWS = 20


@dataclass(frozen=True)
class Plan:
    """What a campaign tries."""

    families: tuple[str, ...] = tuple(functions.FAMILIES)
    shapes: tuple[str, ...] = tuple(SHAPES)
    only: str = ""  # a pattern that the signatures of outermost calls must contain
    projections: int = 3  # for each seed
    queries: int = 10  # of the other shapes


@dataclass(frozen=True)
class Failure:
    seed: int
    settings: dict[str, str]
    table: Table
    query: Query
    difference: str

    def __str__(self):
        """A case for tests/cases/."""
        is_short = len(self.table.ids) <= MOST_PRINTED_ROWS
        return "\n".join(
            [
                f"-- FAILURE at seed {self.seed}: {self.difference[:1500]}",
                *(f"SET {key}={value};" for key, value in self.settings.items()),
                self.table.as_sql() if is_short else f"-- t has {len(self.table.ids)} of its rows.",
                *(["-- ordered"] if self.query.is_ordered else []),
                f"{self.query.text};",
            ]
        )


class Campaign:
    def __init__(self, spark, plan):
        self.spark = spark
        self.plan = plan
        self.oracle = Oracle(spark)
        self._modules = [functions.module(name) for name in ("logic", *plan.families)]
        self._signatures = [text for module in self._modules for text in module.SIGNATURES]
        self._roots = [text for text in self._signatures if re.search(plan.only, text)]
        every_module = map(functions.module, ("logic", *functions.FAMILIES))
        words = set(re.findall(r"\{=?(\w+)", " ".join(self._signatures)))
        self._domains = {
            name: domain
            for module in every_module
            for name, domain in module.DOMAINS.items()
            if name in words or module in self._modules
        }

    def failures(self, seed):
        rng = random.Random(seed)
        table = random_table(rng, self._column_kinds(rng))
        settings = self._settings(rng)
        with tempfile.TemporaryDirectory() as scratch, configured(self.spark, settings):
            table.register(self.spark, scratch)
            for query in self._queries(rng, table):
                if difference := self.oracle.difference(query):
                    yield self._shrunk(Failure(seed, settings, table, query, difference), scratch)
                    table.register(self.spark, scratch)

    def _column_kinds(self, rng):
        names = [*kinds.SCALARS, "decimal", "decimal", "string", "int", "double"]
        names += rng.choices(kinds.SCALARS, k=5)
        found = [kinds.scalar(name, rng) for name in names]
        found += [kinds.domain(name, *domain) for name, domain in self._domains.items()]
        if any(re.search(r"(array|map|struct)<", text) for text in self._signatures):
            found += kinds.random_nested(rng)
        return rng.sample(found, len(found))

    def _settings(self, rng):
        settings = {key: rng.choice(choices) for key, choices in SETTINGS.items()}
        for module in self._modules:
            for key, choices in module.SETTINGS.items():
                if rng.random() < UNUSUAL_SETTING_CHANCE:
                    settings[key] = rng.choice(choices)
        return settings

    def _queries(self, rng, table):
        domain_types = {name: type_name for name, (type_name, _) in self._domains.items()}
        expressions = Expressions(rng, table, self._signatures, domain_types)
        count = self.plan.projections * EXPRESSIONS_PER_PROJECTION
        roots = [expressions.pick(self._roots) for _ in range(count)]
        probed = self.oracle.probe(
            [(expressions.call(root, rng.randint(1, 3)), root.is_approximate) for root in roots]
        )
        queries = Queries(expressions, probed)
        exact = [item for item in probed if not item.is_approximate]
        groups = [exact[start :: self.plan.projections] for start in range(self.plan.projections)]
        groups.append([item for item in probed if item.is_approximate])
        yield from (queries.projection(group, filter_chance=0.2) for group in groups if group)
        weights = [SHAPES[shape] for shape in self.plan.shapes]
        shapes = rng.choices(self.plan.shapes, weights, k=self.plan.queries)
        yield from filter(None, (getattr(queries, shape)() for shape in shapes))

    def _shrunk(self, failure, scratch):
        oracle = Oracle(self.spark)  # with a tally of its own
        attempts = iter(range(SHRINKING_ATTEMPTS))

        def fails(query, table):
            nonlocal failure
            if next(attempts, None) is None:
                return False
            table = table.narrowed(re.findall(r"\w+", str(query.text)))
            table.register(self.spark, scratch)
            if difference := oracle.difference(query):
                failure = replace(failure, query=query, table=table, difference=difference)
            return bool(difference)

        def fails_with_text(text):
            return fails(replace(failure.query, text=text), whole)

        whole = failure.table
        shrink.simpler(failure.query.text, fails_with_text)
        shrink.fewer(whole.ids, lambda ids: fails(failure.query, replace(whole, ids=ids)))
        whole = failure.table
        shrink.simpler(failure.query.text, fails_with_text)
        return failure
