"""The coordinator's pool and the queue, with a real worker where a job has to run."""

import asyncio
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from procrastinate import App

from tests.harness import Upcard, unavailable, wait_for
from tests.postgres import Postgres, execute
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError
from upcard_server.game_spec import GameSpec
from upcard_server.league.entries import new_plan
from upcard_server.league.settings import Settings
from upcard_server.league.sittings import Sittings
from upcard_server.limits import Limits
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import create_league
from upcard_server.store.matches import read_logs, read_matches, read_notes
from upcard_server.store.queue import Offer, Queue
from upcard_server.workers.dispatcher import Dispatcher
from upcard_server.workers.events import WORKER_LOST, BuildFailure, Done, SeatReport, Stored
from upcard_server.workers.jobs import BuildJob, CheckJob
from upcard_server.workers.remote import coordinator
from upcard_server.workers.remote.coordinator import RemotePool
from upcard_server.workers.remote.outage import Outage, PatientConnector
from upcard_server.workers.remote.sweeper import MAX_ATTEMPTS, Sweeper

pytestmark = pytest.mark.slow

JOBS = "SELECT status, attempts FROM procrastinate_jobs"
SILENCE = "UPDATE procrastinate_workers SET last_heartbeat = 'epoch'"


@contextmanager
def working(upcard, url, stderr=None, jobs=1, **env):
    env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / "cache"), **env}
    process = upcard.start("worker", "--db", url, "--jobs", jobs, env=env, stderr=stderr)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def served(postgres, tmp_path_factory):
    """A database with one worker."""
    url = postgres.new_database()
    with Database(url) as db, working(Upcard(tmp_path_factory.mktemp("worker")), url, jobs=2):
        yield db


@pytest.fixture
def db(postgres_url):
    with Database(postgres_url) as db:
        yield db


@pytest.fixture
def pool(db):
    with RemotePool(db, print) as pool:
        yield pool


class ByHand:
    """A worker's steps, to be taken one at a time."""

    def __init__(self, db, runner, manager):
        self._run, self._manager = runner.run, manager
        self._sweeper = Sweeper(Queue(db), manager, "by hand")
        self._id = runner.run(manager.register_worker())

    def take(self):
        self._run(self._manager.update_heartbeat(self._id))
        return self._run(self._manager.fetch_job(None, self._id))

    def sweep(self):
        self._run(self._sweeper.sweep())

    def reclaim(self, running):
        self._run(self._sweeper.reclaim(self._id, running))


@pytest.fixture
def by_hand(db):
    app = App(connector=PatientConnector(db, Outage(print)))
    with asyncio.Runner() as runner:
        runner.run(app.connector.open_async())
        yield ByHand(db, runner, app.job_manager)
        runner.run(app.close_async())


def finish(pool):
    events = []
    wait_for(lambda: events.extend(pool.events(0.2)) or not pool.busy)
    return events


def run(db, job):
    with RemotePool(db, print) as pool:
        pool.submit(job)
        events = finish(pool)
    assert all(owner is job for owner, _ in events)
    return [event for _, event in events]


def queue_a_build(pool, upcard):
    job = BuildJob(resolve("random", upcard.folder))
    pool.submit(job)
    assert pool.events(0) == []
    return job


def sitting(db, first):
    bots = first, resolve("random", first.origin)
    plan = new_plan(bots, Settings(games=("66",), matches=8, move_time_ms=60_000))
    create_league(db, plan)
    return Sittings(db, plan, lambda entry: bots[entry.position], 1).next_job()


def folder_bot(upcard, build):
    upcard.bot("ada/bot")
    upcard.write("ada/bot.toml", f'run = "python bot.py"\nbuild = "{build}"')
    return resolve("ada", upcard.folder)


def test_a_check_gives_its_steps_through_a_worker(served, upcard):
    bot = resolve(upcard.bot("ada"), upcard.folder)
    *steps, done = run(served, CheckJob(bot, (GameSpec.built_in("66"),), 5000, 5000))
    assert done == Done()
    assert all(isinstance(step, CheckStep) and step.passed for step in steps)
    assert {"hello", "66"} <= {step.name for step in steps}


def test_a_worker_stores_matches_and_logs_and_plays_no_match_again(served, upcard):
    ada = upcard.bot("ada", r"turn.note('\0 \udce9 é')", setup="print('up')")
    job = sitting(served, resolve(ada, upcard.folder))
    for reports in (2, 0):
        events = run(served, job)
        stored = [n for event in events if isinstance(event, Stored) for n in event.numbers]
        assert sorted(stored) == [1, 3, 5, 7]
        assert [match.record.number for match in read_matches(served, job.league_id)] == [
            1,
            3,
            5,
            7,
        ]
        assert [e.log for e in events if isinstance(e, SeatReport) and e.started] == [""] * reports
        assert [log.text for log in read_logs(served, job.league_id, 0)] == ["up\n"]
        own, other = read_notes(served, job.league_id, 1)
        assert (set(own.values()), other) == ({"\0 \\udce9 é"}, {})


def test_a_bot_that_cannot_start_forfeits_through_a_worker_whatever_its_problem(served, upcard):
    bot = replace(resolve(upcard.bot("ada"), upcard.folder), problem="no \0 luck \udce9")
    job = sitting(served, bot)
    assert run(served, job)[-1] == Done()
    details = [match.record.forfeit.detail for match in read_matches(served, job.league_id)]
    assert len(details) == 4 and all("no ? luck ?" in detail for detail in details)


def test_a_seeded_duel_through_a_worker_equals_the_local_one(postgres_url, upcard):
    duel = ["duel", "greedy", "random", "--seed", 1, "--move-time", "1m"]
    with working(upcard, postgres_url):
        assert upcard.rows(*duel, "--workers", "--db", postgres_url) == upcard.rows(*duel)
    matches = upcard.rows("matches", "--deals", "--db", postgres_url)
    assert matches and matches == upcard.rows("matches", "--deals")


def test_shared_processes_on_a_worker_give_the_local_matches_and_their_logs(postgres_url, upcard):
    field = [upcard.bot("talker", setup="print('hello')"), "a=random", "b=random"]
    league = ["league", *field, "--game", "66", "--matches", 2, "--seed", 1, "--decks", "fresh"]
    with working(upcard, postgres_url):
        assert upcard.rows(*league, "--workers", "--db", postgres_url) == upcard.rows(*league)
    matches = upcard.inline.rows("matches", "--deals", "--db", postgres_url)
    assert len(matches) == 6 and matches == upcard.inline.rows("matches", "--deals")
    log = upcard.inline.run("logs", "talker", "--db", postgres_url).stdout
    assert log.startswith("== talker, against a") and "\nhello\n" in log


def test_a_build_that_fails_on_every_worker_is_reported_and_forfeits_nothing(served, upcard):
    bot = folder_bot(upcard, "echo no luck; false")
    failure, done = run(served, BuildJob(bot))
    assert isinstance(failure, BuildFailure) and "no luck" in failure.detail and done == Done()
    job = sitting(served, bot)
    assert "does not build now" in run(served, job)[-1].failure.message
    assert not list(read_matches(served, job.league_id))


def test_a_worker_without_a_bots_toolchain_passes_its_jobs_on(db, pool, postgres_url, upcard):
    tries = upcard.folder / "tries"
    bot, queue = folder_bot(upcard, f"echo >> {tries}; printenv COMPILER"), Queue(db)
    check, play = CheckJob(bot, (GameSpec.built_in("66"),), 5000, 5000), sitting(db, bot)
    passed_on = "SELECT count(*) FROM procrastinate_jobs WHERE queue_name = 'other'"

    def while_other_lives(condition):
        wait_for(lambda: queue.offer(Offer("other", 1, False)) or condition())

    with working(upcard, postgres_url):
        pool.submit(check)
        pool.submit(play)
        while_other_lives(lambda: pool.events(0.1) or execute(postgres_url, passed_on) == [(2,)])
        assert pool.busy == 2
        assert tries.read_text() == "\n", "a sitting need not wait for a build that has failed"
        with working(upcard, postgres_url, COMPILER="yes", UPCARD_CACHE=str(upcard.folder / "b")):
            while_other_lives(lambda: len(queue.offers()) == 3)
            queue.leave("other")
            events = [event for _, event in finish(pool)]
    assert {event.passed for event in events if isinstance(event, CheckStep)} == {True}
    assert [event for event in events if isinstance(event, Done)] == [Done()] * 2
    assert [match.record.forfeit for match in read_matches(db, play.league_id)] == [None] * 4


def test_a_build_has_failed_once_every_worker_has_tried_it(db, pool, postgres_url, upcard):
    tries = upcard.folder / "tries"
    with (
        working(upcard, postgres_url, WHO="a"),
        working(upcard, postgres_url, WHO="b", UPCARD_CACHE=str(upcard.folder / "b")),
    ):
        wait_for(lambda: len(Queue(db).offers()) == 2)
        failure, done = run(db, BuildJob(folder_bot(upcard, f"echo $WHO >> {tries}; false")))
    assert isinstance(failure, BuildFailure) and done == Done()
    assert sorted(tries.read_text().split()) == ["a", "b"]


def test_a_silent_worker_gets_its_try_at_a_build_until_a_sweep_gives_it_up(
    db, pool, postgres_url, upcard
):
    Queue(db).offer(Offer("silent", 1, False))
    execute(postgres_url, "UPDATE queue_worker SET renewed_at = 'epoch'")
    pool.submit(BuildJob(folder_bot(upcard, "false")))
    assert pool.events(0) == []
    with working(upcard, postgres_url):
        passed_on = "SELECT 1 FROM procrastinate_jobs WHERE queue_name = 'silent'"
        wait_for(lambda: execute(postgres_url, passed_on))
        failure, done = (event for _, event in finish(pool))
    assert isinstance(failure, BuildFailure) and done == Done()


def test_a_worker_applies_the_sandbox_of_a_job(served, upcard):
    try:
        require_sandbox()
    except InputError as error:
        unavailable(str(error))
    bot = folder_bot(upcard, f"test ! -e {upcard.folder}")
    assert isinstance(run(served, BuildJob(bot))[0], BuildFailure)
    assert run(served, BuildJob(sandboxed(bot, Limits()))) == [Done()]


def test_a_worker_with_no_sandbox_leaves_such_jobs_and_says_why(db, postgres_url, upcard):
    said, bot = [], resolve("random", upcard.folder)
    plain = BuildJob(bot)
    with working(upcard, postgres_url, subprocess.PIPE, PATH="/nowhere") as worker:
        assert "Sandboxed jobs are left to other workers" in worker.stderr.readline()
        with RemotePool(db, said.append) as pool:
            pool.submit(BuildJob(replace(bot, sandbox=Limits())))
            pool.submit(plain)
            assert wait_for(lambda: pool.events(0.2)) == [(plain, Done())]
            wait_for(lambda: pool.events(0.2) or "whose sandbox works" in "".join(said))
            wait_for(lambda: execute(postgres_url, JOBS) == [("todo", 0)])


def test_a_withdrawn_job_is_cut_short_and_sigterm_hands_a_job_back(pool, postgres_url, upcard):
    started = upcard.folder / "started"
    job = BuildJob(folder_bot(upcard, f"touch {started}; sleep 200"))
    with working(upcard, postgres_url) as worker:
        for _ in range(2):
            list(pool.stop())
            pool.submit(job)
            wait_for(lambda: pool.events(0.1) or started.exists())
            started.unlink()
        worker.send_signal(signal.SIGTERM)
        assert worker.wait(30) == 0
        assert pool.events(0) == []
        assert execute(postgres_url, JOBS) == [("todo", 1)]


def test_a_worker_that_cannot_store_says_why_and_hands_its_job_back(db, pool, postgres_url, upcard):
    job = sitting(db, resolve(upcard.bot("ada"), upcard.folder))
    execute(postgres_url, "ALTER TABLE record RENAME TO elsewhere")
    with working(upcard, postgres_url, subprocess.PIPE) as worker:
        pool.submit(job)
        assert pool.events(0) == []
        assert worker.wait(60) == 2
        said = worker.stderr.read()
    assert '"record" does not exist' in said and job.terms.secret.hex() not in said
    assert execute(postgres_url, JOBS) == [("todo", 1)]


def test_a_silent_workers_job_goes_to_others_but_not_for_ever(pool, by_hand, postgres_url, upcard):
    job = queue_a_build(pool, upcard)
    for _ in range(MAX_ATTEMPTS):
        assert pool.events(0) == []
        assert by_hand.take()
        by_hand.sweep()
        assert by_hand.take() is None
        execute(postgres_url, SILENCE)
        by_hand.sweep()
    assert execute(postgres_url, JOBS) == []
    assert finish(pool) == [(job, Done(WORKER_LOST))]


def test_a_job_withdrawn_from_a_dead_worker_is_deleted(pool, by_hand, postgres_url, upcard):
    queue_a_build(pool, upcard)
    assert by_hand.take()
    pool.stop()
    execute(postgres_url, SILENCE)
    by_hand.sweep()
    assert execute(postgres_url, JOBS) == []


def test_a_job_that_a_worker_holds_without_knowing_is_retried(pool, by_hand, postgres_url, upcard):
    queue_a_build(pool, upcard)
    taken = by_hand.take()
    for running in ([], [taken.id], [taken.id], []):
        by_hand.reclaim(running)
        assert execute(postgres_url, JOBS) == [("doing", 0)]
    by_hand.reclaim([])
    assert execute(postgres_url, JOBS) == [("todo", 1)]


def test_a_silent_coordinators_job_is_dropped_and_queued_again_if_it_wakes(
    db, by_hand, postgres_url, upcard
):
    with RemotePool(db, print) as pool:
        queue_a_build(pool, upcard)
        by_hand.sweep()
        assert execute(postgres_url, JOBS) == [("todo", 0)]
        execute(postgres_url, "UPDATE queue_ticket SET renewed_at = 'epoch'")
        by_hand.sweep()
        assert execute(postgres_url, JOBS) == []
        wait_for(lambda: pool.events(0.1) or execute(postgres_url, JOBS))
    assert execute(postgres_url, JOBS) == []


def test_a_job_that_ran_twice_keeps_its_first_outcome(db):
    queue = Queue(db)
    job = queue.put("plain")
    queue.report(job, [1, 2])
    queue.report(job, [3], '"first"')
    queue.report(job, [4], '"second"')
    assert queue.progress({job: 1}) == [(job, [2, 3], "first")]


def test_size_follows_the_live_workers(db, pool, postgres_url):
    assert pool.size == 2
    Queue(db).offer(Offer("a", 8, True))
    wait_for(lambda: pool.events(0.1) or pool.size == 12)
    execute(postgres_url, "UPDATE queue_worker SET renewed_at = 'epoch'")
    wait_for(lambda: pool.events(0.1) or pool.size == 2)


def test_an_edited_bot_is_not_sent(db, upcard):
    job = BuildJob(folder_bot(upcard, "true"))
    upcard.write("ada/bot.py", "edited")
    [done] = run(db, job)
    assert (done.failure.kind, done.failure.bot) == ("changed", "ada")


def test_a_coordinator_gives_up_on_an_outage_past_its_limit(monkeypatch):
    monkeypatch.setattr(coordinator, "OUTAGE_SECONDS", 0.6)
    with Postgres() as server, Database(server.new_database()) as db:
        server.kill()
        with RemotePool(db, print) as pool:
            assert pool.events(0) == []
            with pytest.raises(DatabaseUnavailable, match="PostgreSQL is running"):
                pool.events(30)


@pytest.mark.parametrize("news", ["stored matches", "a failed build"])
def test_a_league_outlives_an_outage_that_begins_just_after_news_from_a_worker(tmp_path, news):
    class DyingPool(RemotePool):
        """Each job ends at once, with no worker, and the server dies as the first does."""

        jobs, size = [], 1

        def submit(self, job):
            self.jobs.append(job)
            super().submit(job)

        def events(self, timeout):
            job = self._unsent.pop()
            if len(self.jobs) == 1:
                server.kill()
            if news == "a failed build":
                return [(job, BuildFailure("a", "no compiler")), (job, Done())]
            return [(job, Stored([number for number, _ in job.matches])), (job, Done())]

    def progress(played, scheduled):
        told.append(played)
        # As a duel's progress bar does.
        list(read_matches(db, plan.league.id))

    told, bots = [], [replace(resolve("random", tmp_path), name=name) for name in "ab"]
    plan = new_plan(bots, Settings(games=("66",), matches=8))
    with Postgres() as server, Database(server.new_database()) as db, DyingPool(db, print) as pool:
        create_league(db, plan)
        sittings = Sittings(db, plan, lambda entry: bots[entry.position], 1, progress=progress)
        Dispatcher(db, pool, threading.Event(), print).run(sittings)
    assert sorted(number for job in pool.jobs for number, _ in job.matches) == [*range(1, 9)]
    assert told == ([4, 8] if news == "stored matches" else [])


def test_a_connection_that_is_lost_as_a_job_is_queued_is_an_outage(db, postgres_url):
    execute(
        postgres_url,
        """CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END';
        CREATE TRIGGER hang_up BEFORE INSERT ON procrastinate_jobs EXECUTE FUNCTION hang_up()""",
    )
    queue = Queue(db)
    with pytest.raises(DatabaseUnavailable):
        queue.put("plain")
    execute(postgres_url, "DROP TRIGGER hang_up ON procrastinate_jobs")
    job = queue.put("plain")
    assert execute(postgres_url, "SELECT job_id FROM queue_ticket") == [(job,)]


def test_workers_refuse_sqlite_and_commands_with_the_fix(upcard, postgres_url):
    assert "--db postgresql://" in upcard.refusal("worker")
    assert "--db postgresql://" in upcard.refusal("league", "--workers")
    assert "--db postgresql://" in upcard.refusal("duel", "greedy", "random", "--workers")
    words = upcard.refusal("league", "random", "ada=true", "--workers", "--db", postgres_url)
    assert "bot.toml" in words
    assert list(upcard.folder.iterdir()) == []
