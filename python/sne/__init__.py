"""SNE, the Spark Native Engine: `sne.enable(SparkSession.builder).getOrCreate()`."""

from sne.activation import enable
from sne.errors import SneError, UnsupportedSparkError
from sne.jars import jar

__all__ = ["SneError", "UnsupportedSparkError", "enable", "jar"]
