"""Generating the tables of TPC-DS and TPC-H."""

import subprocess
from importlib.metadata import files
from pathlib import Path


def generate_table(benchmark: str, scale: float, table: str, folder: Path) -> None:
    """Write `folder/TABLE.parquet`."""
    program = next(file for file in files("tpcgen-cli") or [] if file.name == "tpcgen-cli").locate()
    options = [f"--scale-factor={scale:g}", f"--tables={table}", f"--output-dir={folder}"]
    subprocess.run([str(program), benchmark, "parquet", "--quiet", *options], check=True)
