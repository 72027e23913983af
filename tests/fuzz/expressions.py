"""Typed expression trees over a table, from the signatures in functions/."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

from .functions import CLASSES
from .kinds import SCALARS, scalar
from .syntax import Sql, sql

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
VARIABLE = re.compile(rf"\b(?:{'|'.join(CLASSES)})\d?\b")


@dataclass(frozen=True)
class Signature:
    result: str
    pieces: tuple[str, ...]  # text and placeholders, in turn
    is_approximate: bool


def instances(text, types, available):
    """A signature for each way to put `types` for its classes that needs only what is available."""
    result, relation, template = text.split(" ", 2)
    pieces = PLACEHOLDER.split(template)
    typed = sorted({piece for piece in pieces[1::2] if "|" not in piece})
    variables = sorted(set(VARIABLE.findall(" ".join([result, *typed]))))
    choices = [filter(CLASSES[name.rstrip("0123456789")], types) for name in variables]
    found = []
    for chosen in itertools.product(*choices):
        binding = dict(zip(variables, chosen, strict=True))
        bound = {part: _bind(part, binding) for part in typed}
        if all(part.lstrip("=@").split(" with ")[0] in available for part in bound.values()):
            filled = (bound.get(p, p) if i % 2 else p for i, p in enumerate(pieces))
            found.append(Signature(_bind(result, binding), tuple(filled), relation == "~"))
    return found


def _bind(text, binding):
    return VARIABLE.sub(lambda match: binding[match[0]], text)


class Expressions:
    def __init__(self, rng, table, signatures, domains):
        """`domains` has the type of each domain."""
        self.rng = rng
        self.table = table
        self._domains = domains
        self._columns = defaultdict(list)
        for name, column in table.columns.items():
            self._columns[column.kind.name].append(name)
        self.types = [name for name in self._columns if name not in domains]
        self._instances = {}
        self._by_result = defaultdict(lambda: defaultdict(list))
        for text in signatures:
            for signature in self.instances(text):
                if not signature.is_approximate:
                    self._by_result[signature.result][text].append(signature)

    def instances(self, text):
        if text not in self._instances:
            self._instances[text] = instances(text, self.types, self._columns)
        return self._instances[text]

    def pick(self, texts):
        """An instance of one of the signatures."""
        return self.rng.choice(self.instances(self.rng.choice(list(filter(self.instances, texts)))))

    def pick_type(self, class_name):
        return self.rng.choice(list(filter(CLASSES[class_name], self.types)))

    def column(self, type_name):
        return sql(self.rng.choice(self._columns[type_name]), type=type_name)

    def constant(self, type_name):
        """Mostly a value that the table has."""
        column = self.table.columns[str(self.column(type_name))]
        chance = self.rng.random()
        value = self.rng.choice(column.pool) if chance < 0.6 else column.kind.draw(self.rng, 0.3)
        return sql(column.kind.literal(None if chance < 0.02 else value), type=type_name)

    def of_type(self, type_name, depth, scope=(), is_first=False):
        """`scope` has each lambda variable's name and type. A first argument is seldom constant."""
        chance = self.rng.random()
        variables = [name for name, held in dict(scope).items() if held == type_name]
        if variables and self.rng.random() < 0.7:
            return sql(self.rng.choice(variables), type=type_name)
        if depth > 0 and (scope or chance < 0.4) and self._by_result[type_name]:
            candidates = self.rng.choice(list(self._by_result[type_name].values()))
            return self.call(self.rng.choice(candidates), depth, scope)
        if chance > (0.97 if is_first else 0.8):
            return self.constant(type_name)
        special = [name for name, held in self._domains.items() if held == type_name]
        return self.column(
            self.rng.choice(special) if special and 0.7 < chance < 0.8 else type_name
        )

    def call(self, signature, depth, scope=()):
        positions = itertools.count()

        def argument(type_name, declared):
            inner = depth if declared and len(scope) < 3 else depth - 1
            return self.of_type(type_name, inner, (*scope, *declared), next(positions) == 0)

        return self.fill(signature, argument)

    def fill(self, signature, argument):
        """Fill a template, calling `argument` with a type and a lambda's variables."""
        parts = list(signature.pieces)
        for position in range(1, len(parts), 2):
            parts[position] = self._placeholder(parts[position], argument)
        return Sql(tuple(parts), signature.result)

    def _placeholder(self, text, argument):
        if "|" in text:
            return self.rng.choice(text.split("|"))
        if text[0] == "=":
            return self.constant(text[1:])
        if text[0] == "@" and text[1:] in SCALARS:
            return scalar(text[1:], self.rng).sql
        if text[0] == "@":
            return self.table.columns[str(self.column(text[1:]))].kind.sql
        type_name, _, declared = text.partition(" with ")
        variables = [tuple(item.split(":", 1)) for item in declared.split(", ") if item]
        return argument(type_name, variables)
