"""A real PostgreSQL for tests, reached over a unix socket in a folder of its own.

The fixtures: `postgres` is the server, `postgres_url` a new empty database on it, and `location` a
new database of each kind in turn. A test that kills the server starts a `Postgres` of its own.
"""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.harness import unavailable, wait_for


def _programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        unavailable("PostgreSQL is not installed")
    return Path(found).resolve().parent


class Postgres:
    def __enter__(self):
        self._programs = _programs()
        # Not under pytest's folder, which only its owner can enter.
        self.folder = Path(tempfile.mkdtemp(prefix="upcard-pg-"))
        self._numbers = itertools.count()
        self._options = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.getuid() == 0:
            shutil.chown(self.folder, "nobody")
            self._options |= {"user": "nobody", "extra_groups": []}
        options = ["-D", "data", "-U", "upcard", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run([self._programs / "initdb", *options], check=True, **self._options)
        self.start()
        return self

    def __exit__(self, *error):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self.folder)

    def start(self):
        options = ["-D", "data", "-k", self.folder, "-h", "", "-c", "fsync=off"]
        with (self.folder / "log").open("a") as log:
            command = [self._programs / "postgres", *options]
            self._process = subprocess.Popen(command, stderr=log, **self._options)
        wait_for(self._answers)

    def kill(self):
        """End the server and all its processes without warning. `start` recovers it."""
        server = psutil.Process(self._process.pid)
        server.suspend()
        children = server.children()
        for process in [*children, server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
        wait_for(lambda: not any(map(_alive, children)))

    def url(self, name):
        return f"postgresql://upcard@/{name}?host={self.folder}"

    def new_database(self, options=""):
        """The URL of an empty database."""
        name = f"test{next(self._numbers)}"
        execute(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    @contextmanager
    def pooled(self, url, mode="transaction"):
        """The URL of the same database behind a PgBouncer."""
        program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
        if not program:
            unavailable("PgBouncer is not installed")
        # With sockets alone, the port is only a part of a file's name.
        port, name = 6000 + next(self._numbers), conninfo_to_dict(url)["dbname"]
        settings = self.folder / f"pgbouncer{port}.ini"
        (self.folder / "users.txt").write_text('"upcard" ""\n')
        settings.write_text(
            f"[databases]\n{name} = host={self.folder}\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nlisten_port = {port}\n"
            f"auth_type = trust\nauth_file = users.txt\n"
            f"pool_mode = {mode}\nserver_round_robin = 1\n"
        )
        process = subprocess.Popen([program, "-q", settings], **self._options)
        try:
            wait_for((self.folder / f".s.PGSQL.{port}").exists)
            yield f"{url}&port={port}"
        finally:
            process.kill()
            process.wait()

    def schema(self, url):
        """A database's schema, as SQL."""
        return subprocess.check_output([self._programs / "pg_dump", "-s", url], text=True)

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError):
            return execute(self.url("postgres"), "SELECT 1")


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def execute(url, statement):
    """Run a statement, and give its rows if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.description and cursor.fetchall()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "upcard.db")
    return request.getfixturevalue("postgres_url")
