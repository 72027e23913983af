"""Files that are made once and never seen half-written."""

import fcntl
import os
import tempfile
from collections.abc import Callable
from pathlib import Path


def publish(target: Path, make: Callable[[Path], object]) -> None:
    """Have `make` write a file or folder at a scratch path, then rename that to `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / target.name
        make(draft)
        draft.replace(target)


def ensure(target: Path, make: Callable[[Path], object]) -> Path:
    """Publish `target` unless it exists. Other processes that want it wait for the first."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if not target.exists():
                publish(target, make)
        finally:
            os.close(folder)
    return target
