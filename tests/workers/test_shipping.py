"""Jobs and outcomes come back from JSON as they went in."""

import json
from dataclasses import replace

import pytest
from pydantic import ValidationError

from upcard_server.bots.resolve import resolve
from upcard_server.check.step import CheckStep
from upcard_server.game_spec import GameSpec, PluginVersion
from upcard_server.referee.terms import Terms
from upcard_server.store.database import Database
from upcard_server.workers.events import (
    BuildFailure,
    Done,
    Failure,
    Forgone,
    ProcessLog,
    SeatReport,
    Withdrawn,
)
from upcard_server.workers.jobs import BuildJob, CheckJob, SharedJob, SittingJob, bots_of
from upcard_server.workers.remote.shipping import (
    Receiver,
    Sender,
    outcome_from_json,
    outcome_to_json,
)


def test_each_kind_of_job_arrives_with_its_bots_files(upcard):
    ada, bob = (resolve(upcard.bot(name, f"# {name}"), upcard.folder) for name in ("ada", "bob"))
    terms = Terms(
        game=GameSpec.built_in("66"), secret=bytes(range(224, 256)), move_time_ms=1, reserve_ms=2
    )
    sitting = SittingJob(terms, (ada, bob), [(3, 4), (5, 6)], 7, 8, (10, 9))
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        for job in (BuildJob(ada), CheckJob(bob, (GameSpec.built_in("66"),), 1, 2), sitting):
            got = Receiver(db).receive(**json.loads(json.dumps(Sender(db).send(job))))
            for sent, bot in zip(bots_of(job), bots_of(got), strict=True):
                assert bot.name == sent.name
                assert f"# {sent.name}" in (bot.folder / f"{sent.name}.py").read_text()
            same_bots = {"seats": job.seats} if job is sitting else {"bot": job.bot}
            assert replace(got, **same_bots) == job
        shared = SharedJob([sitting, replace(sitting, seats=(bob, ada), positions=(9, 10))])
        got = Receiver(db).receive(**json.loads(json.dumps(Sender(db).send(shared))))
        for sent, arrived in zip(shared.sittings, got.sittings, strict=True):
            assert replace(arrived, seats=sent.seats) == sent
            assert [bot.name for bot in arrived.seats] == [bot.name for bot in sent.seats]


def test_an_outcome_keeps_its_types_and_any_text():
    odd = "NUL \0, and a name that is not UTF-8: \udce9"
    outcome = [
        SeatReport(1, "", False, odd),
        CheckStep("build", None, odd),
        BuildFailure("ada", odd),
        ProcessLog(1, [2, 3], ""),
        Withdrawn(odd),
        Forgone([4]),
        Done(Failure("changed", odd, "ada")),
        Done(),
    ]
    assert outcome_from_json(json.loads(outcome_to_json(outcome))) == outcome


def test_an_unknown_event_does_not_pass_for_the_end_of_a_job():
    with pytest.raises(ValidationError):
        outcome_from_json([{"unknown": 1}])


def test_scripts_that_import_each_other_each_arrive_as_themselves(upcard):
    upcard.bot("ada", setup="if False: import bob")
    upcard.bot("bob", setup="if False: import ada")
    seats = tuple(resolve(name, upcard.folder) for name in ("ada.py", "bob.py"))
    job = SittingJob(
        Terms(game=GameSpec.built_in("66"), secret=b"", move_time_ms=1, reserve_ms=2),
        seats,
        [(1, 1)],
    )
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        got = Receiver(db).receive(**Sender(db).send(job))
    assert [bot.command for bot in bots_of(got)] == ["python ada.py", "python bob.py"]


@pytest.mark.parametrize("name", ["back\\slash", "not UTF-8 \udce9"])
def test_a_bot_whose_files_cannot_be_sent_arrives_with_that_as_its_problem(upcard, name):
    upcard.write("ada/bot.toml", "run = 'true'")
    upcard.write(f"ada/{name}", "")
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        got = Receiver(db).receive(**Sender(db).send(BuildJob(resolve("ada", upcard.folder))))
    assert got.bot.problem.startswith("it cannot be sent to a worker")


def test_a_games_options_keep_their_types(upcard):
    options = {"on": True, "off": False, "one": 1, "none": 0, "word": "true", "digits": "1"}
    game = GameSpec("mine:on=true", "mine", options, PluginVersion("file", "mine.py", "0" * 64))
    job = CheckJob(resolve(upcard.bot("ada"), upcard.folder), (game,), 1, 2)
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        got = Receiver(db).receive(**json.loads(json.dumps(Sender(db).send(job))))
    assert repr(got.games) == repr(job.games)


def test_the_first_releases_jobs_give_a_game_by_its_name(upcard):
    ada, game = resolve(upcard.bot("ada"), upcard.folder), GameSpec.built_in("66")
    terms = Terms(game=game, secret=b"", move_time_ms=1, reserve_ms=2)
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        check = Sender(db).send(CheckJob(ada, (game,), 1, 2))
        sitting = Sender(db).send(SittingJob(terms, (ada, ada), [(1, 1)]))
        check["job"]["games"], sitting["job"]["terms"]["game"] = ["66"], "66"
        assert Receiver(db).receive(**check).games == (game,)
        assert Receiver(db).receive(**sitting).terms == terms
