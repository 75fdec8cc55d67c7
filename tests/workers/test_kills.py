"""A league through two workers, in which every part is killed in turn."""

import json
import os
import signal
from contextlib import ExitStack

from tests.harness import wait_for
from tests.postgres import Postgres, execute

MATCHES = 48
LEAGUE = ["league", "gated.py", "random", "--seed", "1", "--move-time", "5m", "--tables", "1"]
LEAGUE += ["--matches", MATCHES // 2]


def test_a_league_outlives_a_worker_its_own_process_and_the_database(upcard):
    # Each match needs a pass, so the league is sure to be in mid-play at each kill.
    passes, used = upcard.folder / "passes", upcard.folder / "used"
    passes.mkdir()
    used.mkdir()
    setup = f"""
        seen = set()
        def take_pass():
            while not os.path.exists("{upcard.folder}/open"):
                for name in os.listdir("{passes}"):
                    try:
                        return os.rename("{passes}/" + name, "{used}/" + name)
                    except FileNotFoundError:
                        pass
                time.sleep(0.02)
    """
    upcard.bot("gated", "if turn.match_id not in seen: seen.add(turn.match_id); take_pass()", setup)

    def let_play(label, matches):
        for number in range(matches):
            (passes / f"{label}{number}").touch()
        wait_for(lambda: not any(passes.iterdir()))

    with Postgres() as server, ExitStack() as stack:
        url = server.new_database()

        def start(name, *args):
            env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / name), "UPCARD_DB": url}
            log = stack.enter_context((upcard.folder / f"{name}.log").open("w"))
            process = stack.enter_context(upcard.start(*args, env=env, stderr=log))
            stack.callback(process.kill)
            return process

        def said(name):
            return (upcard.folder / f"{name}.log").read_text()

        def count(rows):
            return execute(url, f"SELECT count(*) FROM {rows}")[0][0]

        league = start("league", *LEAGUE, "--workers")
        wait_for(lambda: "Waiting for a worker" in said("league"))
        doomed, survivor = (start(name, "worker", "--jobs", "1") for name in "ab")
        let_play("first", 4)
        wait_for(lambda: count("match") == 4)
        wait_for(lambda: count("procrastinate_jobs WHERE status = 'doing'") == 2)

        league.kill()
        let_play("alone", 4)
        wait_for(lambda: count("match") == 8)
        old = [ticket for (ticket,) in execute(url, "SELECT id FROM queue_ticket")]
        is_old = f"queue_ticket.id = ANY(ARRAY{old}::text[])"
        resumed = start("resume", "resume", "--workers", "--format", "json")
        wait_for(lambda: count(f"queue_ticket WHERE NOT {is_old}"))

        server.kill()
        let_play("dark", 2)
        wait_for(lambda: all("Trying again" in said(name) for name in ("a", "b", "resume")))
        server.start()
        wait_for(lambda: count("match") == 10)

        # The dead league's jobs run out now, so that the worker dies with a job that matters.
        execute(url, f"UPDATE queue_ticket SET renewed_at = 'epoch' WHERE {is_old}")
        jobs = "procrastinate_jobs JOIN queue_ticket ON job_id = procrastinate_jobs.id"
        wait_for(lambda: count(f"{jobs} WHERE status = 'doing' AND NOT {is_old}") == 2)
        doomed.kill()
        (upcard.folder / "open").touch()
        standings = json.loads(resumed.communicate(timeout=100)[0])
        assert resumed.returncode == 0, said("resume")
        assert count("procrastinate_jobs") == 0
        survivor.send_signal(signal.SIGTERM)
        assert survivor.wait(30) == 0
        assert "Traceback" not in said("b") + said("resume")

        assert standings == upcard.rows(*LEAGUE)
        matches = upcard.rows("matches", "--deals", "--db", url)
        assert matches == upcard.rows("matches", "--deals")
        assert [match["forfeit"] for match in matches] == [None] * MATCHES
        upcard.run("verify", "--db", url)


def test_workers_refuse_sqlite_and_commands_with_the_fix(upcard, postgres_url):
    assert "--db postgresql://" in upcard.refusal("worker")
    assert "--db postgresql://" in upcard.refusal("league", "--workers")
    words = upcard.refusal("league", "random", "ada=true", "--workers", "--db", postgres_url)
    assert "bot.toml" in words
    assert list(upcard.folder.iterdir()) == []
