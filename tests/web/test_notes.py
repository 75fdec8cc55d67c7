"""A note can name hidden cards: it is shown beside its move, and only to who may read the logs."""

import gzip
from types import SimpleNamespace

import httpx
import pytest

from tests.harness import Upcard, wait_for
from tests.web.competition_site import API, competition_site, pass_the_deadline
from tests.web.conftest import assert_accessible, serving
from tests.web.test_competition import enter, schedule
from upcard.wire.games import MOVE_BYTES
from upcard_server.competition import challenges, entrants
from upcard_server.league.terms import terms_of
from upcard_server.records import pack_notes
from upcard_server.referee.table import Table
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id
from upcard_server.store.matches import PlayedMatch, record_matches
from upcard_server.store.models import League, now
from upcard_server.web.report import write_report

NOTING = r"""
    turn.note(f"{NAME}-thinks {len(turn.history) + 1}")
    turn.note("</script><img src=x onerror=alert(1)> \x1b[2J \0 \ud800")
    if NAME == "bob" and turn.deal == 2 and turn.move_time < 2: raise KeyError("gone")
"""
AS_TEXT = r"</script><img src=x onerror=alert(1)> \x1b[2J \x00 \ud800"


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """L1-1 has ada in seat 0, and bob, who crashes in the second deal."""
    upcard = Upcard(tmp_path_factory.mktemp("notes"))
    run = "upcard.run(choose_batch=lambda turns: map(choose, turns))"
    bots = [upcard.bot(name, NOTING, f"NAME = {name!r}", run) for name in ("ada", "bob")]
    upcard.run("league", *bots, "--game", "66", "--matches", 2, "--seed", 1, "--decks", "fresh")
    with (
        serving(upcard, "--bot", "ada.py") as upcard.url,
        httpx.Client(base_url=upcard.url, trust_env=False) as upcard.client,
    ):
        yield upcard


def test_a_terminal_replay_has_each_note_under_its_move(club):
    lines = club.run("replay", "L1-1").stdout.splitlines()
    noted = [n for n, line in enumerate(lines) if "note: " in line]
    assert len(noted) > 8
    for n in noted:
        number, name = lines[n - 1].split()[:2]
        assert lines[n].split() == ["note:", f"{name}-thinks", number]
        assert lines[n + 1].strip() == AS_TEXT
    assert any("note on the forfeited turn: bob-thinks" in line for line in lines)
    as_ada = club.run("replay", "L1-1", "--seat", "ada").stdout
    assert "ada-thinks" in as_ada and "bob-thinks" not in as_ada


def test_reproduce_shows_the_note_then_and_now(club):
    other = club.bot("cy", "turn.note('second thoughts')")
    out = club.run("reproduce", "L1-1", "--bot", other).stdout
    then, now_ = out.split("now:")
    assert "note: bob-thinks" in then and AS_TEXT in then
    assert "note: second thoughts" in now_


def test_no_row_or_export_has_a_note(club):
    paths = "matches/L1-1", "leagues/L1/matches", "leagues/L1/bots/0", "leagues/L1"
    texts = [club.client.get(f"/api/v1/{path}").raise_for_status().text for path in paths]
    texts.append(gzip.decompress(club.client.get("/api/v1/leagues/L1/export").content).decode())
    assert not any("-thinks" in text for text in texts)


def test_notes_wait_for_the_league_to_finish_although_its_replays_do_not(club):
    assert "ada-thinks" in club.client.get("/matches/L1-1").text
    with Database(str(club.folder / "upcard.db")) as db:
        try:
            finish(db, 1, None)
            page = club.client.get("/matches/L1-1").text
            assert 'id="views"' in page and "-thinks" not in page
            assert "-thinks" not in report(db, 1, club.folder / "early")
        finally:
            finish(db, 1, now())
        assert "ada-thinks" in report(db, 1, club.folder / "late")


def finish(db, league_id, when):
    with db.writing() as session:
        session.get_one(League, league_id).finished_at = when


def report(db, league_id, out):
    """All that a report holds, which must include replays."""
    assert write_report(db, plan_by_id(db, league_id), out)
    files = [
        (gzip.decompress if f.suffix == ".gz" else bytes)(f.read_bytes()) for f in out.iterdir()
    ]
    return b"".join(files).decode(errors="replace")


@pytest.mark.slow
def test_a_person_at_the_table_gets_no_note(club):
    client = club.client
    table = client.post("/play", data={"bot": "ada", "game": "66"}).headers["location"]

    def ready():
        answer = client.get(f"{table}/state")
        assert "-thinks" not in answer.text
        state = answer.json()
        return (state["legal"] or state["result"] or state["error"]) and state

    while (state := wait_for(ready))["legal"]:
        move = {"version": state["version"], "move": state["legal"][0]["move"]}
        client.post(f"{table}/move", json=move).raise_for_status()
    assert state["result"] and "forfeit" not in state["result"]


def test_the_browser_shows_a_note_as_text_and_only_as_its_seat(club, page):
    page.goto(f"{club.url}/matches/L1-1#deal=1&move=1")
    writer = page.inner_text("#note figcaption").split()[-1]
    assert page.inner_text("#note pre") == f"{writer}-thinks 1\n{AS_TEXT}"
    assert_accessible(page)
    page.select_option("#onlooker", "0" if writer == "bob" else "1")
    assert not page.is_visible("#note")
    assert f"{writer}-thinks" not in page.inner_text("main")
    assert "-thinks" in page.inner_text("#moves")


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    """The ladder, L1, and a challenge, L2, have matches between the first two entrants."""
    with competition_site(tmp_path_factory.mktemp("cup")) as site:
        site.tokens = SimpleNamespace(**dict(zip(("ada", "bob", "cy"), enter(site), strict=True)))
        schedule(site.db, 1, " #1")
        challenges.ask(site.db, 1, 2, "66")
        for league_id, numbers in (1, range(1, 5)), (2, range(1, 3)):
            matches = [noted_match(plan_by_id(site.db, league_id), number) for number in numbers]
            record_matches(site.db, league_id, matches)
        yield site


def noted_match(plan, number):
    bots = (0, 1) if number % 2 else (1, 0)
    terms = terms_of(plan, "66", number, bots)
    assert terms.note_bytes == 64_000
    table, notes = Table(terms, 1, number, (number + 1) // 2, lambda *_: None), ({}, {})
    while not table.over:
        seat, deals = table.state.to_move, table.match.deals
        notes[seat][len(deals), len(deals[-1].moves) + 1] = f"{('ada', 'bob')[bots[seat]]}-thinks"
        table.turn()
        table.answer(MOVE_BYTES[table.state.legal_moves()[-bots[seat]]])
    return PlayedMatch("66", bots, table.record()._replace(notes=tuple(map(pack_notes, notes))))


def writers(answer):
    assert answer.status_code == 200
    return {name for name in ("ada", "bob") if f"{name}-thinks" in answer.text}


def check_readers(cup, both):
    tokens = cup.tokens
    readers = {None: set(), "up_wrong": set(), tokens.cy: set(), tokens.ada: {"ada"}}
    for token, allowed in (readers | {tokens.bob: both - {"ada"}, cup.host: both}).items():
        assert writers(cup.ask("GET", "/matches/L1-1/mirror", token)) == allowed
        for match in "L1-2", "L2-1":
            answer = cup.ask("GET", f"/matches/{match}", token)
            assert 'id="views"' in answer.text
            assert writers(answer) == allowed
            assert not allowed or "private" in answer.headers["cache-control"]
            assert not writers(cup.ask("GET", f"/api/v1/matches/{match}", token))


def test_in_a_competition_notes_are_for_their_author_and_the_host_for_ever(cup, tmp_path):
    check_readers(cup, {"ada", "bob"})
    for path in "/competition/challenges/2", "/competition/entrants/1", f"{API}/entrants/1/logs":
        assert "bob" not in writers(cup.ask("GET", path, cup.tokens.ada))
    pass_the_deadline(cup.db)
    for league_id in 1, 2:
        finish(cup.db, league_id, now())
    check_readers(cup, {"ada", "bob"})
    assert "-thinks" not in report(cup.db, 1, tmp_path / "report")
    entrants.remove(cup.db, 2)
    check_readers(cup, {"ada"})
