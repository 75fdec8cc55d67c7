import os
import random
import sqlite3
import time
from contextlib import closing
from signal import SIGHUP, SIGINT, SIGKILL, SIGTERM

import psutil
import pytest

from tests.harness import Upcard, wait_for
from tests.league.stopping import LEAGUE, running, stored, write_stubborn
from upcard_server.store.database import Database

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("unbroken"))
    write_stubborn(upcard)
    (upcard.folder / "hold").unlink()
    standings = upcard.rows(*LEAGUE)
    assert not any(row["forfeits"] for row in standings)
    return standings, upcard.rows("matches", "--deals")


@pytest.fixture
def db(upcard):
    write_stubborn(upcard)
    return upcard.folder / "upcard.db"


def release(upcard):
    (upcard.folder / "hold").unlink()


def summaries(db):
    return Upcard(db.parent).rows("leagues")


# The file appears as the first migration begins; "held" is a bot that hangs in mid-match.
KILLS = [
    (None, 0.6, os.kill, SIGINT),
    (None, 0.6, os.killpg, SIGTERM),
    (None, 0.6, os.kill, SIGKILL),
    ("upcard.db", 0.2, os.killpg, SIGINT),
    ("upcard.db", 0.2, os.kill, SIGTERM),
    ("upcard.db", 0.2, os.killpg, SIGKILL),
    ("started", 0.3, os.kill, SIGINT),
    ("started", 0.3, os.killpg, SIGTERM),
    ("started", 0.3, os.kill, SIGKILL),
    *(("held", 0.1, send, n) for send in (os.kill, os.killpg) for n in (SIGINT, SIGTERM, SIGKILL)),
    ("held", 0.1, os.kill, SIGHUP),
]


@pytest.mark.parametrize(
    ("milestone", "spread", "send", "number"),
    KILLS,
    ids=[f"{at or 'launch'}-{send.__name__}-{number.name}" for at, _, send, number in KILLS],
)
def test_a_killed_league_ends_as_an_unbroken_one(
    upcard, db, unbroken, request, milestone, spread, send, number
):
    rng = random.Random(request.node.name)
    with running(upcard, *LEAGUE, "--jobs", rng.choice([1, 1, 2])) as run:
        if milestone:
            run.reach(milestone)
        time.sleep(rng.uniform(0, spread))
        send(run.process.pid, number)
        if number == SIGINT and milestone in (None, "upcard.db"):
            # Python drops a Ctrl-C that lands in a finalizer, and a user would press it again.
            time.sleep(0.2)
            send(run.process.pid, number)
        status, errors = run.end()
    assert status != 0
    if milestone in ("started", "held"):
        assert "Traceback" not in errors
        assert stored(db) < 120
        assert summaries(db)[0]["secret"] is None
        if number != SIGKILL:
            assert status == 128 + number
            assert "upcard resume L1" in errors
            assert stored(db) or milestone == "started"
    release(upcard)
    # Until a league is stored there is nothing to resume, and the user starts it again.
    command = ["resume", "--tables", "7"] if db.exists() and summaries(db) else LEAGUE
    assert (upcard.rows(*command), upcard.rows("matches", "--deals")) == unbroken
    assert len(summaries(db)) == 1


def test_a_league_that_is_killed_again_and_again_gets_further_each_time(upcard, db, unbroken):
    counts = []
    for command in LEAGUE, ["resume"], ["resume"]:
        with running(upcard, *command, "--jobs", "1") as run:
            run.reach("held")
            wait_for(lambda: stored(db) > max(counts, default=0))
            run.process.kill()
            run.end()
        counts.append(stored(db))
    assert counts[-1] < 120
    release(upcard)
    assert (upcard.rows("resume"), upcard.rows("matches", "--deals")) == unbroken


def test_a_killed_workers_sitting_is_played_again_with_no_forfeit(upcard, db, unbroken):
    with running(upcard, *LEAGUE, "--jobs", "1") as run:
        for which, number in [(0, SIGKILL), (1, SIGKILL)]:
            run.reach("held")
            (outer,) = psutil.Process(run.process.pid).children()
            (inner,) = outer.children()
            family = {outer, *outer.children(recursive=True)}
            os.killpg((outer, inner)[which].pid, number)
            wait_for(lambda family=family: family.isdisjoint(run.alive()), 20)
            (upcard.folder / "held").unlink()
        release(upcard)
        assert run.end()[0] == 0
    assert upcard.rows("matches", "--deals") == unbroken[1]


def test_two_resumes_at_once_store_each_match_once_and_keep_the_secret(upcard, db, unbroken):
    with running(upcard, *LEAGUE, "--jobs", "1") as run:
        run.reach("held")
        run.process.terminate()
        _, before = run.end()
    with running(upcard, "resume", "--jobs", "1") as one, running(upcard, "resume") as other:
        for run in (one, other):
            assert "120 matches" in run.process.stderr.readline()
        assert summaries(db)[0]["secret"] is None
        release(upcard)
        ends = [one.end(), other.end()]
    secret = summaries(db)[0]["secret"]
    assert secret not in before
    assert [(status, secret in errors) for status, errors in ends] == [(0, True)] * 2
    assert upcard.rows("matches", "--deals") == unbroken[1]


def test_the_secret_waits_for_a_bot_that_another_command_has_added(upcard, db):
    with running(upcard, *LEAGUE, "--jobs", "1") as first:
        first.reach("held")
        with running(upcard, "resume", "--add", "greedy", "--jobs", "1") as second:
            assert "3 bots" in second.process.stderr.readline()
            second.process.kill()
            second.end()
        release(upcard)
        status, errors = first.end()
    assert status == 0
    with closing(sqlite3.connect(db)) as connection:
        (secret,) = connection.execute("SELECT secret FROM league").fetchone()
    assert secret.hex() not in errors
    assert summaries(db)[0]["secret"] is None


def test_a_second_ctrl_c_does_not_wait_for_a_locked_database(upcard, db):
    with running(upcard, *LEAGUE, "--jobs", "1") as run:
        run.reach("held")
        with closing(sqlite3.connect(db, timeout=60)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            release(upcard)
            time.sleep(1)
            while run.process.poll() is None:
                run.process.send_signal(SIGINT)
                time.sleep(0.3)
            status, errors = run.end()
    assert status == 130
    assert "upcard resume L1" in errors
    assert "Traceback" not in errors


def test_ctrl_c_before_the_league_is_stored_is_quiet(upcard, db):
    database = Database(str(db), create=True)
    with database, database.writing(), running(upcard, *LEAGUE) as run:
        command = psutil.Process(run.process.pid)
        wait_for(lambda: any(file.path == str(db) for file in command.open_files()))
        time.sleep(0.5)
        run.process.send_signal(SIGINT)
        assert run.end() == (130, "")
    assert summaries(db) == []


def test_a_script_edited_in_mid_league_plays_no_more_until_it_is_put_back(upcard, db, unbroken):
    script = upcard.folder / "stubborn.py"
    original = script.read_text()
    with running(upcard, *LEAGUE, "--jobs", "1") as run:
        run.reach("held")
        script.write_text(original.replace("turn.rng.choice(turn.legal_moves)", "'nonsense'"))
        release(upcard)
        status, errors = run.end()
    assert status == 2
    assert "stubborn has changed" in errors
    assert stored(db) == 60
    script.write_text(original)
    upcard.run("resume")
    assert upcard.rows("matches", "--deals") == unbroken[1]


def test_a_script_saved_half_written_as_it_starts_forfeits_nothing(upcard):
    upcard.write("edited.py", "open(__file__, 'a').write('#')\nraise SyntaxError")
    done = upcard.run("league", "edited.py", "random", "--matches", "2", "--jobs", "1", status=2)
    assert "edited has changed" in done.stderr
    assert stored(upcard.folder / "upcard.db") == 0
