"""Going through a user's statements in order, as `sne explain` and `sne compare` both do."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from pyspark.sql import SparkSession

from sne.cli.results import Result
from sne.jvm import JVM_ENDED, SPARK_ERRORS, summary
from sne.settings import ENGINE
from sne.sql.statements import Kind, Statement


def work_through(
    spark: SparkSession,
    statements: Iterable[Statement],
    examine: Callable[[Statement], Result],
    *,
    may_read: bool,
) -> Iterator[Result]:
    """Runs the set-up and examines the queries. Set-up that succeeds has no result."""
    for statement in statements:
        name, keyword = statement.name, statement.text.split()[0].upper()
        try:
            spark.conf.set(ENGINE, "false")  # whatever an earlier statement has set
            match statement.kind(spark):
                case Kind.QUERY:
                    yield replace(examine(statement), sql=statement.text)
                case Kind.WRITE:
                    result = examine(statement)
                    detail = f"Its query only: nothing is written. {result.detail}"
                    yield replace(result, detail=detail.strip())
                case Kind.SET_UP:
                    if not statement.set_up(spark, may_read=may_read):
                        yield Result(name, "skipped", "Setting this variable would run a query.")
                case Kind.OTHER:
                    detail = f"{keyword} is not run: only queries and a session's own set-up are."
                    yield Result(name, "skipped", detail)
        except SPARK_ERRORS as error:
            yield Result(name, "failed", summary(error))
        except JVM_ENDED:
            yield Result(name, "failed", "Spark's JVM ended here, so no later statement has run.")
            return
