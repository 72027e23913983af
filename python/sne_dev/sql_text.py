"""Finding the calls, arguments and literals in SQL text, so that constants can become columns."""

import re
from collections.abc import Iterator, Mapping

Span = tuple[int, int]

_STRING = r"""(?:\br'[^']*'|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_UNITS = r"(?:\s+(?:year|month|week|day|hour|minute|(?:milli|micro)?second|to)s?\b)"
_TOKEN = re.compile(
    rf"""(?P<fixed>--[^\n]*|`[^`]*`|\b(?:decimal|numeric|(?:var)?char|time)\s*\([\d\s,]+\)
            |\b(?:escape|limit|offset|by)\s+(?:{_STRING}|\d+))
        |(?P<literal>\binterval(?:\s*(?:{_STRING}|-?[\d.]+){_UNITS}*)+
            |(?:\b(?:date|time|timestamp\w*|x)\s*)?{_STRING}
            |(?<![\w.])-?\d[\d.]*(?:e[+-]?\d+)?(?:bd|[ylsdf])?(?!\w)
            |\b(?:true|false)\b)
        |\w+|->|\S""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def literals(text: str) -> list[Span]:
    return [token.span() for token in _TOKEN.finditer(text) if token["literal"]]


def top_level(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    """The tokens outside brackets, up to and with a closing one that `start` is inside."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if depth == 0:
            yield token
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if depth < 0:
            return


def keyword_at(text: str, keyword: str) -> int | None:
    """Where a keyword first stands outside brackets."""
    return next((token.start() for token in top_level(text) if token[0].lower() == keyword), None)


def arguments(text: str, start: int) -> list[Span]:
    """Of the call whose opening bracket ends at `start`. The last ends at the closing one."""
    ends = [token.start() for token in top_level(text, start) if token[0] in (",", ")")]
    return list(zip([start, *(end + 1 for end in ends)], ends, strict=False))


def replace(text: str, replacements: Mapping[Span, str]) -> str:
    for (start, end), new in sorted(replacements.items(), reverse=True):
        text = f"{text[:start]} {new} {text[end:]}"
    return text
