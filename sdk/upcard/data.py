"""Reads the moves of a league or an export, each with the turn that its bot was sent:

from upcard.data import read_moves

for turn, move, outcome in read_moves("spring.jsonl.gz", bot="search"):
    print(turn.view.hand, move, outcome.result)

The `upcard` command does the reading, in a process of its own. So this works where only the SDK
is installed and that command is on PATH, and it loads no database driver and no plug-in game.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from base64 import b64decode
from collections.abc import Generator
from importlib.util import find_spec
from operator import itemgetter
from typing import Literal, NamedTuple

from upcard.games import Move
from upcard.turn import Turn, parse_turn

__all__ = ["MoveOutcome", "read_moves"]

_BAD_INPUT = 2


class MoveOutcome(NamedTuple):
    """What came of a move for the bot that made it, and where it was made."""

    match: str
    """Such as "L1-17"."""
    game: str
    """As the league calls it. For a house rule, `turn.game` is its base game."""
    deal: int
    number: int
    """The move's place in its deal, from 1, as `upcard reproduce --move` takes it."""
    bot: str
    opponent: str
    points: int
    """What this deal added to the bot's match score."""
    opponent_points: int
    deal_finished: bool
    """False if a forfeit cut this deal short. Its points are then 0."""
    final_score: int
    opponent_final_score: int
    result: str
    """Of the match: "win", "draw" or "loss"."""
    forfeit: str
    """Why the match's loser forfeited, such as "timeout"; or "none"."""


_outcome_fields = itemgetter(*MoveOutcome._fields)


def read_moves(
    league: str | os.PathLike[str] | None = None,
    *,
    db: str | os.PathLike[str] | None = None,
    game: str | None = None,
    bot: str | None = None,
    opponent: str | None = None,
    result: Literal["win", "draw", "loss", "forfeit"] | None = None,
) -> Generator[tuple[Turn, Move, MoveOutcome], None, None]:
    """Each move as (turn, move, outcome), in the order of play. The move is in `turn.legal_moves`.

    `league` is a league's name or id, or an export's path; by default, the latest league. The
    other arguments are the options of `upcard moves`. What that command refuses raises
    `ValueError` here, once the loop has started.
    """
    filters = {"game": game, "bot": bot, "opponent": opponent, "result": result}
    words = [f"--{key}={value}" for key, value in filters.items() if value is not None]
    if league is not None:
        words += ["--", os.fspath(league) if isinstance(league, os.PathLike) else str(league)]
    # A database's address may hold a password, which others could read in a command line.
    settings = {"PYTHONIOENCODING": "utf-8"} | ({} if db is None else {"UPCARD_DB": os.fspath(db)})
    for line in _output(["moves", "--wire", *words], settings):
        row = json.loads(line)
        turn = parse_turn(b64decode(row["wire"]))
        yield turn, turn.legal_moves[row["choice"]], MoveOutcome._make(_outcome_fields(row))


def _command() -> list[str]:
    if find_spec("upcard_server"):
        # Without -P, a random.py in the current folder would stand in for Python's own.
        return [sys.executable, "-P", "-m", "upcard_server"]
    if found := shutil.which("upcard"):
        return [found]
    raise RuntimeError(
        "read_moves needs the `upcard` command, but only the SDK is installed here. "
        "Install Upcard, and check that `upcard --version` works in this terminal."
    )


def _output(arguments: list[str], settings: dict[str, str]) -> Generator[bytes, None, None]:
    """The command's lines. It is ended if they are not all read."""
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            [*_command(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | settings,
        ) as process:
            assert process.stdout
            try:
                # Only a command that was killed leaves half a line, and its status says so.
                yield from (line for line in process.stdout if line.endswith(b"\n"))
                process.wait()
            finally:
                process.kill()
        errors.seek(0)
        said = errors.read().decode(errors="replace")
    if process.returncode == _BAD_INPUT:
        raise ValueError(("\n" + said).rpartition("\nupcard: ")[2].strip())
    if process.returncode:
        raise RuntimeError(f"`upcard moves` ended with status {process.returncode}. {said}".strip())
    sys.stderr.write(said)
