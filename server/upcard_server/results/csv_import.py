"""Standings from a CSV file of results that were played elsewhere."""

from __future__ import annotations

import re
import unicodedata
from array import array
from typing import NamedTuple

import numpy as np

from upcard_server.csv_files import CsvFile
from upcard_server.errors import InputError
from upcard_server.limits import MAX_BOTS
from upcard_server.ratings.results import Results
from upcard_server.results.anchors import NamedAnchor
from upcard_server.results.standings import Standings, fixed_among, rate
from upcard_server.text import checked_name

MAX_BYTES = 200_000_000
MAX_RESULTS = 5_000_000
GAME = "results"
"""What stands in the rows' `game`, since a file does not say."""

_COLUMNS = {
    "first": ["white", "player1"],
    "second": ["black", "player2"],
    "first_score": ["score", "result"],
}
_SCORES = {
    1.0: r"1(\.0*)?(e\+?0+)?|1-0",
    0.5: r"0?\.50*|5(\.0*)?e-0*1|1/2|1/2-1/2|0?\.5-0?\.5",
    0.0: r"0(\.0*)?(e\+?0+)?|0-1",
}
_SPELLINGS = str.maketrans({",": ".", "½": "1/2"} | dict.fromkeys(":\u2013\u2014\u2212", "-"))


class Outside(NamedTuple):
    """What a file holds. No two of its results are taken to share their luck."""

    names: list[str]
    results: Results
    respelled: dict[str, str]
    """Other spellings of a name, each with the one that it was taken for."""

    def standings(self, named: NamedAnchor | None = None) -> Standings:
        """The ratings, as a league would have them."""
        players = {name: number for number, name in enumerate(self.names)}
        anchor = named.among(players, "player") if named else None
        fixed = fixed_among(range(len(players)), anchor)
        ratings = rate(GAME, self.names, self.results, paired=False, anchor=fixed)
        return Standings(self.names, ratings, [], len(self.results.score), anchor=anchor)


def read_results(path: str, encoding: str | None = None) -> Outside:
    """The results in a file, or on stdin for "-"."""
    file = CsvFile(path, MAX_BYTES, encoding)
    players, scores = _Players(), _Scores()
    firsts, seconds, points = array("i"), array("i"), array("d")
    for line, (first, second, score) in file.rows(_COLUMNS):
        try:
            a, b = players[first], players[second]
            points.append(scores[score])
        except InputError as error:
            raise file.error(str(error), line) from None
        if a == b:
            raise file.error(f"{first.strip()!r} is on both sides. Correct or drop the row.", line)
        if len(points) > MAX_RESULTS:
            raise file.error(f"over the limit of {MAX_RESULTS:,} results. Split the file.", line)
        firsts.append(a)
        seconds.append(b)
    if not points:
        raise file.error("there are no results under the header. Add rows such as ada,bob,1")
    columns = np.asarray(firsts), np.asarray(seconds), np.asarray(points)
    results = Results(len(players.names), *columns, np.arange(len(points)))
    return Outside(players.names, results, players.respelled)


class _Players(dict[str, int]):
    """A player's number by the cell as typed, so that each spelling is checked only once."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.respelled: dict[str, str] = {}
        self._numbers: dict[str, int] = {}

    def __missing__(self, cell: str) -> int:
        if not cell.strip():
            raise InputError("a player's name is missing. Fill it in, or drop the row.")
        name = checked_name(" ".join(unicodedata.normalize("NFC", cell).split()), "a player")
        key = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
        number = self[cell] = self._numbers.setdefault(key, len(self.names))
        if number == len(self.names):
            self.names.append(name)
        elif name != self.names[number]:
            self.respelled[name] = self.names[number]
        if len(self.names) > MAX_BOTS:
            raise InputError(f"{name!r} is over the limit of {MAX_BOTS:,} players. Split the file.")
        return number


class _Scores(dict[str, float]):
    """The same for scores."""

    def __missing__(self, cell: str) -> float:
        # A spreadsheet's apostrophe keeps 1-0 from becoming a date.
        text = "".join(cell.lower().split()).removeprefix("'").translate(_SPELLINGS)
        text = unicodedata.normalize("NFKC", text)
        for score, pattern in _SCORES.items():
            if re.fullmatch(pattern, text):
                self[cell] = score
                return score
        raise InputError(
            f"{cell.strip()[:40]!r} is not a score. Write the first player's as 1, 0.5 or 0 "
            "(or 1-0, 1/2-1/2, 0-1), or drop the row."
        )
