"""Everyday batch jobs on a web shop's data."""
