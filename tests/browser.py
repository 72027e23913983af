"""Headless Chromium, for pages that a test serves on loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    """Gives a Playwright browser."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is missing: run `scripts/system-packages browser`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@contextmanager
def sound_page(browser):
    """Gives a page, and fails if one of its scripts or requests did."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(120_000)
    problems = []
    page.on("pageerror", problems.append)
    page.on("response", lambda response: response.status < 400 or problems.append(response))
    yield page
    page.close()
    assert not problems, problems


def table_rows(page, table_id):
    """Each row of a table, as the text of its cells by heading."""
    headings = page.locator(f"#{table_id} th").all_inner_texts()
    cells = [text.strip() for text in page.locator(f"#{table_id} td").all_inner_texts()]
    starts = range(0, len(cells), len(headings) or 1)
    return [dict(zip(headings, cells[start:], strict=False)) for start in starts]
