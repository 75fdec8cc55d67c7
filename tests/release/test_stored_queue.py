"""A release's PostgreSQL database, with the jobs that a killed league left in its queue."""

import os
from contextlib import contextmanager

import pytest

from tests.postgres import execute
from tests.release.releases import ask, assert_same, running, with_shared_ranks

pytestmark = pytest.mark.slow


@pytest.fixture
def url(release, upcard, postgres_url):
    release.restore_postgres(upcard.folder, postgres_url)
    return postgres_url


@contextmanager
def working(upcard, url):
    """A worker with an empty cache, which must last and must leave quietly."""
    log = upcard.folder / "worker.log"
    env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / "the worker's cache")}
    with (
        log.open("w") as errors,
        running(upcard, "worker", "--jobs", 1, "--db", url, env=env, stderr=errors) as worker,
    ):
        yield
        assert worker.poll() is None, log.read_text()
    assert worker.returncode == 0 and "Traceback" not in log.read_text(), log.read_text()


def check_resume(release, upcard, url):
    result = upcard.rows("resume", "L1", "--workers", "--db", url)
    unbroken = release.answers["postgres"]
    assert_same(unbroken["matches"], upcard.rows("matches", "L1", "--deals", "--db", url))
    assert_same(with_shared_ranks(unbroken["result"]), result)
    upcard.run("verify", "L1", "--db", url)


def test_it_gives_the_rows_that_the_release_gave(release, upcard, url):
    released = release.answers["postgres"]["rows"]
    assert_same(released, {command: ask(upcard, command, "--db", url) for command in released})


def test_a_worker_resumes_it_to_the_matches_of_an_unbroken_run(release, upcard, url):
    with working(upcard, url):
        check_resume(release, upcard, url)


@pytest.mark.parametrize("age", ["0 seconds", "1 day"])
def test_the_jobs_left_in_the_queue_do_a_worker_no_harm(release, upcard, url, age):
    then = f"now() - interval '{age}'"
    execute(url, f"UPDATE queue_ticket SET renewed_at = {then}")
    execute(url, f"UPDATE procrastinate_workers SET last_heartbeat = {then}")
    with working(upcard, url):
        # This league's jobs queue behind the old ones, so the worker has met those by its end.
        upcard.run("league", "greedy", "random", "--matches", 2, "--workers", "--db", url)
        upcard.run("verify", "L2", "--db", url)
        unbroken = {match["id"]: match for match in release.answers["postgres"]["matches"]}
        matches = upcard.rows("matches", "L1", "--deals", "--db", url)
        assert_same([unbroken[match["id"]] for match in matches], matches)
        check_resume(release, upcard, url)
