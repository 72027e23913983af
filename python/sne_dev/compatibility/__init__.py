"""Generates docs/compatibility.md by asking the planner about real queries."""
