"""Real servers for tests. Each listens on loopback only, and ends with its `with` block."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from applications import QUICK_JIT, SPARK_HOME, end, java_helpers, wait_until

LOCALHOST = "127.0.0.1"
# Spark speculates, and fetches over the network, only between hosts with different addresses.
WORKER_HOSTS = ("127.0.0.2", "127.0.0.3")


def free_port():
    with socket.create_server((LOCALHOST, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, log, environment):
    """Run a server, and wait until it listens on `port`."""
    with log.open("w") as output:
        server = psutil.Popen(
            list(map(str, command)),
            cwd=log.parent,
            env={**os.environ, **environment},
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def listening():
        assert server.poll() is None, log.read_text()
        return [c.laddr for c in server.net_connections() if c.status == psutil.CONN_LISTEN]

    try:
        wait_until(lambda: any(address.port == port for address in listening()), log.stem)
        assert all(a.ip.removeprefix("::ffff:").startswith("127.") for a in listening())
        yield server
    finally:
        end(server)
        server.wait()


def spark_environment(host=LOCALHOST):
    return {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_DAEMON_JAVA_OPTS": QUICK_JIT,
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LOCAL_HOSTNAME": host,
        "SPARK_LOCAL_IP": host,
        "SPARK_SCALA_VERSION": "2.13",
    }


@dataclass(frozen=True)
class Cluster:
    """A standalone master, and on each of two hosts a worker of one core and a shuffle service."""

    directory: Path
    url: str
    shuffle_service_port: int
    worker_ids: tuple[int, ...]

    @property
    def settings(self):
        return {
            "spark.master": self.url,
            "spark.executor.memory": "1g",
            "spark.executor.extraJavaOptions": QUICK_JIT,
            "spark.shuffle.service.port": str(self.shuffle_service_port),
        }

    def executors(self):
        workers = map(psutil.Process, self.worker_ids)
        return [child for worker in workers for child in worker.children() if _is_executor(child)]

    def shuffle_files(self):
        return set(self.directory.rglob("shuffle_*.data"))


def _is_executor(process):
    try:
        return "--executor-id" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


@contextmanager
def standalone_cluster(directory):
    master_port, service_port = free_port(), free_port()
    url = f"spark://{LOCALHOST}:{master_port}"
    with ExitStack() as servers:

        def start(role, host, port, *arguments):
            environment = {
                **spark_environment(host),
                "SPARK_LOCAL_DIRS": str(directory / host),
                "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"
                " -Dspark.deploy.maxExecutorRetries=-1",
            }
            main = f"org.apache.spark.deploy.{role.lower()}.{role}"
            options = ("--host", host, "--port", port, "--webui-port", 0)
            command = [SPARK_HOME / "bin" / "spark-class", main, *options, *arguments]
            log = directory / f"{role}-{host}.log"
            return servers.enter_context(serving(command, port, log, environment)).pid

        start("Master", LOCALHOST, master_port)
        worker_ids = tuple(
            start("Worker", host, free_port(), "-c", 1, "-m", "1g", "-d", directory / host, url)
            for host in WORKER_HOSTS
        )
        classes = f"{SPARK_HOME}/jars/*:{java_helpers()}"
        service = ["java", "-cp", classes, "LoopbackShuffleService", service_port, *WORKER_HOSTS]
        servers.enter_context(serving(service, service_port, directory / "service.log", {}))
        yield Cluster(directory, url, service_port, worker_ids)
