"""Standings from a file of results that were played elsewhere: a CSV of them, or PGN."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from upcard_server.csv_files import CsvFile
from upcard_server.errors import InputError
from upcard_server.limits import MAX_GAMES, MAX_RATED
from upcard_server.ratings.results import Results
from upcard_server.results import matches_csv, pgn
from upcard_server.results.anchors import NamedAnchor
from upcard_server.results.standings import Standings, fixed_among, rate
from upcard_server.text import checked_name
from upcard_server.text_files import TextFile

MAX_BYTES = 500_000_000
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

Skip = Literal["unfinished", "unnamed", "self_play", "unrated"]
"""Why a game does not count."""


@dataclass
class Outside:
    """What a file holds."""

    names: list[str]
    games: dict[str, Results]
    skipped: Counter[Skip]
    respelled: dict[str, str] = field(default_factory=dict)
    """Other spellings of a name, each with the one that it was taken for."""
    forfeits: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By game and name."""
    unstarted: dict[str, set[int]] = field(default_factory=dict)
    """By game, the players whose matches move no rating."""
    paired: bool = False
    """Whether they are a league's. Otherwise no two results are taken to share their luck."""

    def standings(self, named: NamedAnchor | None = None) -> Standings:
        """The ratings, as a league would have them."""
        players = {name: number for number, name in enumerate(self.names)}
        anchor = named.among(players, "player") if named else None
        fixed = fixed_among(range(len(players)), anchor)
        ratings = []
        for game, results in self.games.items():
            unstarted = self.unstarted.get(game, ())
            ratings += rate(game, self.names, results, self.paired, fixed, unstarted)
        for rating in ratings:
            rating.forfeits = self.forfeits[rating.game, self.names[rating.bot]]
        played = sum(len(results.score) for results in self.games.values())
        return Standings(self.names, ratings, [], played, anchor=anchor)


def read_results(path: str, encoding: str | None = None) -> Outside:
    """The results in a file, or on stdin for "-". Its content says which kind it is."""
    file = TextFile(path, MAX_BYTES, encoding)
    table = CsvFile(file)
    if table.has(matches_csv.COLUMNS):
        outside = _from_matches(file, matches_csv.read_matches(table))
    # A table may have a column of whole games in PGN.
    elif not table.has(_COLUMNS) and pgn.is_pgn(file):
        games = ((line, cells) for line, *cells in pgn.read_games(file))
        outside = _from_rows(file, games, is_pgn=True)
    elif path.lower().endswith(".pgn") and not table.has(_COLUMNS):
        raise file.error('there are no games. Each starts with tags such as [White "Name"].')
    else:
        outside = _from_rows(file, table.rows(_COLUMNS), is_pgn=False)
    if not outside.games and outside.skipped:
        raise file.error(
            f"none of its {outside.skipped.total():,} games can be rated. "
            "A game needs two named players and a result."
        )
    if not outside.games:
        raise file.error("there are no results under the header. Add rows such as ada,bob,1")
    return outside


def _from_rows(file: TextFile, rows: Iterable[tuple[int, Sequence[str]]], is_pgn: bool) -> Outside:
    """A missing or doubled name is a slip in a typed table, but ordinary in a program's PGN."""
    players, scores, skipped = _Players(), _Scores(), Counter[Skip]()
    firsts, seconds, points = array("i"), array("i"), array("d")
    for line, (first, second, score) in rows:
        if score.strip() == pgn.UNFINISHED:
            skipped["unfinished"] += 1
            continue
        if is_pgn and not (first and second):
            skipped["unnamed"] += 1
            continue
        try:
            a, b, point = players[first], players[second], scores[score]
        except InputError as error:
            raise file.error(str(error), line) from None
        if a == b and is_pgn:
            skipped["self_play"] += 1
            continue
        if a == b:
            raise file.error(f"{first.strip()!r} is on both sides. Correct or drop the row.", line)
        if len(points) >= MAX_RESULTS:
            raise _too_many(file, line)
        firsts.append(a)
        seconds.append(b)
        points.append(point)
    columns = np.asarray(firsts), np.asarray(seconds), np.asarray(points)
    results = Results(len(players.names), *columns, np.arange(len(points)))
    return Outside(players.names, {GAME: results} if points else {}, skipped, players.respelled)


def _from_matches(file: TextFile, matches: Iterable[matches_csv.ListedMatch]) -> Outside:
    """Names are taken as they are, since a league may have both "bot" and "Bot"."""
    players, leagues, games = dict[str, int](), dict[str, int](), dict[str, int]()
    outside, cells = Outside([], {}, Counter(), paired=True), array("q")
    for count, match in enumerate(matches):
        if count >= MAX_RESULTS:
            raise _too_many(file, match.line)
        if match.cluster is None:
            outside.skipped["unrated"] += 1
            continue
        a, b = (players.setdefault(name, len(players)) for name in match.bots)
        game = games.setdefault(match.game, len(games))
        if a == b:
            raise file.error(f"{match.bots[0]!r} is on both sides. Drop the row.", match.line)
        if len(players) > MAX_RATED or len(games) > MAX_GAMES:
            limits = f"{MAX_RATED:,} players or {MAX_GAMES} games"
            raise file.error(f"over the limit of {limits}. Split the file.", match.line)
        if match.forfeiter is not None:
            outside.forfeits[match.game, match.forfeiter] += 1
        for name in match.unstarted:
            outside.unstarted.setdefault(match.game, set()).add(players[name])
        league = leagues.setdefault(match.league, len(leagues))
        cells.extend((league, match.number, game, a, b, int(2 * match.score), match.cluster))
    rows = np.asarray(cells).reshape(-1, 7)
    # The running Elo follows the schedule, however a spreadsheet has sorted the rows.
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    if len(twice := np.flatnonzero((rows[1:, :2] == rows[:-1, :2]).all(axis=1))):
        league, number = rows[twice[0], :2]
        match_id = f"{list(leagues)[league]}-{number}".lstrip("-")
        raise file.error(f"the match {match_id} is listed twice. Keep one row for each id.")
    outside.names = list(players)
    for name in sorted(games, key=lambda name: np.argmax(rows[:, 2] == games[name])):
        league_of, _, _, first, second, halves, cluster = rows[rows[:, 2] == games[name]].T
        clusters = league_of * (cluster.max() + 1) + cluster
        outside.games[name] = Results(len(players), first, second, halves / 2, clusters)
    return outside


def _too_many(file: TextFile, line: int) -> InputError:
    return file.error(f"over the limit of {MAX_RESULTS:,} results. Split the file.", line)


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
        if len(self.names) > MAX_RATED:
            raise InputError(
                f"{name!r} is over the limit of {MAX_RATED:,} players. Split the file."
            )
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
            "(or 1-0, 1/2-1/2, 0-1), or * for an unfinished game."
        )
