"""What the tests of Parquet writing share: writing with Spark and with SNE, and comparing."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sne.jvm import elements
from sne.settings import ENGINE, configured
from sne_dev.execution import execute
from sne_dev.session import sne_settings

JOB_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
COUNTS = ("number of written files", "number of output rows", "number of dynamic part")


@dataclass
class Written:
    folder: Path
    error: str
    message: str
    plans: str
    counts: list  # the write commands' metrics

    @property
    def files(self):
        return sorted(self.folder.rglob("*.parquet"), key=self._name)

    @property
    def names(self):
        """Of everything in the folder, hidden or not."""
        return sorted(map(self._name, self.folder.rglob("*")))

    @property
    def size(self):
        return sum(file.stat().st_size for file in self.files)

    def _name(self, path):
        return JOB_ID.sub("ID", str(path.relative_to(self.folder)))


def run(spark, write, folder, settings):
    """Calls `write` with the folder's path, and records what Spark's UI would show."""
    store = spark._jsparkSession.sharedState().statusStore()

    def executions():
        spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(120_000)
        return store.executionsList()

    def act():
        write(str(folder))
        return spark.range(0)

    earlier = executions()
    last = earlier.last().executionId() if earlier.nonEmpty() else -1
    with configured(spark, settings):
        outcome = execute(spark, act, lambda _: list)
    ran = [e.executionId() for e in elements(executions()) if e.executionId() > last]
    plans = [store.execution(i).get().physicalPlanDescription() for i in ran]
    counts = [count for i in ran for count in _counts(store, i)]
    return Written(folder, outcome.error, outcome.message, "\n".join(plans), counts)


def _counts(store, execution):
    values = store.executionMetrics(execution).mkString("\n")
    by_id = dict(re.findall(r"^(\d+) -> (.*)$", values, re.MULTILINE))
    for node in elements(store.planGraph(execution).allNodes()):
        if node.name() == "Execute InsertIntoHadoopFsRelationCommand":
            for metric in elements(node.metrics()):
                if metric.name() in COUNTS:
                    yield metric.name(), by_id.get(str(metric.accumulatorId()), "")


def write_both(spark, folder, write, native=True):
    """Asserts that Spark and SNE leave the same files with the same rows, and fail alike."""
    want = run(spark, write, folder / "spark", {ENGINE: "false"})
    got = run(spark, write, folder / "sne", sne_settings(fallback=False))
    assert got.error == want.error, got.message or want.message
    assert ("SneWriteFiles" in got.plans) == native, got.plans
    assert got.names == want.names
    assert sorted(got.counts) == sorted(want.counts)
    for ours, theirs in zip(got.files, want.files, strict=True):
        assert_same_file(ours, theirs)
        metadata = pq.read_metadata(ours)
        if metadata.num_rows and not got.error:
            assert metadata.created_by.startswith("sne version ") == native
    return want, got


def assert_same_file(ours, theirs):
    got, want = (pq.ParquetFile(file, page_checksum_verification=True) for file in (ours, theirs))
    assert got.schema.equals(want.schema)
    assert got.metadata.metadata == want.metadata.metadata
    got_rows, want_rows = got.read(), want.read()
    assert got_rows.schema.equals(want_rows.schema, check_metadata=True)
    for name in want_rows.column_names:
        has_floats = re.search("float|double", str(want_rows[name].type))
        if has_floats or not got_rows[name].equals(want_rows[name]):
            assert _exact(got_rows[name]) == _exact(want_rows[name]), name


def _exact(column):
    """Text that tells -0.0 from 0.0, takes NaN as itself, and holds any date or bytes."""
    return list(map(repr, column.cast(_plain(column.type)).to_pylist()))


def _plain(kind):
    if pa.types.is_map(kind):
        return pa.map_(_plain(kind.key_type), _plain(kind.item_type))
    if pa.types.is_list(kind):
        return pa.list_(_plain(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type)) for field in kind])
    if pa.types.is_temporal(kind):
        return pa.int32() if kind.bit_width == 32 else pa.int64()
    return pa.binary() if pa.types.is_string(kind) else kind


def chunks(file):
    """The metadata of a file's column chunks."""
    metadata = pq.read_metadata(file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [group.column(i) for group in groups for i in range(group.num_columns)]


def assert_sound_indexes(spark, file):
    """Has parquet-java check each page's values against the column index."""
    hadoop, parquet = spark._jvm.org.apache.hadoop, spark._jvm.org.apache.parquet.hadoop
    configuration = spark.sparkContext._jsc.hadoopConfiguration()
    source = parquet.util.HadoopInputFile.fromPath(hadoop.fs.Path(str(file)), configuration)
    violations = parquet.ColumnIndexValidator.checkContractViolations(source)
    assert violations.isEmpty(), violations.toString()
