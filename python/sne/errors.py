"""Errors whose messages are meant for the user."""


class SneError(RuntimeError):
    """SNE cannot be used here."""


class UnsupportedSparkError(SneError):
    """SNE has no jar for this Spark."""


class InputError(ValueError):
    """A file or option that the user gave cannot be used."""
