import os

import psutil
import pytest

from tests.harness import wait_for
from upcard.games import GAMES
from upcard_server.bots.resolve import resolve
from upcard_server.errors import InputError
from upcard_server.league import lounge as module
from upcard_server.league.exhibition import OutOfTurn
from upcard_server.league.lounge import Lounge, LoungeFull
from upcard_server.league.story import tell
from upcard_server.store.database import Database


@pytest.fixture
def lounge(upcard, request):
    bots = [resolve(typed, upcard.folder) for typed in ("greedy", upcard.bot("raises", "1 / 0"))]
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        lounge = Lounge(db, bots, True, getattr(request, "param", 600))
        yield lounge
        lounge.close()


def ready(table):
    return wait_for(lambda: (p := table.position) and (p.legal or p.result or p.error) and p)


def children():
    return {child.pid for child in psutil.Process(os.getpid()).children(recursive=True)}


@pytest.mark.parametrize("game", ["66", "scopa"])
def test_a_person_plays_a_whole_match_and_is_told_it_as_it_was(lounge, game):
    table = lounge.table(lounge.open("greedy", game))
    while not (position := ready(table)).result:
        with pytest.raises(InputError):
            table.move(position.version, "8C")
        table.move(position.version, str(position.legal[0]))
        with pytest.raises(OutOfTurn):
            table.move(position.version, str(position.legal[0]))
    assert all(story.scoring for story in tell(game, position.deals, ["a", "b"], 0))
    score = [sum(deal.points[seat] for deal in position.deals) for seat in (0, 1)]
    assert max(score) >= GAMES[game].target
    assert f"{max(score)} to {min(score)}" in position.result


def test_a_bot_that_crashes_forfeits(lounge):
    table = lounge.table(lounge.open("raises", "66"))
    while not (position := ready(table)).result:
        table.move(position.version, str(position.legal[0]))
    assert position.result == "You win: raises forfeits (crash)."


@pytest.mark.parametrize("lounge", [3], indirect=True)
def test_tables_are_capped_and_expire_with_their_processes(lounge, monkeypatch):
    monkeypatch.setattr(module, "MAX_TABLES", 1)
    before = children()
    table_id = lounge.open("greedy", "66")
    with pytest.raises(LoungeFull):
        lounge.open("greedy", "66")
    wait_for(lambda: children() - before)
    wait_for(lambda: lounge.table(table_id) is None and children() <= before)


def test_only_listed_bots_can_be_started(lounge):
    with pytest.raises(InputError, match="no such bot"):
        lounge.open("x=touch made", "66")
