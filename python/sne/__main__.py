"""`python -m sne`, which is the `sne` command."""

from sne.cli.app import app

app(prog_name="sne")
