"""The fixtures that all tests share: one JVM, a fresh session for each test, and `check`."""

import itertools
from functools import partial

import pytest

pytest.register_assert_rewrite("harness")

import harness  # noqa: E402
from applications import QUICK_JIT  # noqa: E402
from sne.jars import jar  # noqa: E402
from sne_dev.session import start_spark  # noqa: E402

_database_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def root_session(tmp_path_factory):
    session = start_spark(
        {
            "spark.master": "local[2]",
            "spark.jars": str(jar()),
            "spark.driver.memory": "2g",
            "spark.driver.extraJavaOptions": QUICK_JIT,
            "spark.sql.shuffle.partitions": "5",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            # Spark keeps every plan for its UI, even when that is off.
            "spark.sql.ui.retainedExecutions": "20",
        }
    )
    yield session
    session.stop()


@pytest.fixture
def spark(root_session):
    """A session with its own settings, views and database, and with SNE off."""
    session = root_session.newSession()
    harness.activate(session)
    database = f"test{next(_database_numbers)}"
    session.sql(f"CREATE DATABASE {database}")
    session.sql(f"USE {database}")
    return session


@pytest.fixture(params=["true", "false"], ids=["adaptive", "static"])
def either_execution(spark, request):
    """Runs a test with adaptive execution and without."""
    spark.conf.set("spark.sql.adaptive.enabled", request.param)


@pytest.fixture
def agree(check):
    """Checks expressions over `t`, and returns how many rows were handed to Spark."""

    def run(*expressions, source="t", approximate=False):
        query = f"SELECT *, {', '.join(expressions)} FROM {source}"
        outcome = check(query, approximate=approximate)
        assert not outcome.error, outcome.message
        return outcome.host_rows

    return run


@pytest.fixture
def check(spark):
    """`harness.check` on this test's session."""
    return partial(harness.check, spark)
