"""SNE in executor processes of their own, with nothing but `--jars` to install it."""

import os
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest

from sne.jars import jar


@pytest.mark.parametrize("queries", ["some", pytest.param("all", marks=pytest.mark.full)])
def test_tpc_on_two_executors(tmp_path, queries):
    home = Path(pyspark.__file__).parent
    work = tmp_path / "spark"  # a standalone worker writes its executors' files under SPARK_HOME
    work.mkdir()
    for name in ("bin", "jars", "python"):
        (work / name).symlink_to(home / name)
    (work / "RELEASE").touch()
    finished = subprocess.run(
        [
            work / "bin" / "spark-submit",
            *("--master", "local-cluster[2,1,1024]"),
            *("--jars", jar()),
            Path(__file__).with_name("cluster_job.py"),
            queries,
        ],
        cwd=tmp_path,
        env={
            **os.environ,
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_HOME": str(work),
            "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert finished.returncode == 0, finished.stdout
