"""Remote workers, of which only some have a league's game."""

import os
from contextlib import ExitStack

from tests.harness import ROOT, wait_for
from upcard_server.store.database import Database
from upcard_server.store.queue import Queue

SOURCE = (ROOT / "tests/referee/awkward.py").read_text()


def test_a_worker_with_another_version_leaves_the_jobs_to_one_with_the_game(upcard, postgres_url):
    upcard.write("awkward.py", SOURCE)
    upcard.write("old/awkward.py", SOURCE + "# old\n")
    options = "--db", postgres_url

    def start(name, game):
        env = {**os.environ, "UPCARD_CACHE": str(upcard.folder / name)}
        log = stack.enter_context((upcard.folder / f"{name}.log").open("w"))
        worker = upcard.start("worker", "--jobs", 1, "--game", game, *options, env=env, stderr=log)
        stack.enter_context(worker)
        stack.callback(worker.kill)

    with Database(postgres_url) as db, ExitStack() as stack:
        start("lacking", "old/awkward.py")
        league = "league", "--game", "awkward.py:way=view", "--matches", 20, "--seed", 1
        refused = upcard.run(*league, "--workers", *options, status=2).stderr
        assert "no worker can play this" in refused and "add --game" in refused
        assert upcard.rows("matches", *options) == []

        start("able", "awkward.py")
        wait_for(lambda: len(Queue(db).offers()) == 2)
        said = upcard.run("resume", "L1", "--workers", *options, status=2).stderr
        matches = upcard.rows("matches", *options)
    assert "awkward.py, line 27" in said and f"dropped {20 - len(matches)} matches" in said
    assert matches and not any(match["forfeit"] for match in matches)
    assert (upcard.folder / "lacking.log").read_text().count("left to other workers, since") == 1
