"""Standings from a CSV file of results that were played elsewhere."""

from __future__ import annotations

import re
import unicodedata
from array import array

import numpy as np

from upcard_server.csv_files import CsvFile
from upcard_server.errors import InputError
from upcard_server.league.settings import MAX_BOTS
from upcard_server.league.standings import Standings, rate
from upcard_server.ratings.results import Results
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
    1.0: r"1(\.0*)?|1-0",
    0.5: r"0?\.50*|1/2|1/2-1/2|0?\.5-0?\.5",
    0.0: r"0(\.0*)?|0-1",
}
_SPELLINGS = str.maketrans({",": ".", "½": "1/2"} | dict.fromkeys(":\u2013\u2014\u2212", "-"))


def rate_file(path: str) -> Standings:
    """The standings of the results in a file, or on stdin for "-"."""
    names, results = read_results(path)
    return Standings(names, rate(GAME, names, results, paired=False), [], len(results.score))


def read_results(path: str) -> tuple[list[str], Results]:
    """The players' names and their results. No two rows are taken to share their luck."""
    file = CsvFile(path, _COLUMNS, MAX_BYTES)
    players, scores = _Players(), _Scores()
    firsts, seconds, points = array("i"), array("i"), array("d")
    for line, (first, second, score) in file.rows():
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
    return list(players.numbers), Results(len(players.numbers), *columns, np.arange(len(points)))


class _Players(dict[str, int]):
    """A player's number by the cell as typed, so that each spelling is checked only once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __missing__(self, cell: str) -> int:
        name = checked_name(" ".join(unicodedata.normalize("NFC", cell).split()), "a player")
        self[cell] = self.numbers.setdefault(name, len(self.numbers))
        if len(self.numbers) > MAX_BOTS:
            raise InputError(f"{name!r} is over the limit of {MAX_BOTS:,} players. Split the file.")
        return self[cell]


class _Scores(dict[str, float]):
    """The same for scores."""

    def __missing__(self, cell: str) -> float:
        # A spreadsheet's apostrophe keeps 1-0 from becoming a date.
        text = "".join(cell.split()).removeprefix("'").translate(_SPELLINGS)
        for score, pattern in _SCORES.items():
            if re.fullmatch(pattern, text):
                self[cell] = score
                return score
        raise InputError(
            f"{cell.strip()[:40]!r} is not a score. Write the first player's as 1, 0.5 or 0 "
            "(or 1-0, 1/2-1/2, 0-1), or drop the row."
        )
