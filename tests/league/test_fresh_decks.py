"""With fresh decks, no card that a bot or a reader has seen is ever dealt again."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import httpx
import pytest

from tests.cli.test_resume import forget
from tests.harness import Upcard
from tests.web.conftest import serving
from upcard.games import GAMES
from upcard.games.cards import parse_cards
from upcard_server.league.settings import read_settings

LEAGUE = ["league", "a=random", "b=random", "--game", "66", "--matches", 8, "--seed", 1]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("fresh"))
    upcard.run(*LEAGUE, "--decks", "fresh")
    upcard.matches = upcard.rows("matches", "--deals")
    upcard.run("export", "--out", "fresh.jsonl")
    return upcard


@pytest.mark.parametrize(
    ("flags", "decks"),
    [
        ({}, "mirrored"),
        ({"sandbox": True}, "fresh"),
        ({"sandbox": True, "seed": "0"}, "mirrored"),
        ({"sandbox": True, "decks": "Mirrored"}, "mirrored"),
        ({"decks": "fresh", "seed": "1"}, "fresh"),
    ],
)
def test_strangers_get_fresh_decks_unless_told_otherwise(flags, decks):
    assert read_settings(**flags).decks == decks


def test_the_default_heeds_a_file_and_the_flags_together(tmp_path):
    (tmp_path / "league.toml").write_text("sandbox = true")
    assert read_settings(tmp_path / "league.toml").decks == "fresh"
    assert read_settings(tmp_path / "league.toml", seed="1").decks == "mirrored"


def test_another_kind_is_refused(upcard):
    assert 'Did you mean "fresh"?' in upcard.refusal("league", "--decks", "fersh")


def test_no_deck_comes_twice_and_each_bot_deals_first_once_in_a_pair(played):
    decks = Counter(tuple(deal["deck"]) for match in played.matches for deal in match["deals"])
    assert len(decks) > 16 and set(decks.values()) == {1}
    dealers = [match["bots"][match["deals"][0]["dealer"]] for match in played.matches]
    assert [set(dealers[n : n + 2]) for n in range(0, 8, 2)] == [{"a", "b"}] * 4


@pytest.mark.slow
def test_a_seed_repeats_them_whatever_the_jobs_and_tables(played, upcard):
    upcard.run(*LEAGUE, "--decks", "fresh", "--jobs", 1, "--tables", 1)
    assert upcard.rows("matches", "--deals") == played.matches


def test_they_verify_and_a_stored_turn_comes_back(played):
    played.run("verify")
    played.run("verify", "fresh.jsonl")
    again = played.run("reproduce", 6, "--deal", 2, "--move", 3)
    assert "The answer is the same." in again.stdout


@pytest.mark.parametrize(
    "tamper",
    [
        lambda header: header.update(decks="mirrored"),
        lambda header: header["entries"][0].update(version="another"),
        lambda header: header["stages"][0].update(salt="00"),
    ],
    ids=["kind", "version", "salt"],
)
def test_an_export_must_state_all_that_they_follow_from(played, upcard, tamper):
    header, *matches = (played.folder / "fresh.jsonl").read_text().splitlines()
    header = json.loads(header)
    assert header["version"] == 2
    tamper(header)
    upcard.write("forged.jsonl", "\n".join([json.dumps(header), *matches]))
    assert "FAILED   decks" in upcard.run("verify", "forged.jsonl", status=1).stdout


def test_replays_open_while_the_league_runs_but_the_secret_does_not(played, upcard):
    with closing(sqlite3.connect(upcard.folder / "upcard.db")) as copy:
        with closing(sqlite3.connect(played.folder / "upcard.db")) as source:
            source.backup(copy)
        with copy:
            copy.execute("UPDATE league SET finished_at = NULL")
    with serving(upcard) as url, httpx.Client(base_url=url, trust_env=False) as site:
        assert site.get("/api/v1/matches/L1-1").json() == played.matches[0]
        assert 'id="views"' in site.get("/matches/L1-1").text
        assert site.get("/api/v1/leagues/L1").json()["secret"] is None
        assert site.get("/api/v1/leagues/L1/export").status_code == 403
    assert "no export or secret" in upcard.run("report", "--out", "site").stdout
    assert (upcard.folder / "site/match-1.html").exists()
    assert not list(upcard.folder.glob("site/*.gz"))


@pytest.mark.slow
def test_replays_close_while_a_league_with_the_same_seed_has_yet_to_play_them(played, upcard):
    for _ in range(2):
        upcard.run(*LEAGUE, "--decks", "fresh")
    assert upcard.rows("matches", "--deals")[-1]["deals"] == played.matches[-1]["deals"]
    forget(upcard, "league_id = 2")
    with closing(sqlite3.connect(upcard.folder / "upcard.db")) as db, db:
        db.execute("UPDATE league SET finished_at = started_at WHERE id = 1")
    assert "no replays" in upcard.run("report", "L1", "--out", "site").stdout
    assert "(L2) has the same seed" in (upcard.folder / "site/index.html").read_text()
    upcard.run("abandon", "L2")
    upcard.run("report", "L1", "--out", "later")
    assert (upcard.folder / "later/match-1.html").exists()


@pytest.mark.slow
def test_a_forfeits_evidence_waits_for_the_end_since_it_may_tell_of_other_tables(upcard):
    upcard.bot("talker", "print('my hand is', *turn.view.hand, flush=True); os._exit(1)")
    upcard.run("league", "talker.py", "random", "--game", "66", "--matches", 2, "--decks", "fresh")
    paths = "/matches/L1-1", "/api/v1/matches/L1-1", "/api/v1/leagues/L1/matches"
    with serving(upcard) as url, httpx.Client(base_url=url, trust_env=False) as site:
        assert all("my hand is" in site.get(path).text for path in paths)
        with closing(sqlite3.connect(upcard.folder / "upcard.db")) as db, db:
            db.execute("UPDATE league SET finished_at = NULL")
        assert not [path for path in paths if "my hand is" in site.get(path).text]
        assert site.get("/api/v1/matches/L1-1").json()["deals"]
    upcard.run("report", "--out", "site")
    pages = {page.name: page.read_text() for page in upcard.folder.glob("site/*.html")}
    assert "match-1.html" in pages and not any("my hand is" in text for text in pages.values())


@pytest.mark.slow
@pytest.mark.parametrize(("decks", "known"), [("mirrored", 8), ("fresh", 0)])
def test_a_bot_that_passes_its_hands_to_itself_learns_nothing(upcard, decks, known):
    """A shared file stands for any channel between one entrant's processes."""
    body = """
        if turn.deal == 1 and turn.match_id not in seen:
            seen.add(turn.match_id)
            with open("channel", "a") as channel:
                print(*sorted(map(str, turn.view.hand)), file=channel)
    """
    upcard.bot("cheat", body, "seen = set()")
    upcard.run("league", "cheat.py", "random", *LEAGUE[3:], "--decks", decks)
    passed = {frozenset(line.split()) for line in (upcard.folder / "channel").open()}
    hidden = []
    for match in upcard.rows("matches", "--deals"):
        first = match["deals"][0]
        deck = parse_cards(" ".join(first["deck"]))
        hand = GAMES["66"].deal(deck, first["dealer"]).hands[match["bots"].index("random")]
        hidden.append(frozenset(map(str, hand)))
    assert sum(hand in passed for hand in hidden) == known
