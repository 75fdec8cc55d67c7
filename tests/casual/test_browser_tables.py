import asyncio
import json
import os
import re

import psutil
import pytest
from fastapi import Request
from fastapi.encoders import jsonable_encoder

from tests.harness import wait_for
from upcard.games import GAMES
from upcard.games.cards import parse_cards
from upcard_server.bots.resolve import resolve
from upcard_server.casual import browser_tables as module
from upcard_server.casual.browser_match import OutOfTurn
from upcard_server.casual.browser_tables import BrowserTables, TablesFull
from upcard_server.errors import InputError
from upcard_server.replay.story import tell
from upcard_server.store.database import Database
from upcard_server.web import play
from upcard_server.web.play import result_words


@pytest.fixture
def tables(upcard, request):
    upcard.write("broken/bot.toml", 'name = "broken"\nrun = "true"\nbuild = "false"')
    field = ["greedy", upcard.bot("raises", "1 / 0"), "broken"]
    bots = [resolve(typed, upcard.folder) for typed in field]
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        tables = BrowserTables(db, bots, True, getattr(request, "param", 600))
        yield tables
        tables.close()


def ready(table):
    return wait_for(lambda: (p := table.snapshot) and (p.legal or p.record or p.error) and p)


def children():
    return {child.pid for child in psutil.Process(os.getpid()).children(recursive=True)}


@pytest.mark.parametrize("game", ["66", "scopa"])
def test_a_person_plays_a_whole_match_and_is_told_it_as_it_was(tables, game):
    table = tables.table(tables.open("greedy", game))
    while not (snapshot := ready(table)).record:
        with pytest.raises(InputError):
            table.move(snapshot.version, "8C")
        table.move(snapshot.version, str(snapshot.legal[0]))
        with pytest.raises(OutOfTurn):
            table.move(snapshot.version, str(snapshot.legal[0]))
    assert all(story.scoring for story in tell(GAMES[game], snapshot.deals, ["a", "b"], seat=0))
    score = [sum(deal.points[seat] for deal in snapshot.deals) for seat in (0, 1)]
    assert max(score) >= GAMES[game].target
    assert f"{max(score)} to {min(score)}" in result_words(snapshot.record, ["Guest", "bot"])
    assert list(snapshot.record.score) == score


def test_the_browser_is_sent_its_own_cards_and_none_that_are_hidden(tables):
    table = tables.table(tables.open("greedy", "hurricane"))
    for _ in range(12):
        snapshot = ready(table)
        [deal] = snapshot.deals
        game, deck = GAMES["hurricane"], parse_cards(deal.deck)
        state = game.deal(deck, deal.dealer)
        for text in deal.moves:
            state.play(game.parse_move(text))
        sent = json.dumps(
            jsonable_encoder(asyncio.run(play.state(Request({"type": "http"}), table)))
        )
        cards = set(re.findall(r"\b[2-9TJQKA][CDHS]\b", sent))
        hidden = {str(card) for card in (*state.hands[1], *state.stock)}
        assert cards == {str(card) for card in deck} - hidden
        table.move(snapshot.version, str(snapshot.legal[0]))


def test_a_bot_that_crashes_forfeits_and_only_the_log_has_the_evidence(tables, caplog):
    table = tables.table(tables.open("raises", "66"))
    while not (snapshot := ready(table)).record:
        table.move(snapshot.version, str(snapshot.legal[0]))
    words = result_words(snapshot.record, ["Guest", "raises"])
    assert words == "You win: raises forfeits (crash). The server's log has the cause."
    wait_for(lambda: not table.playing)
    assert "ZeroDivisionError" in caplog.text


def test_a_bot_that_is_edited_during_a_match_plays_it_out(tables, upcard, caplog):
    upcard.bot("raises")
    table = tables.table(tables.open("raises", "66"))
    while not ((snapshot := ready(table)).record or snapshot.error):
        if len(snapshot.deals) == 2:
            upcard.bot("raises", "1 / 0")
        table.move(snapshot.version, str(snapshot.legal[0]))
    assert (snapshot.error, snapshot.record.forfeit) == (None, None)
    wait_for(lambda: not table.playing)
    assert "has closed: the match is over" in caplog.text


def test_a_failed_build_is_named_as_the_cause(tables, caplog):
    assert "broken could not be built" in ready(tables.table(tables.open("broken", "66"))).error
    assert "broken failed at 66" in caplog.text


@pytest.mark.parametrize("tables", [3], indirect=True)
def test_tables_are_capped_and_expire_with_their_processes(tables, monkeypatch, caplog):
    monkeypatch.setattr(module, "MAX_TABLES", 1)
    before = children()
    table_id = tables.open("greedy", "66")
    with pytest.raises(TablesFull):
        tables.open("greedy", "66")
    wait_for(lambda: children() - before)
    wait_for(lambda: tables.table(table_id) is None and children() <= before)
    wait_for(lambda: "has closed: nobody had moved" in caplog.text)


def test_only_listed_bots_can_be_started(tables):
    with pytest.raises(InputError, match="no such bot"):
        tables.open("x=touch made", "66")


def test_a_table_that_nobody_watches_gives_up_its_place(tables, monkeypatch):
    monkeypatch.setattr(module, "MAX_TABLES", 2)
    kept, left = tables.open("greedy", "66"), tables.open("greedy", "66")
    for table_id in (kept, left):
        tables.table(table_id).watched -= module.UNWATCHED_SECONDS + 1
    assert tables.table(kept)
    tables.open("greedy", "66")
    assert tables.table(left) is None
    with pytest.raises(TablesFull):
        tables.open("greedy", "66")
