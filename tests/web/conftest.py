import os
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from tests.harness import Upcard, unavailable

SHARP_NAME = "<script>alert(1)</script>"
BROWSERS = "chromium-headless-shell", "chromium", "google-chrome"
"""The first is Playwright's own choice. It has no windows, and so opens a page far sooner."""


@contextmanager
def serving(upcard, *args):
    """Runs `upcard serve` on a free port, and gives its address."""
    with (upcard.folder / "serve.log").open("w") as log:
        server = upcard.start("serve", "--port", 0, *args, stderr=log)
    try:
        line = server.stdout.readline()
        found = re.search(r"http://[\w.]+:\d+", line)
        assert found, line + (upcard.folder / "serve.log").read_text()
        yield found[0]
    finally:
        server.terminate()
        server.wait(30)


@contextmanager
def copied_database(site, folder):
    """A connection to a copy of the site's database, as `upcard.db` in this folder."""
    with closing(sqlite3.connect(folder / "upcard.db", isolation_level=None)) as db:
        with closing(sqlite3.connect(site.folder / "upcard.db")) as source:
            source.backup(db)
        yield db


def public(standings):
    """The command's rows without the fields for local paths, students and a bot's output."""
    private = "source", "student", "problem"
    return [{k: v for k, v in row.items() if k not in private} for row in standings]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A server, at `site.url`, over one finished league: L1, with 48 matches of two games."""
    upcard = Upcard(tmp_path_factory.mktemp("site"))
    upcard.bot("cheat", "print('<b>bold</b>')\nif len(turn.history) > 3: return '8C'")
    field = ["greedy", "random", f"{SHARP_NAME}=random", "cheat.py"]
    upcard.run("league", *field, "--matches", 4, "--seed", 1, "--name", "Spring")
    with serving(upcard) as upcard.url:
        yield upcard


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, `asyncio.run` fails in every other test."""
    from playwright.sync_api import expect, sync_playwright

    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        unavailable("chromium is not installed")
    # As long as an action waits. The default of 5 s is too short for a busy machine.
    expect.set_options(timeout=30_000)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*quiet, "--disable-sync"])


@pytest.fixture
def page(browser):
    """A page on which any script error or refusal by the security policy fails the test."""
    context, problems = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append("a dialog opened"), dialog.dismiss()))
    page.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
    yield page
    context.close()
    assert problems == []


def follow(page, target):
    """Click a link or a form's button, by selector or locator, and wait until its page has loaded.

    A bare click returns when that page begins to arrive: without its end, styles or scripts.
    """
    with page.expect_event("load"):
        (page.locator(target).first if isinstance(target, str) else target).click()


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    page.wait_for_load_state()
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
