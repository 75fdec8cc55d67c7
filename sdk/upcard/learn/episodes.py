"""What the two environments share: matches cut into episodes, with their rewards."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from upcard.games import Move
from upcard.games.base import AnyState
from upcard.learn.base import Mask, Observation, Score
from upcard.learn.moves import Decision
from upcard.learn.turns import encoding
from upcard.match import GameArgument, Match
from upcard.plugins.loading import load_game

RENDER_MODES = ["ansi", "human"]


class Episodes:
    """An episode is a deal or a match. Deals come from whole matches, so that scores vary."""

    match: Match
    state: AnyState
    """The episode's deal. Once the episode is over, the match may be at the next."""
    _scores: tuple[Score, Score]

    def __init__(self, game: GameArgument, episode: str, render_mode: str | None) -> None:
        if episode not in ("deal", "match"):
            raise ValueError(f'episode cannot be {episode!r:.60}. Give "deal" or "match"')
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f'render_mode cannot be {render_mode!r:.60}. Give "ansi" or "human"')
        self.game = load_game(game)
        self.encoding = encoding(self.game)
        self._by_deal = episode == "deal"
        self.matches = 0
        """How many have been begun."""
        self.rewards: tuple[float, float] | None = None
        """By seat. None until the episode is over."""
        self._decision: Decision | None = None

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(*self.encoding.bounds, (len(self.encoding.features),), np.float32)

    def action_space(self) -> spaces.Discrete[Any]:
        return spaces.Discrete(len(self.encoding.actions))

    def begin(self, seed: int | None, rng: np.random.Generator) -> bool:
        """Start an episode, and say whether it starts a match. Without a seed, `rng` gives one."""
        fresh = seed is not None or self.rewards is None or bool(self.match.outcome)
        if fresh:
            self.match = Match(self.game, int(rng.integers(2**63)) if seed is None else seed)
            self.matches += 1
        self.rewards = self._decision = None
        self._follow_match()
        return fresh

    @property
    def decision(self) -> Decision:
        """The move that is due."""
        if self._decision is None:
            if not self.matches or self.rewards:
                raise ResetNeeded("no episode is in play. Call reset() to start one")
            state = self.state
            seat = state.to_move
            self._decision = Decision(
                self.encoding, state.view(seat), seat, self._scores[seat], state.legal_moves()
            )
        return self._decision

    def observe(self, seat: int) -> tuple[Observation, Mask]:
        """The seat's observation and mask. Unless it is to move, the mask is all 0."""
        if self.rewards or (self.matches and seat != self.state.to_move):
            seen = self.encoding.observe(self.state.view(seat), seat, self._scores[seat], ())
            return seen, np.zeros(len(self.encoding.actions), np.int8)
        decision = self.decision
        return decision.observation(), decision.mask()

    def make(self, move: Move) -> None:
        """Make a legal move."""
        self.match.apply(move)
        self.moved()

    def moved(self) -> None:
        """Catch up with a move that has been made in the match."""
        self._decision = None
        if not (outcome := self.state.outcome):
            return
        if self._by_deal:
            lead = outcome.points[0] - outcome.points[1]
        elif self.match.outcome:
            lead = {0: 1, 1: -1, None: 0}[self.match.outcome.winner]
        else:
            self._follow_match()
            return
        self.rewards = float(lead), float(-lead)

    def render(self, seat: int, mode: str | None) -> str | None:
        """The seat's view and its legal actions: returned for "ansi", and printed for "human"."""
        if mode is None:
            return None
        legal = np.flatnonzero(self.observe(seat)[1])
        view = self.state.view(seat)
        fields = view._asdict() if hasattr(view, "_asdict") else view
        lines = [f"{self.game.name}, seat {seat}"]
        for key, value in fields.items() if isinstance(fields, dict) else [("view", view)]:
            if key != "rules":
                lines.append(f"  {key}: {value}")
        lines += [f"  action {action}: {self.encoding.actions[action]}" for action in legal]
        if mode == "ansi":
            return "\n".join(lines)
        print(*lines, sep="\n")
        return None

    def _follow_match(self) -> None:
        (first, second), decider = self.match.score, self.match.decider
        self._scores = Score(first, second, decider), Score(second, first, decider)
        self.state = self.match.state
