"""Files under the checkout's build/ folder, each made once and never seen half-written."""

import hashlib
import pickle
import subprocess
from pathlib import Path
from typing import Any

import pyspark

from sne.files import ensure, publish

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def store(target: Path, value: object) -> None:
    publish(target, lambda draft: draft.write_bytes(pickle.dumps(value)))


def load(source: Path) -> Any:
    return pickle.loads(source.read_bytes())


def maven_jar(group: str, artifact: str, version: str, classifier: str = "") -> Path:
    """Fetch one jar, without its dependencies, through the user's Maven settings."""

    def fetch(draft: Path) -> None:
        coordinates = f"{group}:{artifact}:{version}:jar:{classifier}".rstrip(":")
        options = [f"-Dartifact={coordinates}", f"-DoutputDirectory={draft.parent}"]
        subprocess.run(["mvn", "-B", "-q", "dependency:copy", *options], check=True, cwd=BUILD)

    name = "-".join(filter(None, [artifact, version, classifier]))
    return ensure(BUILD / "jars" / f"{name}.jar", fetch)


def java_jar(*sources: Path) -> Path:
    """Compile Java files against Spark, into a jar."""

    def compile_into(draft: Path) -> None:
        classes, spark = draft.with_name("classes"), Path(pyspark.__file__).with_name("jars")
        options = ["-proc:none", "-cp", f"{spark}/*", "-d", str(classes)]
        subprocess.run(["javac", *options, *sources], check=True)
        subprocess.run(["jar", "--create", "--file", draft, "-C", classes, "."], check=True)

    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return ensure(BUILD / "jars" / f"{sources[0].stem}-{digest[:12]}.jar", compile_into)
