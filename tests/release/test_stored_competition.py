"""A competition that a release left in mid-ladder carries on, and keeps its secrets."""

import re

import pytest

from tests.harness import require, wait_for
from tests.release.releases import assert_same, get, serving
from tests.web.competition_site import pass_the_deadline
from upcard_server.competition import state
from upcard_server.store.database import Database
from upcard_server.store.leagues import abandon_league

HOSTING = "--competition", "cup.toml", "--practice-port", 0, "--jobs", 1
COMPETITION = "/api/v1/competition"
PRINTS = {"Ada": "private to Ada", "Ada Lovelace": "private to Lovelace"}


@pytest.fixture(scope="module")
def site(stored):
    with serving(stored) as client:
        yield client


def check_privacy(release, site):
    tokens, ladder = release.answers["tokens"], release.answers["ladder"]
    for owner, number in release.answers["entrants"].items():
        own = f"{COMPETITION}/entrants/{number}"
        for path in (f"{own}/logs", f"{own}/forfeits", f"{own}/submissions/1/code"):
            statuses = {name: get(site, path, token).status_code for name, token in tokens.items()}
            assert statuses == {name: 200 if name in (owner, "host") else 403 for name in tokens}
            assert get(site, path).status_code == 401
        read = "".join(
            get(site, f"{own}/{end}", tokens[owner]).text for end in ("logs", "forfeits")
        )
        for author, words in PRINTS.items():
            assert (words in read) == (author == owner), (owner, words)
        # The first league has a bot that is named like a version of Ada's, and is not hers.
        assert "flaky says" not in read

    forfeits = release.answers["api"]["Ada"]
    (forfeit, *_) = forfeits[f"competition/entrants/{release.answers['entrants']['Ada']}/forfeits"]
    public = [f"/matches/{forfeit['match']}", f"/api/v1/matches/{forfeit['match']}"]
    for path in [*public, f"/api/v1/leagues/{ladder}/matches", f"/leagues/{ladder}/matches"]:
        page = get(site, path).raise_for_status().text
        assert "private to" not in page and "nonsense" not in page, path


def test_the_api_answers_everybody_as_the_release_did(release, site):
    for name, released in release.answers["api"].items():
        token = release.answers["tokens"].get(name)
        today = {path: get(site, f"/api/v1/{path}", token).json() for path in released}
        assert_same(released, today)


def test_logs_forfeits_and_code_open_for_their_owner_and_the_host_alone(release, site):
    check_privacy(release, site)


@pytest.mark.slow
def test_disqualifying_and_reinstating_touch_only_that_entrants_versions(release, restored):
    def rated():
        league = get(site, f"/api/v1/leagues/{release.answers['ladder']}").json()
        return {entry["name"] for entry in league["entries"] if not entry["excluded"]}

    with serving(restored) as site:
        before = rated()
        restored.run("host", "disqualify", "Ada")
        assert before - rated() == {"Ada #3"}
        restored.run("host", "disqualify", "Ada", "--undo")
        assert rated() == before


def test_a_ladder_verifies_after_a_rename_and_a_removal(release, restored):
    ladder = release.answers["ladder"]
    before = restored.rows("matches", ladder)
    restored.run("host", "rename", "Ada", "Zed")
    assert "--yes" in restored.refusal("host", "remove", "Ada Lovelace")
    restored.run("host", "remove", "Ada Lovelace", "--yes")
    assert len(restored.rows("matches", ladder)) == len(before)
    with Database(str(restored.folder / "upcard.db")) as db:
        pass_the_deadline(db)
        abandon_league(db, state.required(db).ladder_id)
    restored.run("export", ladder, "--out", "ladder.jsonl")
    exported = (restored.folder / "ladder.jsonl").read_text("utf-8")
    assert '"Zed #3"' in exported
    assert not re.search('"Ada( Lovelace)? #', exported)
    restored.run("verify", "ladder.jsonl")


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_served_again_it_finishes_its_stages_and_goes_on_to_the_final(release, restored):
    require("bwrap")
    tokens, ladder = release.answers["tokens"], release.answers["ladder"]
    unbroken = release.answers["unbroken ladder"]
    assert len(release.answers["rows"][f"matches {ladder} --deals --format json"]) < len(unbroken)

    def stages_are_stored(site):
        rows = get(site, f"/api/v1/leagues/{ladder}/matches?size=500").json()["matches"]
        return {match["id"] for match in unbroken} <= {match["id"] for match in rows}

    with serving(restored, *HOSTING) as site:
        assert_same(release.answers["api"][""]["competition"], get(site, COMPETITION).json())
        wait_for(lambda: stages_are_stored(site), 120, pause=1)
        assert_same(unbroken, restored.rows("matches", ladder, "--deals")[: len(unbroken)])
        restored.run("submit", "ada.py", "--server", site.base_url, "--token", tokens["Ada"])
        check_privacy(release, site)

    file = restored.folder / "cup.toml"
    file.write_text(file.read_text().replace("2999-01-01", "2002-01-01"))
    with serving(restored, *HOSTING) as site:
        wait_for(lambda: get(site, COMPETITION).json()["phase"] == "finished", 250, pause=0.5)
        check_privacy(release, site)
    results = restored.rows("host", "results")
    assert {row["entrant"]: row["version"] for row in results if row["status"] == "final"} == {
        "Ada": 4,
        "Ada Lovelace": 1,
        "Cy": 1,
        "random": 1,
    }
    restored.run("verify", "Cup ladder")
    restored.run("verify", "Cup final")
