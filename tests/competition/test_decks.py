"""Which decks a competition deals, and that fresh ones never come twice."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.harness import require, wait_for
from upcard_server.bots.bundle import pack
from upcard_server.bots.resolve import resolve
from upcard_server.competition import entrants, intake, state, submissions
from upcard_server.competition.director import Director
from upcard_server.competition.final import schedule_final
from upcard_server.competition.settings import read_competition_file
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues

FILE = "games = ['66']\nladder_matches = 6\nfinal_matches = 6\ndeadline = {}-01-01T00:00:00Z\n"


def set_up(upcard, db, more="", year=2999):
    path = upcard.folder / upcard.write("cup.toml", FILE.format(year) + more)
    state.set_up(db, read_competition_file(path))


@pytest.mark.parametrize(
    ("first", "later", "ladder", "final"),
    [
        ("", "", "fresh", "fresh"),
        ("decks = 'mirrored'", "", "mirrored", "mirrored"),
        ("decks = 'mirrored'", "decks = 'fresh'", "mirrored", "fresh"),
    ],
)
def test_the_ladder_keeps_its_decks_and_the_final_has_the_latest_choice(
    upcard, first, later, ladder, final
):
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        set_up(upcard, db, first)
        set_up(upcard, db, f"{later}\ntables = 1")
        schedule_final(db, {})
        options = [summary.league.options for summary in list_leagues(db)]
    assert [(each.decks, each.tables) for each in options] == [(ladder, 1), (final, 1)]


@pytest.mark.slow
def test_no_deck_is_dealt_twice_in_a_whole_competition_with_a_restore(upcard):
    require("bwrap")
    path, backup = upcard.folder / "upcard.db", upcard.folder / "backup.db"

    def decks(league):
        matches = upcard.rows("matches", league, "--deals")
        assert matches and not any(match["forfeit"] for match in matches)
        return [tuple(deal["deck"]) for match in matches for deal in match["deals"]]

    def send(db, entrant, typed):
        intake.submit(db, entrant, pack(resolve(typed, upcard.folder)))
        for _, submission in submissions.waiting(db):
            submissions.record_check(db, submission.id, [])

    def play(db, until):
        with Director(db, 2, False, print):
            wait_for(until, 120)

    with Database(str(path), create=True) as db:
        set_up(upcard, db)
        entrants.invite(db, [entrants.Invited(name, "") for name in ("Ada", "Bob")])
        send(db, 1, "random")
        send(db, 2, "greedy")
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(backup)) as copy:
            source.backup(copy)
        play(db, lambda: list_leagues(db)[0].played == 6)
    dealt = decks("L1")

    shutil.copy(backup, path)
    with Database(str(path)) as db:
        # First the very same versions under the same match numbers, and then a new version.
        play(db, lambda: list_leagues(db)[0].played == 6)
        send(db, 1, upcard.bot("second"))
        play(db, lambda: list_leagues(db)[0].played == 12)
        set_up(upcard, db, year=2001)
        play(db, lambda: state.required(db).phase == "finished")
    dealt += decks("L1") + decks("L2")
    assert len(dealt) == len(set(dealt)) > 24
    for league in "L1", "L2":
        upcard.run("verify", league)
