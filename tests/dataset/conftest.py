import json
from pathlib import Path

import pytest

from tests.harness import ROOT, Upcard

SEALED = ROOT / "tests/plugins/games/sealed.py"
GAMES = "66", "santase", "hurricane", "scopa:target=5", "sealed"

SPY = """
move = turn.rng.choice(turn.legal_moves)
with open({log!r} + str(os.getpid()), "a") as log:
    print(turn._message.SerializeToString().hex(), move, file=log)
return move
"""


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A league on fresh decks, and its export. `NA` writes down each turn that it is sent.

    `-1+1` plays 66 alone, and forfeits in the second deal.
    """
    upcard = Upcard(tmp_path_factory.mktemp("moves"))
    upcard.bot("spy/bot", SPY.format(log=str(Path(upcard.folder, "sent-"))))
    upcard.write("spy/bot.toml", 'name = "NA"\nrun = "python bot.py"\ngames = "any"')
    upcard.bot("quitter/bot", 'if turn.deal == 2 and len(turn.history) > 2: return "2C"')
    upcard.write("quitter/bot.toml", 'name = "-1+1"\nrun = "python bot.py"\ngames = ["66"]')
    games = [word for game in (*GAMES[:-1], SEALED) for word in ("--game", game)]
    terms = "--matches", 2, "--seed", 3, "--decks", "fresh", "--move-time", "30s", "--jobs", 1
    upcard.run("league", "./spy", "007=random", "./quitter", *games, *terms)
    upcard.run("export", "--out", "league.jsonl")
    upcard.matches = upcard.rows("matches", "--deals")
    upcard.moves = upcard.rows("moves")
    upcard.lines = upcard.run("moves", "--turns").stdout
    upcard.turns = [*map(json.loads, upcard.lines.splitlines())]
    return upcard
