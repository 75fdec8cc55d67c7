"""One server for each competition, and how a server stops."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.harness import require, wait_for
from tests.postgres import execute
from tests.web.competition_site import API, CODE
from tests.web.hosted import FILE, SERVE, Upload, hosted
from upcard_server.competition import entrants, state, submissions
from upcard_server.errors import InputError
from upcard_server.store import serve_lock as locking
from upcard_server.store.database import Database

pytestmark = pytest.mark.slow

TAKEN = "another `upcard serve` is hosting this competition"
HOLDERS = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 66"


def test_a_second_server_is_refused_until_the_first_is_killed(upcard, location):
    with hosted(upcard, "--db", location) as server, Database(location) as db:
        before = state.required(db)
        upcard.write("cup.toml", FILE + "upload_mb = 3")
        other_name = location
        if db.is_sqlite:
            other_name = upcard.folder / "link.db"
            other_name.symlink_to(location)
        assert TAKEN in upcard.refusal(*SERVE, "--db", other_name)
        assert TAKEN in upcard.refusal(*SERVE, "--db", other_name, "--port", server.port)
        assert "is in use" in upcard.refusal(*SERVE, "--db", "new.db", "--port", server.port)
        assert not (upcard.folder / "new.db").exists()
        assert state.required(db) == before
    with hosted(upcard, "--db", location):
        pass


def test_a_server_that_was_replaced_while_cut_off_stops(upcard, postgres_url):
    with hosted(upcard, "--db", postgres_url) as server, Database(postgres_url) as db:
        server.send_signal(signal.SIGSTOP)
        execute(postgres_url, f"SELECT pg_terminate_backend(pid, 5000) FROM ({HOLDERS}) AS them")
        with lock(db):
            server.send_signal(signal.SIGCONT)
            assert server.wait(30) == 2
        assert TAKEN in server.log().splitlines()[-1]


def lock(db):
    return locking.serve_lock(db, threading.Event())


def test_the_lock_is_taken_again_after_its_connection_breaks(postgres_url):
    with Database(postgres_url) as db, lock(db):
        [(first,)] = execute(postgres_url, HOLDERS)
        execute(postgres_url, f"SELECT pg_terminate_backend({first}, 5000)")
        wait_for(lambda: execute(postgres_url, HOLDERS))
        with pytest.raises(InputError, match=TAKEN), lock(db):
            pass


def test_the_lock_of_a_server_that_falls_silent_is_freed(postgres_url, monkeypatch):
    monkeypatch.setattr(locking, "HEARTBEAT_SECONDS", 3600)
    monkeypatch.setattr(locking, "SILENCE_SECONDS", 1)
    with Database(postgres_url) as db, lock(db):
        wait_for(lambda: not execute(postgres_url, HOLDERS), 20)


@contextmanager
def pgbouncer(postgres, url):
    """The same database's URL, through a pooler in transaction mode."""
    require("pgbouncer")
    with tempfile.TemporaryDirectory() as folder:
        user = {"user": "nobody", "extra_groups": []} if os.getuid() == 0 else {}
        if user:
            shutil.chown(folder, "nobody")
        Path(folder, "pooler.ini").write_text(
            f"[databases]\n* = host={postgres.folder} user=upcard\n[pgbouncer]\n"
            f"unix_socket_dir = {folder}\nlisten_port = 5432\nauth_type = any\n"
            "pool_mode = transaction\n"
        )
        pooled = url.replace(str(postgres.folder), folder)

        def answers():
            with suppress(psycopg.OperationalError):
                return execute(pooled, "SELECT 1")

        with subprocess.Popen(["pgbouncer", "-q", "pooler.ini"], cwd=folder, **user) as pooler:
            try:
                wait_for(answers)
                yield pooled
            finally:
                pooler.kill()


def test_the_lock_holds_behind_a_pooler_and_dies_with_the_server(upcard, postgres, postgres_url):
    with pgbouncer(postgres, postgres_url) as pooled:
        with hosted(upcard, "--db", pooled):
            assert TAKEN in upcard.refusal(*SERVE, "--db", pooled)
        wait_for(lambda: not execute(postgres_url, HOLDERS), 5)


def test_a_stop_amid_open_requests_is_quiet_and_stores_what_has_arrived(upcard):
    form = b'--x\r\nContent-Disposition: form-data; name="bot"; filename="a"\r\n\r\nzip\r\n--x--'
    with (
        hosted(upcard) as server,
        Database(str(upcard.folder / "upcard.db")) as db,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor() as browser,
        closing(socket.create_connection(("127.0.0.1", server.port))) as half_a_header,
    ):
        half_a_header.sendall(b"GET / HT")
        ada, bob, cyd = (entrants.join(db, CODE, name) for name in ("ada", "bob", "cyd"))
        whole = [Upload(server.port, bob, b"zip"), Upload(server.port, cyd, b"zip")]
        halves = [
            Upload(server.port, ada, bytes(2_000_000)),
            Upload(
                server.port, ada, form, "/competition/submissions", "multipart/form-data;boundary=x"
            ),
            Upload(server.port, ada, b'{"code": ""}', f"{API}/join", "application/json"),
        ]
        table = client.post("/play", data={"bot": "random", "game": "66"}).headers["location"]
        wait_for(lambda: client.get(f"{table}/state").json()["legal"])
        poll = browser.submit(client.get, f"{table}/state?after=1000")
        said = server.log()
        # Nothing can be stored until the server has hung up on everybody.
        with db.writing():
            for upload in whole:
                upload.finish()
            time.sleep(0.5)
            server.terminate()
            assert [upload.answer() for upload in halves] == ["", "", ""]
        assert server.wait(10) == 128 + signal.SIGTERM
        closed = "A table of 66 with random has closed: the server is stopping.\n"
        assert server.log() == said + closed
        assert poll.exception()
        assert [len(submissions.of_entrant(db, n)) for n in (1, 2, 3)] == [0, 1, 1]
        assert [upload.answer() for upload in whole] == ["", ""]
