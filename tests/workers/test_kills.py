"""A league through two workers, of which each test kills one part in mid-play."""

import json
import os
import signal
import time
from contextlib import ExitStack

import pytest

from tests.harness import Upcard, wait_for
from tests.postgres import Postgres, execute
from upcard_server.store.queue import STALLED_SECONDS

pytestmark = pytest.mark.slow

MATCHES = 48
LEAGUE = ["league", "gated.py", "random", "--seed", "1", "--move-time", "5m", "--tables", "1"]
LEAGUE += ["--matches", MATCHES // 2]
RESUME = ["resume", "--workers", "--format", "json"]
DOING = "procrastinate_jobs WHERE status = 'doing'"
# Each match needs a pass, so the league is sure to be in mid-play at each kill.
GATE = """
    gate, seen = os.environ.get("GATE"), set()
    def take_pass():
        while gate and not os.path.exists(f"{gate}/open"):
            for name in os.listdir(f"{gate}/passes"):
                try:
                    return os.rename(f"{gate}/passes/{name}", f"{gate}/used/{name}")
                except FileNotFoundError:
                    pass
            time.sleep(0.02)
"""


def write_bot(upcard):
    upcard.bot("gated", "if turn.match_id not in seen: seen.add(turn.match_id); take_pass()", GATE)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The standings and matches of the same league on one machine."""
    upcard = Upcard(tmp_path_factory.mktemp("unbroken"))
    write_bot(upcard)
    return upcard.rows(*LEAGUE), upcard.rows("matches", "--deals")


class Cluster:
    """The processes "league", "a" and "b". Four matches are stored, and both workers have a job."""

    def __init__(self, upcard, server, stack, unbroken):
        self.upcard, self.server, self._stack, self._unbroken = upcard, server, stack, unbroken
        self.url, self.processes, self._passes = server.new_database(), {}, 0
        write_bot(upcard)
        for name in ("passes", "used"):
            (upcard.folder / name).mkdir()
        self.start("league", *LEAGUE, "--workers", "--format", "json")
        wait_for(lambda: "Waiting for a worker" in self.said("league"))
        for name in "ab":
            self.start(name, "worker", "--jobs", "1")
        self.let_play(4)
        wait_for(lambda: self.count("match") == 4 and self.count(DOING) == 2)

    def start(self, name, *args):
        folder = self.upcard.folder
        env = {"UPCARD_CACHE": str(folder / name), "UPCARD_DB": self.url, "GATE": str(folder)}
        log = self._stack.enter_context((folder / f"{name}.log").open("w"))
        process = self.upcard.start(*args, env={**os.environ, **env}, stderr=log)
        self.processes[name] = self._stack.enter_context(process)
        self._stack.callback(process.kill)

    def said(self, name):
        return (self.upcard.folder / f"{name}.log").read_text()

    def count(self, rows):
        return execute(self.url, f"SELECT count(*) FROM {rows}")[0][0]

    def let_play(self, matches):
        passes = self.upcard.folder / "passes"
        for _ in range(matches):
            self._passes += 1
            (passes / str(self._passes)).touch()
        wait_for(lambda: not any(passes.iterdir()))

    def assert_ends_as_if_unbroken(self, coordinator="league"):
        (self.upcard.folder / "open").touch()
        output = self.processes[coordinator].communicate(timeout=100)[0]
        assert self.processes[coordinator].returncode == 0, self.said(coordinator)
        wait_for(lambda: self.count("procrastinate_jobs") == self.count("queue_ticket") == 0)
        self.processes["b"].send_signal(signal.SIGTERM)
        assert self.processes["b"].wait(30) == 0
        assert "Traceback" not in "".join(map(self.said, self.processes))
        matches = self.upcard.rows("matches", "--deals", "--db", self.url)
        assert (json.loads(output), matches) == self._unbroken
        assert [match["forfeit"] for match in matches] == [None] * MATCHES
        self.upcard.run("verify", "--db", self.url)


@pytest.fixture
def cluster(upcard, unbroken):
    with Postgres() as server, ExitStack() as stack:
        yield Cluster(upcard, server, stack, unbroken)


def test_a_killed_workers_job_goes_to_the_other(cluster):
    cluster.processes["a"].kill()
    cluster.assert_ends_as_if_unbroken()


def test_a_worker_that_is_stopped_hands_its_job_to_the_other(cluster):
    cluster.processes["a"].send_signal(signal.SIGTERM)
    assert cluster.processes["a"].wait(30) == 0
    assert cluster.count(DOING) == 1
    cluster.assert_ends_as_if_unbroken()


def test_a_worker_that_was_taken_for_dead_works_on_when_it_wakes(cluster):
    cluster.processes["b"].send_signal(signal.SIGSTOP)
    wait_for(lambda: cluster.count("procrastinate_jobs WHERE attempts > 0"))
    cluster.processes["b"].send_signal(signal.SIGCONT)
    cluster.processes["a"].send_signal(signal.SIGTERM)
    cluster.assert_ends_as_if_unbroken()


def test_a_killed_leagues_jobs_play_on_until_they_are_dropped_and_resume_plays_the_rest(cluster):
    cluster.processes["league"].kill()
    cluster.let_play(4)
    wait_for(lambda: cluster.count("match") == 8)
    execute(cluster.url, "UPDATE queue_ticket SET renewed_at = 'epoch'")
    wait_for(lambda: cluster.count("procrastinate_jobs") == 0)
    cluster.start("resume", *RESUME)
    cluster.assert_ends_as_if_unbroken("resume")


def test_a_league_is_resumed_while_its_old_jobs_still_play(cluster):
    cluster.processes["league"].kill()
    [(last,)] = execute(cluster.url, "SELECT max(job_id) FROM queue_ticket")
    cluster.start("resume", *RESUME)
    wait_for(lambda: cluster.count(f"queue_ticket WHERE job_id > {last}"))
    execute(cluster.url, f"UPDATE queue_ticket SET renewed_at = 'epoch' WHERE job_id <= {last}")
    cluster.assert_ends_as_if_unbroken("resume")


def test_a_league_that_is_stopped_withdraws_its_jobs(cluster):
    cluster.processes["league"].send_signal(signal.SIGTERM)
    assert cluster.processes["league"].wait(30) == 128 + signal.SIGTERM
    assert cluster.count("queue_ticket") == 0
    wait_for(lambda: cluster.count("procrastinate_jobs") == 0)
    assert cluster.count("match") == 4
    cluster.start("resume", *RESUME)
    cluster.assert_ends_as_if_unbroken("resume")


def test_matches_that_end_in_an_outage_are_stored_after_it_and_nobody_is_taken_for_dead(cluster):
    cluster.server.kill()
    cluster.let_play(2)
    wait_for(lambda: all("Trying again" in cluster.said(name) for name in cluster.processes))
    time.sleep(STALLED_SECONDS)
    cluster.server.start()
    wait_for(lambda: cluster.count("match") == 6)
    # The sweeps have begun again once they drop this.
    execute(cluster.url, "INSERT INTO queue_ticket (job_id, renewed_at) VALUES (0, 'epoch')")
    wait_for(lambda: not cluster.count("queue_ticket WHERE job_id = 0"))
    assert cluster.count(f"{DOING} AND attempts = 0") == 2
    cluster.assert_ends_as_if_unbroken()


def test_a_worker_that_is_stopped_in_an_outage_waits_to_store_its_matches(cluster):
    cluster.server.kill()
    cluster.let_play(2)
    wait_for(lambda: all("Trying again" in cluster.said(name) for name in "ab"))
    for name in "ab":
        cluster.processes[name].send_signal(signal.SIGTERM)
    cluster.server.start()
    assert [cluster.processes[name].wait(30) for name in "ab"] == [0, 0]
    assert (cluster.count("match"), cluster.count(DOING)) == (6, 0)
    assert "Traceback" not in cluster.said("a") + cluster.said("b")
