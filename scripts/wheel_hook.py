"""Hatch's build hook: builds the jars, packs them into the wheel, and tags it for their platforms.

SNE_PREBUILT=1 builds nothing and packs dist/ as it is, such as after `make release`.
"""

import os
import re
import subprocess
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MACHINES = {"Linux-amd64": "x86_64", "Linux-aarch64": "aarch64"}


class PackJars(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the package then finds the checkout's dist/
            return
        if not os.environ.get("SNE_PREBUILT"):
            subprocess.run(["make", "jars", "dist/tpcds"], cwd=self.root, check=True)
        dist = Path(self.root, "dist")
        jars = sorted(dist.glob(f"sne-spark*-{self.metadata.version}.jar"))
        if not jars:
            raise FileNotFoundError(f"{dist} holds no jar: run `make jars`.")
        for path in [*jars, dist / "tpcds"]:
            build_data["force_include"][str(path)] = f"sne/dist/{path.name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{'.'.join(platforms(jars))}"


def platforms(jars: list[Path]) -> list[str]:
    """A tag for each machine that all jars have a library for, with the newest glibc needed."""
    needs = [_glibc_needs(jar) for jar in jars]
    machines = sorted(set.intersection(*map(set, needs)))
    return [f"manylinux_2_{max(n[machine] for n in needs)}_{machine}" for machine in machines]


def _glibc_needs(jar: Path) -> dict[str, int]:
    with zipfile.ZipFile(jar) as archive:
        return {
            MACHINES[PurePosixPath(name).parent.name]: max(
                map(int, re.findall(rb"GLIBC_2\.(\d+)", archive.read(name)))
            )
            for name in archive.namelist()
            if name.endswith("/libsne_jni.so")
        }
