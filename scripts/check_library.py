"""Check that each library given loads on any Linux with glibc 2.28, and exports only to JNI."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator

NEWEST_GLIBC = (2, 28)  # RHEL 8's
GLIBC_LIBRARY = re.compile(r"(libc|libm|libdl|libpthread|ld-linux-[\w-]+)\.so\.\d")
ENGLISH = {**os.environ, "LC_ALL": "C"}


def readelf(option: str, library: str) -> str:
    return subprocess.check_output(["readelf", "--wide", option, library], env=ENGLISH, text=True)


def is_old_enough(version: str) -> bool:
    match = re.fullmatch(r"GLIBC_([\d.]+)", version)
    return match is not None and tuple(map(int, match[1].split("."))) <= NEWEST_GLIBC


def violations(library: str) -> Iterator[str]:
    dynamic = readelf("--dynamic", library)
    for name in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic):
        if not GLIBC_LIBRARY.fullmatch(name):
            yield f"{library}: needs {name}"
    for folders in re.findall(r"\((?:RPATH|RUNPATH)\).*\[(.*)\]", dynamic):
        yield f"{library}: looks for libraries in {folders}"
    for version in re.findall(r"Name: (\S+)\s+Flags:", readelf("--version-info", library)):
        if not is_old_enough(version):
            yield f"{library}: needs symbols of version {version}"
    # Hadoop's and Spark's own native codecs share the process, in other versions.
    symbols = readelf("--dyn-syms", library)
    for name in re.findall(r"(?:FUNC|OBJECT|TLS)\s+(?!LOCAL)\w+\s+\w+\s+\d+ (\S+)", symbols):
        if not name.startswith(("JNI_", "Java_")):
            yield f"{library}: exports {name}"


if __name__ == "__main__":
    sys.exit("\n".join(line for library in sys.argv[1:] for line in violations(library)) or None)
