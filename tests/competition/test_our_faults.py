"""What goes wrong on the host's side is charged to no entrant."""

import errno
import shutil
import threading
from datetime import timedelta

import pytest

from tests.harness import require, wait_for
from upcard_server.bots import archive
from upcard_server.bots.blame import NoRoom
from upcard_server.bots.bundle import pack
from upcard_server.bots.discover import resolve_field
from upcard_server.bots.resolve import resolve
from upcard_server.check.step import CheckStep
from upcard_server.competition import checks, entrants, intake, state, submissions
from upcard_server.competition.director import Director
from upcard_server.competition.final import schedule_final
from upcard_server.competition.settings import read_competition_file
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues
from upcard_server.store.models import now
from upcard_server.workers.dispatcher import Dispatcher
from upcard_server.workers.local_pool import LocalPool

FILE = """
games = ["66"]
deadline = 2999-01-01T00:00:00Z
ladder_matches = 2
final_matches = 2
"""


@pytest.fixture
def db(upcard):
    """Ada has submitted a bot that does not build on this machine."""
    upcard.bot("ada/bot", setup=f"# {upcard.folder}")
    upcard.write("ada/bot.toml", "run = 'python bot.py'\nbuild = 'no-such-compiler'")
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        state.set_up(db, read_competition_file(upcard.folder / upcard.write("c.toml", FILE)))
        entrants.invite(db, [entrants.Invited("Ada", "")])
        intake.submit(db, 1, pack(resolve("ada", upcard.folder)))
        yield db


def next_check(db, queue):
    queue.refresh()
    return queue.next_job()


def test_a_check_that_keeps_breaking_off_is_tried_again_and_then_blames_no_entrant(db, monkeypatch):
    monkeypatch.setenv("PATH", "/no/bubblewrap")
    said = []
    queue = checks.Checks(db, state.required(db), said.append)
    queue.patience = 0.5
    queue.refresh()
    with LocalPool(1) as pool:
        Dispatcher(db, pool, threading.Event(), said.append).run(queue)
    assert "Ada #1 broke off, and will be tried again" in said[0]
    assert "needs bubblewrap" in said[0]
    assert "is given up" in said[-1]
    assert "no fault of yours" in submissions.of_entrant(db, 1)[0].problem


def test_a_full_disk_fails_no_submission_and_no_student(db, upcard, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    (upcard.folder / "class").mkdir()
    shutil.make_archive(upcard.folder / "class/ada", "zip", upcard.folder / "ada")
    monkeypatch.setattr(archive, "_extract", full)
    with pytest.raises(NoRoom, match="Make room"):
        next_check(db, checks.Checks(db, state.required(db), print))
    assert submissions.waiting(db)
    with pytest.raises(NoRoom):
        resolve_field(["class"], upcard.folder)


def test_the_host_is_told_of_a_house_bot_that_fails(db, upcard):
    intake.enter_house_bots(db, [resolve("random", upcard.folder)])
    said = []
    queue = checks.Checks(db, state.required(db), said.append)
    while job := next_check(db, queue):
        queue.done(job, [CheckStep("clock", False, "too slow")])
    assert said == ["The house bot random failed its check, at clock: too slow"]


@pytest.mark.parametrize("final", [False, True], ids=["ladder", "final"])
def test_play_waits_for_a_bot_that_passed_but_builds_no_longer(db, upcard, monkeypatch, final):
    require("bwrap")
    intake.enter_house_bots(db, [resolve("random", upcard.folder)])
    for _, submission in submissions.waiting(db):
        submissions.record_check(db, submission.id, [])
    if final:
        cup = state.required(db)
        field = submissions.in_play(db)
        schedule_final(db, {s.id: submissions.bot_of(db, cup, s.bundle, e.name) for e, s in field})
    said = []
    with Director(db, 1, False, said.append) as director:
        wait_for(lambda: "has been built before, but does not build now" in "".join(said))
        assert list_leagues(db)[-1].played == 0
        assert "disqualify it" in said[-1]
        wait_for(lambda: director.healthy is not final, 5)
        assert "upcard host disqualify Ada --db" in said[-1]
        entrants.set_disqualified(db, 1, True)
        monkeypatch.setattr(state, "now", lambda: now() + timedelta(days=365_000))
        wait_for(lambda: list_leagues(db)[final].played == 2)
        wait_for(lambda: director.healthy, 5)
