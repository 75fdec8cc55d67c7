import json

import pytest

from tests.harness import ROOT, Upcard

SEALED = ROOT / "tests/plugins/games/sealed.py"
GAMES = "66", "hurricane", "scopa:target=5", "sealed"

SPY = """
move = turn.rng.choice(turn.legal_moves)
with open({log!r} + str(os.getpid()), "a") as log:
    print(turn._message.SerializeToString().hex(), move, file=log)
return move
"""


QUITTER = """
if (turn.game, turn.seat, turn.deal) == ("66", 0, 2) and len(turn.history) > 2:
    return "2C"
"""


class Reader(Upcard):
    """Commands that start no bot run in this process, which spares each its imports."""

    def _execute(self, args, timeout):
        runner = super() if args[0] == "league" else self.inline
        return runner._execute(args, timeout)


@pytest.fixture
def upcard(tmp_path):
    return Reader(tmp_path)


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A league on fresh decks, and its export. `NA` writes down each turn that it is sent.

    `-1+1` forfeits the second deal of 66 when it has seat 0.
    """
    upcard = Reader(tmp_path_factory.mktemp("moves"))
    for name, body in (("NA", SPY.format(log=str(upcard.folder / "sent-"))), ("-1+1", QUITTER)):
        upcard.bot(f"{name}/bot", body)
        upcard.write(f"{name}/bot.toml", 'run = "python bot.py"\ngames = "any"')
    games = [word for game in (*GAMES[:-1], SEALED) for word in ("--game", game)]
    terms = "--matches", 2, "--seed", 3, "--decks", "fresh", "--move-time", "30s", "--jobs", 1
    upcard.run("league", "./NA", "./-1+1", *games, *terms)
    upcard.run("export", "--out", "league.jsonl")
    upcard.matches = upcard.rows("matches", "--deals")
    upcard.moves = upcard.rows("moves")
    upcard.lines = upcard.run("moves", "--turns").stdout
    upcard.turns = [*map(json.loads, upcard.lines.splitlines())]
    return upcard
