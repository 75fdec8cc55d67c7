"""Prints one deal of a mirrored pair in two columns, from the first move that differs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap

from rich.cells import cell_len

from upcard_server.games.loading import rules_of
from upcard_server.replay.position import position_lines
from upcard_server.replay.side_by_side import Line, SideBySide, outcome_sentences, score_remark
from upcard_server.replay.story import DealStory, tell
from upcard_server.store.leagues import Plan
from upcard_server.text import count, printable

_MARGIN = 5
_GUTTER = " | "
_COLUMN_WIDTHS = range(24, 61)


def side_by_side_lines(plan: Plan, pair: SideBySide, width: int) -> Iterator[str]:
    """For a terminal that is `width` characters wide."""
    (left, right), (number, seat, choices) = pair.lines, pair.difference
    game = left.match.game
    rules = rules_of(plan.league.spec(game))
    stories = [
        [*tell(rules, line.deals, line.names, seat=None, notes=line.notes)][-1]
        for line in pair.lines
    ]
    yield f"{left.id} and {right.id}, {game}, deal {pair.deal}: the same cards, with seats swapped."
    alike = f"After {count(number - 1, 'move')} alike, m" if number > 1 else "M"
    played = [f'{who} chose "{move}"' for who, move in zip(pair.choosers, choices, strict=True)]
    yield f"{alike}ove {number} differs. In seat {seat}, {played[0]} and {played[1]}."
    if remark := score_remark(pair):
        yield remark
    yield "\nBefore that move:"
    before = stories[0].moves[number - 2].scene if number > 1 else stories[0].scene
    yield from (f"  {line}" for line in position_lines(before, {0: "seat 0", 1: "seat 1"}))
    yield ""

    fitting = (width - _MARGIN - len(_GUTTER) - 1) // 2
    column = min(max(fitting, _COLUMN_WIDTHS[0]), _COLUMN_WIDTHS[-1])
    headings = [f"{line.id}: {line.names[seat]} in seat {seat}" for line in pair.lines]
    yield from _row("", headings, column)
    yield from _row("", ["-" * column] * 2, column)
    told = [_moves(*each)[number - 1 :] for each in zip(pair.lines, stories, strict=True)]
    for label, cells in enumerate(zip_longest(*told, fillvalue=""), number):
        yield from _row(str(label), cells, column)
    yield from _row("", ["-" * column] * 2, column)
    endings = [story.scoring or ["Not played out."] for story in stories]
    yield from _row("", ["\n".join(ending) for ending in endings], column)
    yield ""
    yield from outcome_sentences(pair)


def _moves(line: Line, story: DealStory) -> list[str]:
    told = [
        " ".join([f"{line.names[move.seat]} {move.words}{move.full_stop}", *move.then])
        for move in story.moves
    ]
    if line.forfeit:
        told.append(f"{line.names[line.forfeit.seat]} forfeits: {line.forfeit.reason}.")
    return [
        words + (f"\nnote: {story.notes[move]}" if move in story.notes else "")
        for move, words in enumerate(told, 1)
    ]


def _row(label: str, cells: Sequence[str], column: int) -> Iterator[str]:
    wrapped = [
        [part for line in printable(cell).split("\n") for part in wrap(line, column)]
        for cell in cells
    ]
    for left, right in zip_longest(*wrapped, fillvalue=""):
        gap = " " * (column - cell_len(left))
        yield f"{label:>{_MARGIN - 2}}  {left}{gap}{_GUTTER}{right}".rstrip()
        label = ""
