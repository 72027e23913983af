"""SNE on a standalone cluster of real processes, through the faults that clusters have."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.sql import SparkSession, types

import harness
from applications import (
    QUICK_JIT,
    SPARK_HOME,
    application,
    java_helpers,
    new_process,
    stages_of,
    wait_until,
)
from exchange_jobs import QUERIES, check_exchanges, create_orders
from servers import (
    LOCALHOST,
    free_port,
    serving,
    spark_environment,
    standalone_cluster,
)
from sne.jars import jar
from sne.settings import ENGINE, FALLBACK
from sne_dev import tpc
from sne_dev.answers import Answers
from sne_dev.session import sne_settings

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with standalone_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def executor_count(spark):
    return spark.sparkContext._jsc.sc().getExecutorIds().size()


def wait_for_executors(spark):
    wait_until(lambda: executor_count(spark) == 2, "both executors")


def dealt_rows(spark):
    """A frame whose second shuffle loses rows unless a repeated task deals them out as before.

    Once collected it keeps its shuffles, so collecting it again runs only what has been lost.
    """
    for key, value in sne_settings(fallback=False).items():
        spark.conf.set(key, value)
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    rows = spark.range(0, 6000, 1, 4).selectExpr("id", "string(id) AS s")
    frame = rows.repartition(4, "id").selectExpr("id + 1 AS id", "s").repartition(3)
    assert frame._jdf.queryExecution().executedPlan().toString().count("SneShuffleExchange") == 2
    return frame


def assert_dealt(frame):
    assert sorted(frame.collect()) == [(i + 1, str(i)) for i in range(6000)]


def run_sessions_at_once(spark, cluster):
    def run(number):
        session = spark.newSession()
        harness.activate(session)
        session.conf.set("spark.sql.session.timeZone", f"+0{number}:00")
        create_orders(session, cluster.directory / "orders")
        hours = "SELECT hour(timestamp(k)), count(*) FROM orders GROUP BY 1"
        assert harness.check(session, hours).rows == [(number, 20000)]
        for query in random.Random(number).sample(QUERIES, 3):
            assert not harness.check(session, query).error

    create_orders(spark, cluster.directory / "orders")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(run, range(4)))
    # Each session has a class loader of its own on an executor.
    for executor in cluster.executors():
        libraries = [m.path for m in executor.memory_maps() if "libsne_jni" in m.path]
        assert len(libraries) == 1, libraries


def repeat_a_task(spark, fault):
    wait_for_executors(spark)
    spark.udf.registerJavaFunction("first_attempt", "FirstAttempt", types.LongType())
    # The task has given the engine several batches by then.
    query = f"""
        SELECT count(*), sum(n) FROM (
          SELECT /*+ REPARTITION(3) */ first_attempt(id, IF(id = 39000, '{fault}', NULL)) AS n
          FROM range(0, 40000, 1, 4))"""
    outcome, stages = stages_of(spark, lambda: harness.run_on_sne(spark, query))
    assert outcome.rows == [(40000, sum(range(40000)))], outcome.message
    harness.assert_native(outcome)
    if fault == "fail":
        assert sum(stage.numFailedTasks() for stage in stages) == 1
    else:
        store = spark.sparkContext._jsc.sc().statusStore()
        assert any(store.speculationSummary(s.stageId(), 0).isDefined() for s in stages)
        wait_until(lambda: is_idle(store), "the stalled task's end")


def is_idle(store):
    executors = store.executorList(True)
    return not any(executors.apply(i).activeTasks() for i in range(executors.size()))


def lose_an_executor(spark, cluster):
    wait_for_executors(spark)
    frame = dealt_rows(spark)
    before = cluster.shuffle_files()
    assert_dealt(frame)
    written = cluster.shuffle_files() - before
    host = max(written, key=lambda path: path.name).relative_to(cluster.directory).parts[0]
    next(executor for executor in cluster.executors() if host in executor.cmdline()).kill()
    assert_dealt(frame)
    assert cluster.shuffle_files() - before - written


def flip_a_bit(path):
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)


def empty(path):
    os.truncate(path, 0)


def delete(path):
    path.unlink()


def delete_index(path):
    for index in path.parents[1].glob(f"*/{path.stem}.index"):
        index.unlink()


def damage_a_shuffle_file(spark, cluster, damage):
    frame = dealt_rows(spark)
    before = cluster.shuffle_files()
    assert_dealt(frame)
    written = cluster.shuffle_files() - before
    damage(max(written, key=lambda path: [int(n) for n in path.stem.split("_")[1:]]))
    assert_dealt(frame)
    assert cluster.shuffle_files() - before - written


def lose_a_file_under_checksums(spark, cluster):
    """If the repeated task's checksum differed, Spark would give up on the half-finished job."""
    spark.conf.set("spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch", "true")
    damage_a_shuffle_file(spark, cluster, flip_a_bit)


def run_tpcds_under_fire(spark, cluster):
    """Gives the numbers of tasks and executors that were killed."""
    context = spark.sparkContext._jsc.sc()
    chance = random.Random(0)
    killed = {"tasks": 0, "executors": 0}

    # Each query gets a bounded number of blows, so that it ends on a machine of any speed.
    def strike(has_ended, kills_executor):
        for blow in range(4):
            if has_ended.wait(chance.uniform(0.05, 0.6)):
                return
            latest = context.taskScheduler().nextTaskId() - 1
            killed["tasks"] += context.killTaskAttempt(latest, chance.random() < 0.5, "a test")
            if kills_executor and blow == 1 and executor_count(spark) == 2:
                chance.choice(cluster.executors()).kill()
                killed["executors"] += 1

    dataset = tpc.Dataset("tpcds", 1)
    dataset.register(spark)
    answers = Answers(dataset, lambda: spark)
    with ThreadPoolExecutor(1) as striker:
        for number, query in enumerate(tpc.queries("tpcds").values()):
            has_ended = threading.Event()
            blows = striker.submit(strike, has_ended, number % 8 == 3)
            got = harness.run_on_sne(spark, query.text)
            has_ended.set()
            blows.result()
            difference = answers.difference(query, got)
            assert not difference, f"{query.name}: {difference}"
            harness.assert_native(got)
            print(query.name, killed, flush=True)
    return killed


@pytest.fixture(scope="class")
def run(cluster, tmp_path_factory):
    settings = {
        **cluster.settings,
        "spark.jars": f"{jar()},{java_helpers()}",
        "spark.driver.memory": "3g",  # for plain Spark's answers, if none are stored
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.kryo.registrationRequired": "true",
        "spark.speculation": "true",
        "spark.speculation.quantile": "0.5",
        "spark.speculation.minTaskRuntime": "5s",
        "spark.shuffle.io.maxRetries": "0",
        "spark.locality.wait": "0",
    }
    with application(tmp_path_factory.mktemp("driver"), settings) as run:
        run(wait_for_executors)
        yield run


class TestOneApplication:
    """These share `run`, which has all the cluster's cores until the last of them ends."""

    def test_exchanges_under_strict_kryo(self, run, cluster):
        run(check_exchanges, cluster.directory / "orders")

    def test_concurrent_sessions(self, run, cluster):
        run(run_sessions_at_once, cluster)

    def test_a_failed_task_is_retried(self, run):
        run(repeat_a_task, "fail")

    def test_a_stalled_task_is_overtaken(self, run):
        run(repeat_a_task, "stall")

    @pytest.mark.parametrize("damage", [flip_a_bit, empty, delete, delete_index])
    def test_a_bad_shuffle_file_is_computed_again(self, run, cluster, damage):
        run(damage_a_shuffle_file, cluster, damage)

    def test_a_repeated_task_has_the_same_checksum(self, run, cluster):
        run(lose_a_file_under_checksums, cluster)

    def test_a_lost_executor(self, run, cluster):
        run(lose_an_executor, cluster)

    def test_tpcds_while_tasks_and_executors_are_killed(self, run, cluster):
        killed = run(run_tpcds_under_fire, cluster)
        assert killed["tasks"] > 0
        assert killed["executors"] > 0


def outlive_the_executors(spark, cluster):
    frame = dealt_rows(spark)
    assert_dealt(frame)
    written = cluster.shuffle_files()
    wait_until(lambda: not executor_count(spark) and not cluster.executors(), "idle executors")
    assert_dealt(frame)
    assert not cluster.shuffle_files() - written


def test_the_shuffle_service_serves_released_executors(cluster, tmp_path):
    settings = {
        **cluster.settings,
        "spark.shuffle.service.enabled": "true",
        "spark.dynamicAllocation.enabled": "true",
        "spark.dynamicAllocation.shuffleTracking.enabled": "false",
        "spark.dynamicAllocation.executorIdleTimeout": "5s",
        "spark.executor.cores": "1",
        "spark.io.encryption.enabled": "true",
    }
    with application(tmp_path, settings) as run:
        run(outlive_the_executors, cluster)


def test_spark_connect(cluster, tmp_path, monkeypatch):
    port = free_port()
    settings = {
        **cluster.settings,
        "spark.connect.grpc.binding.address": LOCALHOST,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraJavaOptions": QUICK_JIT,
        "spark.sql.shuffle.partitions": 5,
        "spark.ui.enabled": "false",
    }
    command = [
        SPARK_HOME / "bin" / "spark-submit",
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *("--jars", jar()),
        *(f"--conf={key}={value}" for key, value in settings.items()),
        "spark-internal",
    ]
    monkeypatch.setenv("no_grpc_proxy", LOCALHOST)
    with (
        serving(command, port, tmp_path / "connect.log", spark_environment()),
        new_process() as run,
    ):
        run(query_through_connect, f"sc://{LOCALHOST}:{port}", tmp_path / "orders")


def query_through_connect(url, location):
    plain, native = (SparkSession.builder.remote(url).create() for _ in range(2))
    native.conf.set(ENGINE, "true")
    native.conf.set(FALLBACK, "false")
    for session in (plain, native):
        create_orders(session, location)
    for query in QUERIES[:5]:
        assert sorted(native.sql(query).collect()) == sorted(plain.sql(query).collect()), query
    assert "SneHashAggregate" in native.sql(f"EXPLAIN {QUERIES[0]}").first()[0]
    assert "Sne" not in plain.sql(f"EXPLAIN {QUERIES[0]}").first()[0]
    for session in (plain, native):
        session.stop()
