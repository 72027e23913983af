"""Tables in an object store: Hadoop's S3A against a moto server that the test runs."""

import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

import harness
from applications import application
from exchange_jobs import check_exchanges
from servers import LOCALHOST, free_port, serving
from sne_dev.workspace import maven_jar

pytestmark = pytest.mark.full

# The version of Hadoop in Spark, and what that was built with.
S3A_JARS = (
    ("org.apache.hadoop", "hadoop-aws", "3.4.2"),
    ("software.amazon.awssdk", "bundle", "2.29.52"),
    ("software.amazon.s3.analyticsaccelerator", "analyticsaccelerator-s3", "1.2.1"),
)


def read_from_the_bucket(spark):
    check_exchanges(spark, "s3a://tables/orders")
    rows = spark.range(0, 200_000, 1, 1).selectExpr("id", "md5(string(id)) AS s", "id % 2 AS p")
    rows.write.option("parquet.block.size", 1 << 19).partitionBy("p").parquet("s3a://tables/large")
    spark.conf.set("spark.sql.files.maxPartitionBytes", "1m")
    outcome = harness.check(
        spark, "SELECT p, max(s), sum(id) FROM parquet.`s3a://tables/large` GROUP BY p"
    )
    assert len(outcome.rows) == 2, outcome.message
    assert outcome.host_rows == 0


def test_s3a(tmp_path):
    port = free_port()
    # Everything is named, so that no client looks elsewhere for credentials, a region or a host.
    environment = {
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
    }
    s3a = {
        "endpoint": f"http://{LOCALHOST}:{port}",
        "endpoint.region": "us-east-1",
        "cross.region.access.enabled": "false",
        "path.style.access": "true",
        "connection.ssl.enabled": "false",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": "dummy",
        "secret.key": "dummy",
        "buffer.dir": str(tmp_path / "uploads"),
    }
    settings = {f"spark.hadoop.fs.s3a.{key}": value for key, value in s3a.items()}
    settings["spark.driver.extraClassPath"] = ":".join(str(maven_jar(*jar)) for jar in S3A_JARS)
    moto = [sys.executable, "-m", "moto.server", "--host", LOCALHOST, "--port", port]
    with serving(moto, port, tmp_path / "moto.log", environment):
        with closing(HTTPConnection(LOCALHOST, port)) as connection:
            connection.request("PUT", "/tables")
            assert connection.getresponse().status == 200
        with application(tmp_path, settings, environment) as run:
            run(read_from_the_bucket)
