"""The coordinator's pool and the queue, with a real worker where a job has to run."""

import os
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import pytest

from tests.harness import Upcard, unavailable, wait_for
from tests.postgres import Postgres, execute
from upcard_server.bots.build import BotChanged, BuildFailed
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import require_sandbox, sandboxed
from upcard_server.check.step import CheckStep
from upcard_server.errors import InputError
from upcard_server.league import schedule
from upcard_server.league.entries import new_plan
from upcard_server.league.settings import Settings
from upcard_server.limits import Limits
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import create_league
from upcard_server.store.matches import read_logs, read_matches
from upcard_server.store.queue import MAX_ATTEMPTS, Queue
from upcard_server.workers.jobs import BuildJob, CheckJob, Done, SeatReport, WorkerLost
from upcard_server.workers.pool import open_pool
from upcard_server.workers.recording import sitting_job, store_events
from upcard_server.workers.remote import coordinator as remote
from upcard_server.workers.remote.messages import item_to_json

GIVEN_UP = [item_to_json(Done(WorkerLost()))]


@contextmanager
def working(upcard, url, stderr=None, **env):
    env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / "cache"), **env}
    process = upcard.start("worker", "--db", url, "--jobs", "1", env=env, stderr=stderr)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def served(postgres, tmp_path_factory):
    """A database with one worker."""
    url = postgres.new_database()
    with Database(url) as db, working(Upcard(tmp_path_factory.mktemp("worker")), url):
        yield db


@pytest.fixture
def db(postgres_url):
    with Database(postgres_url) as db:
        yield db


def finish(pool, job):
    news = []
    wait_for(lambda: news.extend(pool.events(0.2)) or not pool.busy)
    assert all(told is job for told, _ in news)
    return [item for _, item in news]


def run(db, job):
    with open_pool(db, 1, remote=True) as pool:
        pool.submit(job)
        return finish(pool, job)


def sitting(db, first):
    bots = first, resolve("random", first.origin)
    plan = new_plan(bots, Settings(games=("66",), matches=8, move_time_ms=60_000))
    create_league(db, plan)
    return sitting_job(plan.league, next(schedule.blocks(plan, bytearray(plan.size + 1), 1)), bots)


def folder_bot(upcard, build):
    upcard.bot("ada/bot")
    upcard.write("ada/bot.toml", f'run = "python bot.py"\nbuild = "{build}"')
    return resolve("ada", upcard.folder)


def test_a_check_gives_its_steps_through_a_worker(served, upcard):
    bot = resolve(upcard.bot("ada"), upcard.folder)
    *steps, done = run(served, CheckJob(bot, ("66",), 5000, 5000))
    assert done == Done()
    assert all(isinstance(step, CheckStep) and step.passed for step in steps)
    assert {"hello", "66"} <= {step.name for step in steps}


def test_a_worker_stores_matches_and_logs_and_plays_no_match_again(served, upcard):
    job = sitting(served, resolve(upcard.bot("ada", setup="print('up')"), upcard.folder))
    for reports in (2, 0):
        items = run(served, job)
        assert sorted(store_events(served, [(job, item) for item in items])) == [1, 3, 5, 7]
        assert sum(isinstance(item, SeatReport) and item.started for item in items) == reports
        assert [log.text for log in read_logs(served, job.league_id, 0)] == ["up\n"]


def test_a_build_that_fails_on_every_worker_is_reported_and_forfeits_nothing(served, upcard):
    bot = folder_bot(upcard, "echo no luck; false")
    failure, done = run(served, BuildJob(bot))
    assert isinstance(failure, BuildFailed) and "no luck" in str(failure) and done == Done()
    job = sitting(served, bot)
    assert "no worker can build it" in str(run(served, job)[-1].error)
    assert not list(read_matches(served, job.league_id))


def test_a_worker_without_a_bots_toolchain_passes_its_jobs_on(db, postgres_url, upcard):
    bot, queue = folder_bot(upcard, "printenv COMPILER"), Queue(db)
    play, check = sitting(db, bot), CheckJob(bot, ("66",), 5000, 5000)
    passed_on = "SELECT count(*) FROM procrastinate_jobs WHERE args->'tried' <> '[]'"
    other = queue.beat(None, 1, False)
    with working(upcard, postgres_url), open_pool(db, 1, True) as pool:
        pool.submit(play)
        pool.submit(check)

        def both_passed_on():
            assert pool.events(0.1) == []
            queue.beat(other, 1, False)
            return execute(postgres_url, passed_on) == [(2,)]

        wait_for(both_passed_on)
        with working(upcard, postgres_url, COMPILER="yes", UPCARD_CACHE=str(upcard.folder / "b")):
            wait_for(lambda: queue.beat(other, 1, False) and queue.slots().total == 3)
            queue.leave(other)
            news = []
            wait_for(lambda: news.extend(pool.events(0.2)) or not pool.busy)
    assert all(item.passed for _, item in news if isinstance(item, CheckStep))
    assert [item for _, item in news if isinstance(item, Done)] == [Done()] * 2
    assert [match.record.forfeit for match in read_matches(db, play.league_id)] == [None] * 4


def test_a_worker_applies_the_sandbox_of_a_job(served, upcard):
    try:
        require_sandbox()
    except InputError as error:
        unavailable(str(error))
    bot = folder_bot(upcard, f"test ! -e {upcard.folder}")
    assert isinstance(run(served, BuildJob(bot))[0], BuildFailed)
    assert run(served, BuildJob(sandboxed(bot, Limits()))) == [Done()]


def test_a_worker_with_no_sandbox_leaves_such_jobs_and_says_why(db, postgres_url, upcard):
    said, bot = [], resolve("random", upcard.folder)
    plain = BuildJob(bot)
    with working(upcard, postgres_url, subprocess.PIPE, PATH="/nowhere") as worker:
        assert "Sandboxed jobs are left to other workers" in worker.stderr.readline()
        with open_pool(db, 1, True, said.append) as pool:
            pool.submit(BuildJob(replace(bot, sandbox=Limits())))
            pool.submit(plain)
            assert wait_for(lambda: pool.events(0.2)) == [(plain, Done())]
            wait_for(lambda: pool.events(0.2) or "whose sandbox works" in "".join(said))
            assert execute(postgres_url, "SELECT attempts FROM procrastinate_jobs") == [(0,)]


def test_a_withdrawn_job_is_cut_short_and_sigterm_hands_a_job_back(db, postgres_url, upcard):
    started = upcard.folder / "started"
    job = BuildJob(folder_bot(upcard, f"touch {started}; sleep 200"))
    with working(upcard, postgres_url) as worker, open_pool(db, 1, True) as pool:
        for _ in range(2):
            list(pool.stop())
            pool.submit(job)
            wait_for(lambda: pool.events(0.1) or started.exists())
            started.unlink()
        worker.send_signal(signal.SIGTERM)
        assert worker.wait(30) == 0
        assert pool.events(0) == []
        assert execute(postgres_url, "SELECT status FROM procrastinate_jobs") == [("todo",)]


def test_a_silent_workers_job_goes_to_others_but_not_for_ever(db, postgres_url, upcard):
    queue, job = Queue(db), BuildJob(resolve("random", upcard.folder))
    with open_pool(db, 1, True) as pool:
        pool.submit(job)
        for _ in range(MAX_ATTEMPTS):
            assert pool.events(0) == []
            worker = queue.beat(None, 1, False)
            assert queue.take(worker, False)
            queue.sweep(GIVEN_UP)
            assert queue.take(worker, False) is None
            execute(postgres_url, "UPDATE procrastinate_workers SET last_heartbeat = 'epoch'")
            queue.sweep(GIVEN_UP)
            assert queue.take(worker, False) is None
        assert isinstance(finish(pool, job)[0].error, WorkerLost)


def test_a_silent_coordinators_job_is_dropped_and_queued_again_if_it_wakes(
    db, postgres_url, upcard
):
    with open_pool(db, 1, True) as pool:
        pool.submit(BuildJob(resolve("random", upcard.folder)))
        pool.events(0)
        execute(postgres_url, "UPDATE queue_ticket SET renewed_at = 'epoch'")
        Queue(db).sweep(GIVEN_UP)
        assert execute(postgres_url, "SELECT id FROM procrastinate_jobs") == []
        wait_for(lambda: pool.events(0.1) or execute(postgres_url, "TABLE procrastinate_jobs"))
    assert execute(postgres_url, "TABLE procrastinate_jobs") == []


def test_size_follows_the_live_workers(db):
    with open_pool(db, 1, True) as pool:
        assert pool.size == 2
        Queue(db).beat(None, 8, True)
        wait_for(lambda: pool.events(0.1) or pool.size == 12)


def test_an_edited_bot_is_not_sent(db, upcard):
    job = BuildJob(folder_bot(upcard, "true"))
    upcard.write("ada/bot.py", "edited")
    assert isinstance(run(db, job)[0].error, BotChanged)


def test_a_coordinator_gives_up_on_an_outage_past_its_limit(monkeypatch):
    monkeypatch.setattr(remote, "OUTAGE_SECONDS", 0.6)
    with Postgres() as server, Database(server.new_database()) as db:
        server.kill()
        with open_pool(db, 1, True) as pool:
            assert pool.events(0) == []
            with pytest.raises(DatabaseUnavailable, match="PostgreSQL is running"):
                pool.events(30)
