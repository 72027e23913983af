"""`sne explain`: planning a query with SNE on."""

from pyspark.sql import SparkSession

from sne.cli.results import Result, Status
from sne.sql.coverage import coverage
from sne.sql.statements import Statement


def explain_query(spark: SparkSession, statement: Statement) -> Result:
    found = coverage(spark, statement)
    status: Status = "partial" if found.spark_operators or found.bridged else "native"
    return Result(statement.name, status if found.native_operators else "fallback", coverage=found)
