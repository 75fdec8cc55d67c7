"""Sorts two bots' answers by the kinds of position and move that the game names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any, TypeVar

from upcard.games.words import Teller
from upcard_server.replay.diff.asking import Answers
from upcard_server.replay.diff.questions import Question
from upcard_server.replay.diff.rows import ChangeCount, GameCounts, PositionCount

T = TypeVar("T")


def count_game(
    game: str, teller: Teller[Any, Any], questions: Iterable[Question], new: Answers, old: Answers
) -> tuple[GameCounts, list[Question]]:
    """The counts, and the disagreements: one of each kind of change, then a second, and so on."""
    turns, differing = Counter[str](), Counter[str]()
    changes: defaultdict[tuple[str, str], list[Question]] = defaultdict(list)
    for question in questions:
        if not (question.counts and question in new and question in old):
            continue
        first, second, view = new[question].move, old[question].move, question.view
        if first is None or second is None:
            continue
        position = teller.kind_of_position(view, question.legal)
        turns[position] += 1
        if first != second:
            differing[position] += 1
            kinds = teller.kind_of_move(first, view), teller.kind_of_move(second, view)
            changes[kinds].append(question)
    commonest = sorted(changes, key=lambda kinds: (-len(changes[kinds]), kinds))
    counts = GameCounts(
        game=game,
        turns=turns.total(),
        disagreements=differing.total(),
        positions=[
            PositionCount(position=kind, turns=turns[kind], disagreements=differing[kind])
            for kind in sorted(turns, key=lambda kind: (-differing[kind], -turns[kind], kind))
        ],
        changes=[
            ChangeCount(new=kinds[0], old=kinds[1], disagreements=len(changes[kinds]))
            for kinds in commonest
        ],
    )
    return counts, list(in_turn([changes[kinds] for kinds in commonest]))


def in_turn(lists: Sequence[Sequence[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*lists)) if item is not None)
