"""The application of test_exchange.py that needs I/O encryption. It fails by raising."""

import sys
from pathlib import Path

from sne.session import configured, jar, sne_settings, start_spark

SECRET = "a secret that a block would hold as it is"


def main(directory):
    spark = start_spark(
        {
            "spark.jars": str(jar()),
            "spark.io.encryption.enabled": "true",
            "spark.local.dir": str(directory),
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
    )
    with configured(spark, sne_settings(fallback=False)):
        frame = spark.range(5000).selectExpr("id", f"concat('{SECRET}', id % 2)").repartition("id")
        assert sorted(frame.collect()) == [(i, f"{SECRET}{i % 2}") for i in range(5000)]
    files = list(directory.rglob("shuffle_*.data"))
    assert files
    assert not any(SECRET.encode() in path.read_bytes() for path in files)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
