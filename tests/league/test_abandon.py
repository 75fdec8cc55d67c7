"""A league that cannot go on can be closed, and until then it is named as what is in the way."""

import shutil

import httpx
import pytest

from tests.cli.test_resume import forget
from tests.harness import Upcard
from tests.league.stopping import LEAGUE, running, stored, write_stubborn
from tests.web.conftest import serving

TERMS = ["random", "--game", "66", "--matches", 4, "--seed", 1]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """L1 was stopped, its bot was then mended, and L2 has finished with the same seed."""
    upcard = Upcard(tmp_path_factory.mktemp("abandon"))
    upcard.run("league", upcard.bot("mine"), *TERMS, "--name", "Stopped")
    forget(upcard, "number > 3")
    upcard.ending = upcard.run("league", upcard.bot("mine", "pass"), *TERMS).stderr
    return upcard


@pytest.fixture
def stuck(template, upcard):
    shutil.copy(template.folder / "upcard.db", upcard.folder)
    return upcard


def test_every_way_to_the_secret_names_the_league_that_is_in_the_way(template, stuck):
    named = "Stopped (L1) has the same seed and is not finished"
    assert named in template.ending
    assert named in stuck.refusal("export", "L2", "--out", "two.jsonl")
    assert named in stuck.run("report", "L2", "--out", "site").stdout
    assert [row["secret"] for row in stuck.rows("leagues")] == [None, None]
    with serving(stuck) as url, httpx.Client(base_url=url, trust_env=False) as site:
        for path in (
            "/leagues/L2",
            "/matches/L2-1",
            "/leagues/L2/bots/0",
            "/api/v1/leagues/L2/export",
        ):
            assert named in site.get(path).text, path
    assert "upcard abandon L1" in stuck.refusal("resume", "L1")


def test_abandoning_keeps_the_matches_and_frees_the_seed(stuck):
    before = stuck.rows("matches", "L1", "--deals"), stuck.rows("standings", "L1")
    for _ in range(2):
        assert "closed, with 3 of 4 matches" in stuck.run("abandon", "Stopped").stdout
    assert (stuck.rows("matches", "L1", "--deals"), stuck.rows("standings", "L1")) == before
    assert [(bool(r["secret"]), r["abandoned"]) for r in stuck.rows("leagues")] == [
        (True, True),
        (True, False),
    ]
    assert "abandoned after 3 of 4" in stuck.run("standings", "L1").stdout
    stuck.run("export", "L2", "--out", "two.jsonl")
    stuck.run("export", "L1", "--out", "one.jsonl")
    for source in "L1", "one.jsonl":
        said = stuck.run("verify", source).stdout
        assert "ABANDONED after 3 of 4 matches" in said and "Verified as far as it goes" in said
    for args in ["L1"], ["L1", "--add", "greedy"]:
        assert "was abandoned" in stuck.refusal("resume", *args)


def test_only_a_named_unfinished_league_is_abandoned(stuck):
    assert "has finished" in stuck.refusal("abandon", "L2")
    assert "LEAGUE" in stuck.refusal("abandon")


@pytest.mark.slow
def test_a_league_that_is_still_running_stops_and_stores_nothing_more(upcard):
    write_stubborn(upcard)
    with running(upcard, *LEAGUE, "--jobs", "1") as run:
        run.reach("held")
        upcard.run("abandon", "L1")
        kept = stored(upcard.folder / "upcard.db")
        (upcard.folder / "hold").unlink()
        status, errors = run.end()
    assert status == 2 and "has been abandoned" in errors
    assert stored(upcard.folder / "upcard.db") == kept
    upcard.run("verify")
