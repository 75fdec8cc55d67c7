"""One entrant's trouble holds up nobody else, and disqualifying them ends it."""

import random
import shlex
from datetime import timedelta

import pytest

from tests.bots.hostile import BOT, hostile_zip, zipped
from tests.harness import require, wait_for
from tests.postgres import execute
from upcard_server.competition import checks, entrants, intake, state, submissions
from upcard_server.competition.director import Director
from upcard_server.competition.final import schedule_final
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.matches import read_matches
from upcard_server.store.models import Bundle, now

FILE = """
games = ["66"]
deadline = 2999-01-01T00:00:00Z
ladder_matches = 2
final_matches = 2
move_time = "5m"
"""
RUN = "run = 'python bot.py'\n"


class Cup:
    def __init__(self, upcard, db, monkeypatch):
        self.upcard, self.db, self.monkeypatch, self.log = upcard, db, monkeypatch, []
        self.configure()

    def configure(self, more=""):
        path = self.upcard.folder / self.upcard.write("cup.toml", FILE + more)
        state.set_up(self.db, read_competition_file(path))

    def bot(self, name, manifest=RUN, code=BOT, files=()):
        own = ("bot.py", f"# {name} of {self.upcard.folder}\n{code}")
        return zipped([("bot.toml", manifest), own, *files])

    def submit(self, name, data=None, passed=False):
        entrants.invite(self.db, [entrants.Invited(name, "")])
        sent = intake.submit(self.db, entrants.find(self.db, name).id, data or self.bot(name))
        if passed:
            submissions.record_check(self.db, sent.id, [])
        return sent

    def latest(self, name):
        return submissions.of_entrant(self.db, entrants.find(self.db, name).id)[0]

    def directed(self):
        return Director(self.db, 1, False, self.log.append)

    def pass_deadline(self):
        self.monkeypatch.setattr(state, "now", lambda: now() + timedelta(days=365_000))

    def start_final(self):
        cup, field = state.required(self.db), submissions.in_play(self.db)
        bots = {s.id: submissions.bot_of(self.db, cup, s.bundle, e.name) for e, s in field}
        schedule_final(self.db, bots)

    def finished(self):
        return state.required(self.db).phase == "finished"

    def forfeits(self, league):
        return [bool(match.record.forfeit) for match in read_matches(self.db, league)]

    def damage(self, sent):
        with self.db.writing() as session:
            session.get_one(Bundle, sent.bundle).data = b"rotten"

    def follow_the_log(self):
        """Run the command that the log gives, as it stands. Gives the entrant that it names."""
        lines = wait_for(lambda: [line for line in self.log if "upcard host disqualify" in line])
        command = shlex.split(lines[0].rpartition(": upcard ")[2])
        self.upcard.run(*command)
        return command[2]


@pytest.fixture
def cup(upcard, monkeypatch):
    require("bwrap")
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        yield Cup(upcard, db, monkeypatch)


@pytest.mark.slow
def test_whatever_is_uploaded_only_that_submission_fails(cup):
    rng = random.Random(4)
    names = [f"odd{number}" for number in range(20)]
    cup.submit(names[0], zipped([("bot.toml", f"run = 'false {'é' * 130}'")]))
    for name in names[1:]:
        cup.submit(name, hostile_zip(rng))
    for name in ("Ada", "Bob"):
        cup.submit(name, passed=True)
    cup.pass_deadline()
    with cup.directed():
        wait_for(cup.finished, 120)
    assert all(cup.latest(name).status == "failed" and cup.latest(name).problem for name in names)
    assert cup.forfeits(2) == [False, False]
    assert all(line.startswith("The final") for line in cup.log)


def test_entrants_take_turns_and_the_host_hears_of_a_long_check(cup, monkeypatch):
    monkeypatch.setattr(checks, "SLOW_SECONDS", 0)
    for name in ("Eve", "Eve", "Ada", "Bob"):
        cup.submit(name)
    queue = checks.Checks(cup.db, state.required(cup.db), cup.log.append)
    order = []
    queue.refresh()
    while job := queue.next_job():
        order.append(job.bot.name)
        queue.refresh()
        queue.done(job, [])
    assert order == ["Eve #1", "Ada #1", "Bob #1", "Eve #2"]
    assert "To go on without Eve: upcard host disqualify Eve --db" in cup.log[0]


def test_a_lower_upload_limit_is_for_new_uploads(cup):
    table = [("table", bytes(11_000_000))]
    sent = cup.submit("Ada", cup.bot("Ada", files=table), passed=True)
    cup.configure("upload_mb = 1")
    lowered = state.required(cup.db)
    assert submissions.bot_of(cup.db, lowered, sent.bundle, "Ada").name == "Ada"
    with pytest.raises(InputError, match="unpacks to over 10 MB"):
        submissions.bot_to_check(cup.db, lowered, sent.bundle, "Ada")


@pytest.mark.slow
def test_sleeping_builds_hold_up_neither_checks_nor_the_ladder_and_end_with_disqualification(cup):
    for seconds in (500, 501, 502):
        cup.submit("Eve", cup.bot("Eve", RUN + f"build = 'sleep {seconds}'"))
    cup.submit("Cy", cup.bot("Cy", code="raise SystemExit(1)"))
    for name in ("Ada", "Bob"):
        cup.submit(name, passed=True)
    with cup.directed():
        wait_for(lambda: cup.latest("Cy").status == "failed" and len(cup.forfeits(1)) == 2)
        cup.pass_deadline()
        cup.upcard.run("host", "disqualify", "Eve")
        wait_for(cup.finished)
    assert "disqualified" in cup.latest("Eve").problem


@pytest.mark.slow
def test_long_checks_in_every_slot_make_way_and_go_on_afterwards(cup, monkeypatch):
    monkeypatch.setattr(checks, "TURN_SECONDS", 0.5)
    # Of the same files, so that Mal's check waits for Eve's build.
    asleep = cup.bot("Eve", RUN + "build = 'sleep 500'")
    cup.submit("Eve", asleep)
    with cup.directed():
        wait_for(lambda: cup.latest("Eve").status == "checking")
        cup.submit("Mal", asleep)
        cup.submit("Sam", cup.bot("Sam", RUN + "build = 'sleep 3; false'"))
        cup.submit("Cy", cup.bot("Cy", RUN + "build = 'false'"))
        wait_for(lambda: cup.latest("Cy").status == "failed")
        entrants.set_disqualified(cup.db, entrants.find(cup.db, "Mal").id, True)
        wait_for(lambda: cup.latest("Sam").status == "failed")
    assert cup.latest("Sam").problem.startswith("build")
    assert cup.latest("Eve").status == "checking"


@pytest.mark.slow
@pytest.mark.parametrize("final", [False, True], ids=["ladder", "final"])
def test_a_bot_that_cannot_be_loaded_is_named_and_the_others_play_on(cup, final):
    sent = [cup.submit(name, passed=True) for name in ("Eve O'Neil", "Ada", "Bob")]
    if final:
        cup.start_final()
    cup.damage(sent[0])
    with cup.directed():
        wait_for(lambda: cup.forfeits(1 + final) == [False, False])
        cup.pass_deadline()
        assert not cup.finished()
        assert cup.follow_the_log() == "Eve O'Neil"
        wait_for(cup.finished)
    assert not [line for line in cup.log if "Play has stopped" in line]
    assert [e.name for e in plan_by_id(cup.db, 2).entries if not e.excluded] == ["Ada", "Bob"]


@pytest.mark.slow
def test_disqualifying_cuts_a_sitting_of_the_final_short(cup):
    cup.submit(
        "Eve",
        cup.bot(
            "Eve", code=BOT.replace("turn.legal", "__import__('time').sleep(290) or turn.legal")
        ),
        passed=True,
    )
    for name in ("Ada", "Bob"):
        cup.submit(name, passed=True)
    cup.start_final()
    with cup.directed():
        wait_for(lambda: cup.log)
        cup.upcard.run("host", "disqualify", "Eve")
        wait_for(cup.finished)
    assert cup.forfeits(2) == [True] * 4 + [False] * 2


@pytest.mark.slow
def test_a_disqualification_that_is_undone_has_cost_no_match(cup):
    cup.submit("Ada", passed=True)
    cup.submit("Eve", cup.bot("Eve", RUN + "build = 'sleep 2'"), passed=True)
    with cup.directed():
        wait_for(lambda: plan_by_id(cup.db, 1).stages)
        entrants.set_disqualified(cup.db, 2, True)
        cup.submit("Bob", passed=True)
        wait_for(lambda: any(2 in match.bots for match in read_matches(cup.db, 1)))
        entrants.set_disqualified(cup.db, 2, False)
        wait_for(lambda: sum(set(m.bots) == {0, 1} for m in read_matches(cup.db, 1)) == 2)
    assert not any(cup.forfeits(1))


def test_disqualifying_frees_a_remote_worker_from_a_sleeping_build(
    postgres_url, upcard, monkeypatch
):
    require("bwrap")
    with (
        Database(postgres_url) as db,
        upcard.start("worker", "--db", postgres_url, "--jobs", 1) as worker,
    ):
        try:
            cup = Cup(upcard, db, monkeypatch)
            cup.submit("Eve", cup.bot("Eve", RUN + "build = 'sleep 500'"))
            cup.submit("Cy", cup.bot("Cy", RUN + "build = 'false'"))
            with Director(db, 1, True, cup.log.append):
                wait_for(
                    lambda: (
                        ("doing",) in execute(postgres_url, "SELECT status FROM procrastinate_jobs")
                    )
                )
                queued = "SELECT id FROM procrastinate_jobs"
                wait_for(lambda: len(execute(postgres_url, queued)) == 2)
                entrants.set_disqualified(db, 1, True)
                wait_for(lambda: cup.latest("Cy").status == "failed")
            assert cup.latest("Cy").problem.startswith("build")
            # Cy's job was not withdrawn with Eve's, and queued again.
            assert execute(postgres_url, "SELECT last_value FROM procrastinate_jobs_id_seq") == [
                (2,)
            ]
        finally:
            worker.terminate()
