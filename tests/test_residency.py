"""Heap and native memory together stay within what a cluster would give the process."""

import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from applications import new_process
from executor import MB, assert_all_is_released, limited, process_bytes
from sne.jars import jar
from sne_dev.session import sne_settings, start_spark

pytestmark = pytest.mark.full

CONTAINER_MB = 1024 + 384
OFF_HEAP_MB = 256
PYTHON_MB = 150
JAVA_OPTIONS = "spark.driver.extraJavaOptions"
# Kubernetes starts the heap at its maximum. In a small container the JVM picks SerialGC.
SETUPS = {
    "g1": {JAVA_OPTIONS: "-XX:+UseG1GC -Xms1g -XX:+ExitOnOutOfMemoryError"},
    "serial": {JAVA_OPTIONS: "-XX:+UseSerialGC -Xms1g"},
    "parallel": {JAVA_OPTIONS: "-XX:+UseParallelGC"},
    "off-heap": {
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": f"{OFF_HEAP_MB}m",
    },
}


def run_job(folder, settings, launcher=()):
    job = Path(__file__).with_name("resident_job.py")
    command = [*launcher, sys.executable, job, folder / "t", json.dumps(settings)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


@pytest.mark.parametrize("name", SETUPS)
def test_the_process_is_within_its_container_or_no_larger_than_sparks(tmp_path, name):
    spark = run_job(tmp_path, SETUPS[name])
    sne = run_job(tmp_path, SETUPS[name] | sne_settings(fallback=False))
    print(f"Peak resident MB: Spark {spark['peak_mb']}, SNE {sne['peak_mb']}")
    assert sne["rows"] == spark["rows"]
    container = CONTAINER_MB + OFF_HEAP_MB * (name == "off-heap")
    assert sne["peak_mb"] <= max(container, spark["peak_mb"])


def test_the_job_finishes_under_a_real_limit(tmp_path):
    limits = ["-p", f"MemoryMax={CONTAINER_MB + PYTHON_MB}M", "-p", "MemorySwapMax=0"]
    launcher = ["systemd-run", "--user", "--scope", "--quiet", *limits]
    if (
        not shutil.which("systemd-run")
        or subprocess.run([*launcher, "true"], check=False).returncode
    ):
        pytest.skip("systemd gives this user no control group")
    sne = run_job(tmp_path, SETUPS["g1"] | sne_settings(fallback=False), launcher)
    assert sne["rows"][0] == [[6000000, 1]]


def fail_to_allocate():
    spark = start_spark({"spark.master": "local[1]", "spark.jars": str(jar())})
    query = "SELECT size(collect_list(id)) FROM range(0, {}, 1, 1)"
    assert harness.run_on_sne(spark, query.format(1000)).rows == [(1000,)]
    # The list doubles, so the JVM is left room for its own needs.
    with limited(spark, resource.RLIMIT_AS, process_bytes(spark, "VmSize") + 800 * MB):
        refused = harness.run_on_sne(spark, query.format(200_000_000))
    assert "the system refused" in refused.message, refused.message
    assert_all_is_released(spark)
    assert harness.run_on_sne(spark, query.format(1000)).rows == [(1000,)]
    spark.stop()


def test_a_refused_allocation_fails_the_query_and_spares_the_jvm():
    with new_process() as call:
        call(fail_to_allocate)
