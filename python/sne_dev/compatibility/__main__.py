"""Rewrites docs/compatibility.md."""

from sne.jars import jar
from sne_dev.compatibility.document import PATH, render
from sne_dev.session import start_spark

# Short queries end before the optimising compiler's work pays off.
settings = {"spark.jars": str(jar()), "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
PATH.write_text(render(start_spark(settings)), "utf-8")
