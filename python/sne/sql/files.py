"""Reading SQL files, and cutting them into statements with Spark's own lexer."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from py4j.java_gateway import JavaObject, get_field
from pyspark.sql import SparkSession

from sne.errors import InputError
from sne.jvm import SPARK_ERRORS, java
from sne.sql.statements import Statement, parser_of


@dataclass(frozen=True)
class SqlFile:
    name: str
    text: str

    @staticmethod
    def read(path: Path) -> "SqlFile":
        try:
            data = path.read_bytes()
            text = data.decode(json.detect_encoding(data))  # UTF-8, -16 or -32; drops the mark
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path}:{line} is not UTF-8. Save the file as UTF-8.") from error
        return SqlFile(str(path), io.StringIO(text, newline=None).read())

    def statements(self, spark: SparkSession) -> Iterator[Statement]:
        """Without the comments around them. A script, BEGIN … END, is one statement."""
        pieces = list(self._pieces(spark))
        index = 0
        while index < len(pieces):
            first = pieces[index][0]
            if first.getText().upper() == "BEGIN":
                index = self._end_of_script(spark, pieces, index)
            text = self._between(first, pieces[index][1])
            yield Statement(f"{self.name}:{first.getLine()}", text)
            index += 1

    def _pieces(self, spark: SparkSession) -> Iterator[tuple[JavaObject, JavaObject]]:
        """The first and last token of each stretch between semicolons that has any."""
        antlr = java(spark).org.antlr.v4.runtime
        grammar = java(spark).org.apache.spark.sql.catalyst.parser
        characters = grammar.UpperCaseCharStream(antlr.CharStreams.fromString(self.text))
        lexer = grammar.SqlBaseLexer(characters)
        tokens = antlr.CommonTokenStream(lexer)
        tokens.fill()
        if get_field(lexer, "has_unclosed_bracketed_comment"):
            raise InputError(f"{self.name} opens a comment with /* and does not close it.")
        end_of_file = tokens.size() - 1
        semicolons = tokens.getTokens(0, end_of_file, grammar.SqlBaseLexer.SEMICOLON) or []
        start = 0
        for end in [*(token.getTokenIndex() for token in semicolons), end_of_file]:
            tokens.seek(start)  # moves on past comments and space
            if tokens.index() < end:
                first = tokens.LT(1)
                tokens.seek(end)
                yield first, tokens.LT(-1)
            start = end + 1

    def _end_of_script(
        self, spark: SparkSession, pieces: list[tuple[JavaObject, JavaObject]], start: int
    ) -> int:
        """The first END at which the script parses. One that never does runs to the last END."""
        end = start
        for index in range(start, len(pieces)):
            last = pieces[index][1]
            if last.getText().upper() == "END":
                end = index
                try:
                    parser_of(spark).parsePlan(self._between(pieces[start][0], last))
                    break
                except SPARK_ERRORS:
                    continue
        return end

    def _between(self, first: JavaObject, last: JavaObject) -> str:
        return self.text[first.getStartIndex() : last.getStopIndex() + 1]
