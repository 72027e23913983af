"""The status of each function in Spark's registry, from the examples in its documentation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from py4j.java_gateway import JavaObject

from sne.jvm import elements, java
from sne_dev import sql_text
from sne_dev.compatibility.planning import Planner, SparkError, Status, in_batches
from sne_dev.sql_text import Span

# Functions that an operator evaluates, and not a projection.
OPERATOR_GROUPS = {"agg_funcs", "generator_funcs", "window_funcs"}
EXAMPLE = re.compile(r"> (SELECT\s.*?);\s*$", re.IGNORECASE | re.DOTALL | re.MULTILINE)


@dataclass
class Function:
    name: str
    group: str
    examples: list[str]
    statuses: set[Status] = field(default_factory=set)  # of its examples


@dataclass(frozen=True)
class Call:
    """An example's call, and the parts of it that could be columns."""

    function: Function
    text: str
    source: str  # the example's FROM clause, if it has one
    slots: list[Span]

    def value_of(self, slot: Span) -> str:
        value = self.text[slot[0] : slot[1]]
        return f"(SELECT {value} {self.source})" if self.source else f"({value})"


def registered(planner: Planner) -> Iterator[Function]:
    registry = java(planner.spark).org.apache.spark.sql.catalyst.analysis.FunctionRegistry.builtin()
    for identifier in elements(registry.listFunction()):
        info = registry.lookupFunction(identifier).get()
        name = identifier.funcName()
        # The short forms of casts have no example.
        examples = EXAMPLE.findall(info.getExamples()) or [f"SELECT {name}('1')"]
        yield Function(name, info.getGroup(), examples)


def call_in(function: Function, example: str) -> Call:
    end = sql_text.keyword_at(example, "from") or len(example)
    text, source = example[len("SELECT") : end], example[end:]
    if opening := re.search(rf"(?<![\w']){re.escape(function.name)}\(", text, re.IGNORECASE):
        text = text[opening.start() :]
        spans = sql_text.arguments(text, len(opening[0]))
        call = text[: spans[-1][1] + 1]
        tokens = {span: [t[0] for t in sql_text.top_level(call[slice(*span)])] for span in spans}
        if not {"as", "from", "in", "placing"} & {t.lower() for ts in tokens.values() for t in ts}:
            slots = [span for span in spans if tokens[span] and "->" not in tokens[span]]
            return Call(function, call, source, slots)
        text = call
    return Call(function, text, source, sql_text.literals(text))


def judge_calls(planner: Planner, calls: Sequence[Call]) -> None:
    """A call is native if it is so with columns for all its arguments, or for any one of them."""
    values = sorted({call.value_of(slot) for call in calls for slot in call.slots})
    typed = in_batches(planner.columns, [f"{value} AS v{i}" for i, value in enumerate(values)])
    columns = {
        value: (f"v{i}", column)
        for i, (value, column) in enumerate(zip(values, typed, strict=True))
        if column
    }
    best: dict[int, Status] = {}

    def status_of(variants: Sequence[tuple[int, list[Span]]]) -> list[Status | None]:
        texts: list[str] = []
        read: dict[str, JavaObject] = {}
        for number, slots in variants:
            chosen = {slot: columns[calls[number].value_of(slot)] for slot in slots}
            names = {slot: name for slot, (name, _) in chosen.items()}
            texts.append(f"({sql_text.replace(calls[number].text, names)}) AS call{len(texts)}")
            read.update(chosen.values())
        return planner.statuses(texts, list(read.values()))

    def judge(variants: Sequence[tuple[int, list[Span]]]) -> None:
        for (number, _), status in zip(variants, in_batches(status_of, variants), strict=True):
            if status is not None:
                best[number] = min(status, best.get(number, status))

    usable = [[slot for slot in call.slots if call.value_of(slot) in columns] for call in calls]
    judge([(number, slots) for number, slots in enumerate(usable) if slots])
    judge(
        [
            (number, [slot])
            for number, slots in enumerate(usable)
            if len(slots) > 1 and best.get(number) != Status.NATIVE
            for slot in slots
        ]
    )
    for number, status in best.items():
        calls[number].function.statuses.add(status)


def judge_query(planner: Planner, function: Function, table: str) -> None:
    """Plans the first example that is valid by itself, over `table` if it reads nothing."""
    for example in [*function.examples, f"SELECT {function.name}()"]:
        source = "" if sql_text.keyword_at(example, "from") else f" FROM {table}"
        try:
            function.statuses.add(planner.status_of(example + source))
        except SparkError:
            continue
        return


def survey(planner: Planner, table: str) -> list[Function]:
    functions = sorted(registered(planner), key=lambda function: function.name)
    scalar = [function for function in functions if function.group not in OPERATOR_GROUPS]
    judge_calls(planner, [call_in(f, example) for f in scalar for example in f.examples])
    for function in functions:
        if not function.statuses:
            judge_query(planner, function, table)
    return functions
