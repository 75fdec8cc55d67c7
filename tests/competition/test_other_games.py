"""A competition of a plug-in game, in which one entrant can make the game raise."""

import json
import logging
from datetime import timedelta

import pytest

from tests.harness import ROOT, Upcard, require, wait_for
from upcard_server.bots.bundle import pack
from upcard_server.bots.resolve import resolve
from upcard_server.casual import practice_terms
from upcard_server.competition import entrants, intake, results, state, submissions
from upcard_server.competition.hosting import Hosting
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import InputError
from upcard_server.games.naming import named_games
from upcard_server.results.winners import leaders
from upcard_server.store.database import Database
from upcard_server.store.leagues import list_leagues
from upcard_server.store.models import now

SOURCE = (ROOT / "tests/referee/awkward.py").read_text()
GAME = "awkward:way=provoked,length=4"
FILE = """
name = "Cup"
games = ["awkward.py:way=provoked,length=4"]
deadline = 2999-01-01T00:00:00Z
move_time = "20s"
ladder_matches = 2
final_matches = 4
house_bots = ["greedy", "house.py"]
"""


def set_up(upcard, text=FILE):
    upcard.write("awkward.py", SOURCE)
    return upcard.folder / upcard.write("cup.toml", text)


@pytest.mark.slow
def test_an_entrant_who_makes_the_game_raise_holds_nothing_up(upcard, monkeypatch, caplog):
    require("bwrap")
    upcard.bot("house", "return 'low'")
    bots = {"Ada": upcard.bot("ada", "return 'high'"), "Eve": upcard.bot("eve", "return 'odd'")}
    hosting, said = Hosting(set_up(upcard), 1, False), []
    monkeypatch.setattr("upcard_server.competition.hosting.warm_languages", list)
    with (
        Database(str(upcard.folder / "upcard.db"), create=True) as db,
        hosting.running(db, "127.0.0.1", 0, None, said.append),
    ):
        invited = entrants.invite(db, [entrants.Invited(name, "") for name in bots])
        for name, bot in bots.items():
            intake.submit(db, entrants.find(db, name).id, pack(resolve(bot, upcard.folder)))
        wait_for(lambda: not submissions.waiting(db), 120)
        assert len(submissions.in_play(db)) == 3, said
        (eve,) = submissions.of_entrant(db, entrants.find(db, "Eve").id)

        # The entrant's machine has neither the game's file nor its kept copy.
        home = Upcard(upcard.folder / "home").fresh
        address = "--server", f"127.0.0.1:{hosting.practice_port}", "--token", invited[1].token
        mixed = home.bot("eve", "return 'odd' if turn.match_id % 2 else 'high'")
        env = {"UPCARD_CACHE": str(home.folder / "cache")}
        practice = home.run("connect", mixed, *address, "--matches", 4, "--format", "json", env=env)

        monkeypatch.setattr(state, "now", lambda: now() + timedelta(days=365_000))
        wait_for(lambda: state.current(db).phase == "finished", 120)
        rows = {row.entrant: row for row in results.host_results(db)}
        public = str(results.public_results(db))
        ladder, final = (summary.league for summary in list_leagues(db))
        assert ladder.finished_at and leaders(db, [final]) == {(final.id, GAME): ["Ada"]}

    assert eve.status == "passed" and "no fault of this bot's" in str(eve.steps)
    (score,) = json.loads(practice.stdout)
    assert (score["game"], score["dropped"], score["wins"] + score["losses"]) == (GAME, 2, 2)
    assert "secret" not in f"{eve.steps}{public}{practice.stdout}{practice.stderr}"
    assert "KeyError: 'secret" in caplog.text and caplog.records[0].levelno == logging.ERROR

    log = "\n".join(said)
    assert "greedy plays only the built-in games" in log and "Play has stopped" not in log
    assert "the check of Eve #1 is skipped" in log and "KeyError: 'secret" in log
    assert "Cup final ends with 4 of 12 matches" in log and "made by Eve in 8." in log
    assert rows.keys() == {"Ada", "Eve", "house"}
    assert (rows["Ada"].status, rows["Ada"].place, rows["Ada"].forfeits) == ("final", 1, 0)
    assert rows["house"].elo == 1500
    assert rows["Eve"].problem.startswith("8 of its matches in the final were dropped")
    upcard.run("verify", "Cup final")
    elsewhere = {"UPCARD_CACHE": str(upcard.folder / "empty")}
    upcard.fresh.run("host", "disqualify", "Eve", env=elsewhere)
    assert len(upcard.fresh.rows("host", "results", env=elsewhere)) == 3


def test_random_is_the_anchor_and_an_edited_game_is_refused_at_a_restart(upcard):
    file = set_up(upcard, FILE.replace('house_bots = ["greedy", "house.py"]', ""))
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        state.set_up(db, read_competition_file(file))
        state.set_up(db, read_competition_file(file))
        assert state.required(db).settings.anchor.bot == "random"
        upcard.write("awkward.py", SOURCE + "# mended\n")
        with pytest.raises(InputError, match=r"awkward\.py has been edited.*kept as .*\.py"):
            state.set_up(db, read_competition_file(file))


def test_practice_lists_its_games_in_words_that_a_released_client_can_split(upcard):
    typed = ["66:target=11,exchange=while_open", "hurricane", "hurricane:target=2"]
    games = named_games([*typed, str(ROOT / "tests/plugins/games/kuhn.py")])
    terms = practice_terms.offer(games)
    assert terms[practice_terms.GAMES] == "66,hurricane,hurricane:target=2"
    twice = practice_terms.by_word(named_games(["66", typed[0]]))
    assert len(twice) == 2 and "," not in "".join(twice)
    greedy = resolve("greedy", upcard.folder)
    offered = practice_terms.offered(terms)
    assert [game.name for game in offered] == [game.name for game in games]
    assert list(map(greedy.plays, offered)) == [True, True, True, False]
