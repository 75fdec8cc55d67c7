"""Asks both bots, tests whether each agrees with itself, and proves the examples."""

from __future__ import annotations

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random
from typing import Any

from upcard.games.words import Teller
from upcard_server.bots.bot import Bot
from upcard_server.game_spec import GameSpec
from upcard_server.records import Reason
from upcard_server.referee.terms import Terms
from upcard_server.replay.diff.asking import Answer, Answers, answer_alone, answer_scripts
from upcard_server.replay.diff.counting import count_game, in_turn
from upcard_server.replay.diff.questions import Question, Script, draw_scripts
from upcard_server.replay.diff.rows import (
    Choice,
    DiffReport,
    Example,
    FaultGroup,
    SelfDisagreement,
)
from upcard_server.replay.position import position_lines
from upcard_server.replay.reproduce import make_ready
from upcard_server.store.database import Database
from upcard_server.store.leagues import Plan

MAX_TURNS = 100_000
MAX_EXAMPLES = 50
_ASKED_AGAIN = 100
"""Of each game's turns."""
_TRIES = 3
"""The turns that may be tried for each example that is wanted."""
_REPEATS = 12
"""How often a bot that leaves things to chance must give one answer for it to be an example."""

Reproduce = Callable[[Bot, Question], str]
"""Gives the command that puts this turn to this bot."""


@dataclass
class _Side:
    bot: Bot
    answers: Answers = field(default_factory=dict)
    asked_again: int = 0
    changed: int = 0
    """Of the turns that it was asked again."""
    by_chance: bool = False
    """Whether two processes that were sent just the same have disagreed."""


class Comparison:
    """NEW and OLD, and the turns that they are to answer."""

    def __init__(
        self, db: Database, plan: Plan, games: Sequence[GameSpec], bots: Sequence[Bot], turns: int
    ) -> None:
        league, self._plan = plan.league, plan
        self._sides = [_Side(bot) for bot in bots]
        self._scripts: dict[str, list[Script]] = {}
        self._questions: dict[str, list[Question]] = {}
        # Nothing is dealt under these terms, so they need no secret.
        self._terms = {
            game.name: Terms(
                game=game,
                secret=b"",
                move_time_ms=league.move_time_ms,
                reserve_ms=league.reserve_ms,
            )
            for game in games
        }
        for done, game in enumerate(games):
            share = math.ceil((turns - self.turns) / (len(games) - done))
            scripts = draw_scripts(db, plan, game.name, share) if share else []
            if questions := [question for script in scripts for question in script.questions]:
                self._scripts[game.name], self._questions[game.name] = scripts, questions
        self.answered = 0
        """By both bots together."""

    @property
    def size(self) -> int:
        """The turns that each bot is sent."""
        return sum(map(len, self._questions.values()))

    @property
    def turns(self) -> int:
        """Those that count."""
        return sum(q.counts for questions in self._questions.values() for q in questions)

    async def run(self, examples: int, reproduce: Reproduce) -> DiffReport:
        """Raises `InputError` if a bot does not build or start."""
        new, old = self._sides
        for side in self._sides:
            await make_ready(side.bot)
        await asyncio.gather(*map(self._ask, self._sides))
        counted = [
            count_game(game, self._teller(game), questions, new.answers, old.answers)
            for game, questions in self._questions.items()
        ]
        shown: list[Example] = []
        for question in islice(in_turn([found for _, found in counted]), _TRIES * examples):
            if len(shown) < examples and (example := await self._example(question, reproduce)):
                shown.append(example)
        asked = [question for questions in self._questions.values() for question in questions]
        return DiffReport(
            league=f"L{self._plan.league.id}",
            new=new.bot.name,
            old=old.bot.name,
            identical=(new.bot.version, new.bot.params) == (old.bot.version, old.bot.params),
            turns=sum(game.turns for game, _ in counted),
            disagreements=sum(game.disagreements for game, _ in counted),
            forced=sum(len(question.legal) == 1 for question in asked),
            unasked=sum(q.counts and not (q in new.answers and q in old.answers) for q in asked),
            games=[game for game, _ in counted],
            self_disagreements=[
                SelfDisagreement(
                    bot=side.bot.name,
                    turns=side.asked_again,
                    disagreements=side.changed,
                    cause="chance" if side.by_chance else "memory",
                )
                for side in self._sides
                if side.changed
            ],
            faults=[group for side in self._sides for group in await self._faults(side, reproduce)],
            examples=shown,
        )

    def _teller(self, game: str) -> Teller[Any, Any]:
        return self._terms[game].rules.teller(["seat 0", "seat 1"])

    def _count_answer(self) -> None:
        self.answered += 1

    async def _ask(self, side: _Side) -> None:
        for game, scripts in self._scripts.items():
            terms = self._terms[game]
            answers = await answer_scripts(side.bot, terms, scripts, self._count_answer)
            side.answers |= answers
            await self._ask_again(side, terms, answers)

    async def _ask_again(self, side: _Side, terms: Terms, first: Answers) -> None:
        """A new process gets some turns out of order, each as a match of its own."""
        moved = [q for q in self._questions[terms.game.name] if q.counts and q in first]
        moved = [question for question in moved if not first[question].fault]
        sample = Random(0).sample(moved, min(len(moved), _ASKED_AGAIN))
        lone = {replace(question, results=[]): first[question] for question in sample}
        scripts = [Script(number, [question]) for number, question in enumerate(lone, 1)]
        if not scripts:
            return
        second = await answer_scripts(side.bot, terms, scripts)
        changed = _changed(lone, second)
        side.asked_again += len(second)
        side.changed += changed
        if changed and not side.by_chance:
            side.by_chance = bool(_changed(second, await answer_scripts(side.bot, terms, scripts)))

    async def _comes_back(self, side: _Side, question: Question) -> Answer | None:
        """The bot's answer to the turn alone, if that is the one that it gave among the rest."""
        times = _REPEATS if side.by_chance else 1
        answers = await answer_alone(side.bot, self._terms[question.game], question, times)
        return answers[0] if all(map(side.answers[question].agrees_with, answers)) else None

    async def _example(self, question: Question, reproduce: Reproduce) -> Example | None:
        new, old = await asyncio.gather(*(self._comes_back(s, question) for s in self._sides))
        if not (new and old):
            return None
        first, second = (
            Choice(move=str(answer.move), note=answer.note, reproduce=reproduce(side.bot, question))
            for side, answer in zip(self._sides, (new, old), strict=True)
        )
        teller, seat = self._teller(question.game), question.seat
        return Example(
            **_place(question),
            position=teller.kind_of_position(question.view, question.legal),
            view=list(position_lines(teller.scene({seat: question.view}), {seat: "it"})),
            new=first,
            old=second,
        )

    async def _faults(self, side: _Side, reproduce: Reproduce) -> list[FaultGroup]:
        by_reason: defaultdict[Reason, dict[Question, str]] = defaultdict(dict)
        for question, answer in side.answers.items():
            if answer.fault:
                by_reason[answer.fault.reason][question] = answer.fault.explained
        groups = []
        for reason, details in by_reason.items():
            shown, command = next(iter(details)), None
            for question in islice(details, _TRIES):
                if await self._comes_back(side, question):
                    shown, command = question, reproduce(side.bot, question)
                    break
            groups.append(
                FaultGroup(
                    **_place(shown),
                    bot=side.bot.name,
                    reason=reason,
                    turns=len(details),
                    detail=details[shown],
                    reproduce=command,
                )
            )
        return groups


def _changed(first: Mapping[Question, Answer], second: Answers) -> int:
    return sum(q in first and not first[q].agrees_with(answer) for q, answer in second.items())


def _place(question: Question) -> dict[str, Any]:
    return {key: getattr(question, key) for key in ("game", "match", "deal", "move")}
