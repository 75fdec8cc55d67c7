"""A competition from its opening to its results, with the server killed on the way."""

import csv
import io
import os
import re
import signal
import socket
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.harness import require, wait_for
from upcard_server.bots.sandbox import mounts
from upcard_server.competition import entrants, state, submissions
from upcard_server.competition.hosting import Hosting
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues

FILE = """
name = "Cup"
games = ["66"]
time_zone = "UTC"
deadline = {}
house_bots = ["random"]
ladder_matches = 20
final_matches = 40
final_cut = 2
"""
FIRST = "return turn.legal_moves[0]"


@contextmanager
def hosting(upcard, deadline, *args):
    upcard.write("cup.toml", FILE.format(deadline))
    ports = ["--port", 0, "--practice-port", 0]
    server = upcard.start("serve", "--competition", "cup.toml", *ports, *args, stderr=sys.stderr)
    try:
        server.url = re.search(r"http://\S+", server.stdout.readline())[0]
        yield server
    finally:
        server.kill()
        server.wait()


def enter(upcard, url, *db):
    upcard.write("roster.csv", "name\nstrong\nmiddling\nweak\nabsent\n")
    invited = upcard.rows("host", "invite", "roster.csv", *db)
    tokens = {row["name"]: ["--server", url, "--token", row["token"]] for row in invited}
    upcard.run("submit", "greedy", *tokens["strong"], "--no-wait")
    upcard.run("submit", upcard.bot("middling", FIRST), *tokens["middling"], "--no-wait")
    weak = upcard.bot("weak", "return turn.legal_moves[-1]")
    upcard.run("submit", weak, *tokens["weak"], "--no-wait")
    upcard.write("broken/bot.toml", "run = 'true'\nbuild = 'echo missing semicolon; false'")
    failed = upcard.run("submit", "broken", *tokens["strong"], status=1)
    assert "missing semicolon" in failed.stdout + failed.stderr


def played(db, league):
    leagues = list_leagues(db)
    return leagues[league].played if len(leagues) > league else 0


def check_results(upcard, *db):
    text = upcard.run("host", "results", "--format", "csv", *db).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["entrant"], row["status"], row["version"], row["forfeits"]) for row in rows] == [
        ("strong", "final", "1", "0"),
        ("middling", "final", "1", "0"),
        ("random", "final", "1", "0"),
        ("weak", "ladder", "1", "0"),
        ("absent", "no submission", "", ""),
    ]
    assert [row["place"] for row in rows] == ["1", "2", "", "3", ""]
    assert (rows[2]["low"], rows[2]["high"]) == ("1500.0", "1500.0")
    assert rows[0]["problem"].startswith("version 2, build: ")
    upcard.run("verify", "Cup final", *db)


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_from_the_opening_to_the_results(upcard):
    require("bwrap")
    with hosting(upcard, "2999-01-01") as server, Database(str(upcard.folder / "upcard.db")) as db:
        enter(upcard, server.url)
        wait_for(lambda: played(db, 0) and not submissions.waiting(db), 200)
        assert not any(path.stat().st_mode & 0o077 for path in upcard.folder.glob("upcard.db*"))
    with hosting(upcard, "2001-01-01"), Database(str(upcard.folder / "upcard.db")) as db:
        wait_for(lambda: state.current(db).phase == "finished", 200)
    check_results(upcard)
    upcard.run("verify", "Cup ladder")
    ladder, final = (
        {tuple(m["deals"][0]["deck"]) for m in upcard.rows("matches", name, "--deals")}
        for name in ("Cup ladder", "Cup final")
    )
    assert len(final) == 120 and not ladder & final

    upcard.run("host", "disqualify", "strong")
    rows = upcard.rows("standings")
    assert [(row["bot"], row["wins"] + row["losses"]) for row in rows] == [
        ("middling", 40),
        ("random", 40),
    ]
    with Database(str(upcard.folder / "upcard.db")) as db:
        entrants.set_disqualified(db, entrants.find(db, "strong").id, False)
    assert len(upcard.rows("standings")) == 3


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_on_postgresql_with_a_worker_and_the_server_killed_in_the_final(upcard, postgres_url):
    require("bwrap")
    options = "--db", postgres_url
    env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / "the worker's cache")}
    with Database(postgres_url) as db, ExitStack() as stack:
        worker = stack.enter_context(
            upcard.start("worker", "--jobs", 1, *options, env=env, stderr=sys.stderr)
        )
        stack.callback(worker.kill)
        with hosting(upcard, "2999-01-01", "--workers", *options) as server:
            enter(upcard, server.url, *options)
        with hosting(upcard, "2001-01-01", "--workers", *options):
            wait_for(lambda: played(db, 1), 200)
            worker.send_signal(signal.SIGSTOP)
        assert state.current(db).phase == "final"
        worker.send_signal(signal.SIGCONT)
        with hosting(upcard, "2001-01-01", "--workers", *options):
            wait_for(lambda: state.current(db).phase == "finished", 200)
    check_results(upcard, *options)
    upcard.run("verify", "Cup ladder", *options)


def test_tokens_never_cross_a_network_in_the_clear(upcard):
    # Even if this refusal broke, nothing would listen: the file is missing, and the port is taken.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = "--host", "0.0.0.0", "--port", taken.getsockname()[1]
        assert "--tls-cert" in upcard.refusal("serve", "--competition", "missing.toml", *address)


@pytest.mark.parametrize("secret", ["upcard.db", "cup.toml"])
def test_a_secret_that_bots_could_read_is_refused(upcard, monkeypatch, secret):
    file = upcard.folder / upcard.write("cup.toml", FILE.format("2999-01-01"))
    monkeypatch.setattr(mounts, "_shown", lambda: (upcard.folder / secret,))
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        with pytest.raises(InputError, match=f"{secret}, which sandboxed bots can read"):
            Hosting(file, 1, False).running(db, "127.0.0.1", 0, None).__enter__()
        assert state.current(db) is None
