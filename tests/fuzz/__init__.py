"""The differential fuzzer: random tables and queries, on plain Spark and on SNE.

A seed decides a table, the settings, and about a dozen queries. See `python -m tests.fuzz --help`.
"""
