"""Queries that reduce a feature's results to one row."""


def sums(source: str, *values: str) -> str:
    return f"SELECT {', '.join(f'sum({value})' for value in values)} FROM {source}"


def counts(source: str, *conditions: str) -> str:
    return sums(source, *(f"CAST({condition} AS INT)" for condition in conditions))


def checksum(source: str, values: str = "*") -> str:
    """Depends on every bit of every value, where a sum will not do."""
    return sums(source, f"hash({values})")


def grouped(table: str, keys: str, aggregates: str = "count(*), max(score)") -> str:
    return checksum(f"(SELECT {keys}, {aggregates} FROM {table} GROUP BY {keys})")
