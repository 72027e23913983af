"""docs/compatibility.md says what the code does."""

from sne_dev.compatibility.document import PATH, render


def test_page_is_current(spark):
    assert render(spark) == PATH.read_text("utf-8"), "run `make compatibility`"
