"""Check that each folder of engine/src includes only the layers under it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the foundation up.
LAYERS = ("base", "vector", "plan", "function", "expr", "table", "format", "operator", "task")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def includes(folder: Path) -> Iterator[tuple[Path, int, str]]:
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if match := INCLUDE.match(line):
                yield path, number, match[1]


def violations(engine: Path) -> Iterator[str]:
    source = engine / "src"
    for entry in sorted(source.iterdir()):
        if entry.is_dir() and entry.name not in LAYERS:
            yield f"{entry}: not one of the layers {', '.join(LAYERS)}"
    # jni/ and the public header see none of the layers.
    forbidden: dict[Path, tuple[str, ...]] = {engine / "jni": LAYERS, engine / "include": LAYERS}
    forbidden |= {source / layer: LAYERS[i + 1 :] for i, layer in enumerate(LAYERS)}
    for folder, layers in forbidden.items():
        for path, number, header in includes(folder):
            parts = header.split("/")
            if ".." in parts:
                yield f"{path}:{number}: name {header} by its path under engine/src"
            elif parts[0] in layers:
                yield f"{path}:{number}: {folder.name}/ may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parents[1] / "engine")) or None)
