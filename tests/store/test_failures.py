import json
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.harness import COMMAND, require, unavailable, wait_for
from upcard_server.store.database import Database

LEAGUE = ["league", "greedy", "random", "--game", "66", "--seed", "1", "--jobs", "1"]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def mounted(upcard, mounts, *command):
    """Run a command that sees mounts of its own."""
    require("bwrap")
    bwrap = ["bwrap", "--dev-bind", "/", "/"]
    if subprocess.run([*bwrap, "true"], capture_output=True).returncode:
        unavailable("bwrap cannot make a namespace here")
    words = [*bwrap, *map(str, mounts), "--chdir", str(upcard.folder), *command]
    return subprocess.run(words, capture_output=True, text=True, timeout=200)


@pytest.mark.slow
def test_a_full_disk_stops_the_league_and_what_was_stored_is_whole(upcard):
    small = upcard.folder / "small"
    small.mkdir()
    league = shlex.join([*COMMAND, *LEAGUE, "--matches", "600", "--db", "small/upcard.db"])
    script = f"{league}; status=$?; cp small/* .; exit $status"
    done = mounted(upcard, ["--size", 450_000, "--tmpfs", small], "sh", "-c", script)
    assert done.returncode == 2
    assert "the disk is full" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert execute(upcard.folder / "upcard.db", "PRAGMA integrity_check") == [("ok",)]
    kept = upcard.rows("matches", "--deals")
    assert 0 < len(kept) < 600
    upcard.run("resume")
    final = {match["id"]: match for match in upcard.rows("matches", "--deals")}
    assert len(final) == 600
    assert all(match["deals"] and final[match["id"]] == match for match in kept)


@pytest.mark.slow
def test_a_read_only_database_can_be_read_but_not_played_in(upcard):
    db = upcard.folder / "kept é?#%20" / "upcard.db"
    db.parent.mkdir()
    standings = upcard.rows(*LEAGUE, "--matches", "2", "--db", db)

    def run(read_only, *args):
        return mounted(upcard, ["--ro-bind", read_only, read_only], *COMMAND, *args, "--db", db)

    for command in ("standings", "resume"):
        assert json.loads(run(db.parent, command, "--format", "json").stdout) == standings
    assert len(json.loads(run(db, "matches", "--format", "json").stdout)) == 2
    for read_only, args in [(db, LEAGUE), (db.parent, ["resume", "--add", "twin=random"])]:
        done = run(read_only, *args)
        assert done.returncode == 2
        assert "read-only. Make it and its folder writable" in done.stderr
    assert list(db.parent.iterdir()) == [db]


def text_file(path):
    path.write_text("name,score\n" * 100)


def another_programs(path):
    execute(path, "CREATE TABLE league (name)")


def newer_release(path):
    with Database(str(path), create=True):
        execute(path, "UPDATE upcard_version SET version_num = '9999'")


def cut_short(path):
    with Database(str(path), create=True):
        pass
    path.write_bytes(path.read_bytes()[:6000])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (text_file, "not an Upcard database"),
        (another_programs, "not an Upcard database"),
        (newer_release, "from a newer release"),
        (cut_short, "the file is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_untouched(upcard, make, words):
    path = upcard.folder / "upcard.db"
    make(path)
    before = path.read_bytes()
    assert words in upcard.refusal(*LEAGUE)
    assert path.read_bytes() == before
    assert list(upcard.folder.iterdir()) == [path]


@pytest.mark.slow
def test_two_leagues_make_one_file_at_once_while_standings_reads_it(upcard):
    runs = [upcard.start(*LEAGUE, "--matches", "300", "--name", name) for name in "ab"]
    try:
        assert "300 matches" in runs[0].stderr.readline()
        upcard.rows("standings", "a")
        wait_for(lambda: upcard.rows("standings", "a") and None not in [r.poll() for r in runs])
        assert [run.wait() for run in runs] == [0, 0]
    finally:
        for run in runs:
            run.kill()
            run.communicate()
    leagues = upcard.rows("leagues")
    assert sorted((row["name"], row["played"]) for row in leagues) == [("a", 300), ("b", 300)]
