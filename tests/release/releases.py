"""Opens the fixtures that a release wrote, and compares its answers with today's."""

import csv
import io
import json
import lzma
import math
import re
import shlex
import sqlite3
import subprocess
import tarfile
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import httpx

from tests.postgres import execute

HERE = Path(__file__).parent


class Release:
    """A folder that write_fixtures.py has filled."""

    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def answers(self):
        return json.loads(self.read("answers.json.xz"))

    @cached_property
    def surface(self):
        return json.loads((self.folder / "surface.json").read_text())

    def read(self, name):
        return lzma.decompress((self.folder / name).read_bytes())

    def unpack(self, name, folder):
        with tarfile.open(self.folder / name) as archive:
            for member in archive:
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())

    def restore_sqlite(self, folder):
        """Put the bots and upcard.db in a folder, as if the release had played there."""
        self.unpack("inputs.tar.xz", folder)
        (folder / "upcard.db").write_bytes(self.read("sqlite.xz"))
        with closing(sqlite3.connect(folder / "upcard.db")) as connection, connection:
            connection.execute(set_origin(folder))

    def restore_postgres(self, folder, url):
        """The same, with an empty PostgreSQL database."""
        self.unpack("inputs.tar.xz", folder)
        execute(url, self.read("postgres.sql.xz").decode())
        execute(url, set_origin(folder))


RELEASES = [Release(path.parent) for path in sorted(HERE.glob("*/surface.json"))]


def set_origin(folder):
    """SQL that says from which folder a league's bots were entered."""
    quoted = str(folder).replace("'", "''")
    return f"UPDATE entry SET origin = '{quoted}' WHERE origin <> ''"


def ask(upcard, command, *more):
    """What a command line prints: rows for JSON and CSV, or else lines."""
    text = upcard.run(*shlex.split(command), *more).stdout
    if "--format json" in command:
        return json.loads(text)
    if "--format csv" in command:
        return [_cells(row) for row in csv.DictReader(io.StringIO(text))]
    return text.splitlines()


def _cells(row):
    return {key: json.loads(v) if v.startswith(("[", "{")) else v for key, v in row.items()}


def read_export(data):
    return [json.loads(line) for line in data.splitlines()]


@contextmanager
def running(upcard, *args, **options):
    with upcard.start(*args, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def serving(upcard, *args):
    """A client of `upcard serve`, whose stderr goes to serve.log."""
    log = upcard.folder / "serve.log"
    with (
        log.open("w") as errors,
        running(upcard, "serve", "--port", 0, *args, stderr=errors) as server,
    ):
        url = re.search(r"http://\S+", server.stdout.readline())
        assert url, log.read_text()
        with httpx.Client(base_url=url[0], trust_env=False, timeout=60) as client:
            yield client


def get(site, path, token=None):
    return site.get(path, headers={"Authorization": f"Bearer {token}"} if token else {})


def differences(released, today, where=""):
    """Each place where today's value is not the released one. Objects may have gained fields."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            if key in today:
                yield from differences(value, today[key], f"{where}.{key}")
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(released, list) and isinstance(today, list):
        if len(released) != len(today):
            yield f"{where} had {len(released)} items, and has {len(today)}"
        for index, pair in enumerate(zip(released, today, strict=False)):
            yield from differences(*pair, f"{where}[{index}]")
    elif not _equal(released, today):
        yield f"{where} was {released!r}, and is {today!r}"


def _equal(released, today):
    if {type(released), type(today)} in ({float}, {float, int}):
        return math.isclose(released, today, rel_tol=1e-9)
    return type(released) is type(today) and released == today


def assert_same(released, today):
    found = list(differences(released, today))
    assert not found, "\n".join(found[:20])


def with_shared_ranks(result):
    """A release's standings with one correction: c5bf854 ordered a dead heat by name."""
    if not isinstance(result, list):
        return result
    rows = [dict(row) for row in result]
    for above, row in pairwise(rows):
        if all(above[key] == row[key] for key in ("game", "group", "elo")):
            row["rank"] = above["rank"]
    return rows
