"""SQL text as a tree, which says what the shrinker may take out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sql:
    parts: tuple  # of text and of `Sql`
    type: str = ""  # of an expression, which any expression inside it may replace
    separator: str = ""  # of a list, which may lose all parts but one
    is_optional: bool = False

    def __str__(self):
        return self.separator.join(map(str, self.parts))

    def expressions(self):
        """The outermost expressions inside."""
        for part in self.parts:
            if isinstance(part, Sql):
                yield from [part] if part.type else part.expressions()


def sql(*parts, type=""):
    return Sql(parts, type)


def listed(items, separator=", "):
    return Sql(tuple(items), separator=separator)


def optional(*parts):
    return Sql(parts, is_optional=True)
