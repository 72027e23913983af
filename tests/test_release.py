"""What a jar must hold to be handed on, and the check that a release's libraries pass."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sne.jars import jar

ROOT = Path(__file__).parents[1]
ENTRY = "int JNI_OnLoad(void) { return 0; }"


def test_the_jar_holds_every_licence_that_the_notice_names():
    named = set(re.findall(r"licenses/\S+\.txt", (ROOT / "NOTICE").read_text()))
    assert named == {f"licenses/{path.name}" for path in (ROOT / "licenses").iterdir()}
    with zipfile.ZipFile(jar()) as archive:
        for name in ["LICENSE", "NOTICE", *named]:
            assert archive.read(f"META-INF/{name}") == (ROOT / name).read_bytes()


@pytest.mark.parametrize(
    ("source", "options", "complaint"),
    [
        (ENTRY, [], ""),
        (ENTRY, ["-Wl,--no-as-needed", "-lzstd"], "needs libzstd.so.1"),
        (ENTRY, ["-Wl,-rpath,/opt/lib"], "looks for libraries in /opt/lib"),
        (ENTRY + "int ZSTD_compress;", [], "exports ZSTD_compress"),
        (
            "int gettid(void); int JNI_OnLoad(void) { return gettid(); }",
            [],
            "needs symbols of version GLIBC_2.30",
        ),
    ],
)
def test_the_check_of_a_library(tmp_path, source, options, complaint):
    library = tmp_path / "library.so"
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library, *options]
    subprocess.run(compiler, input=source, text=True, check=True)
    check = [sys.executable, ROOT / "scripts" / "check_library.py", library]
    outcome = subprocess.run(check, capture_output=True, text=True)
    assert outcome.stderr == (complaint and f"{library}: {complaint}\n")
    assert outcome.returncode == bool(complaint)
