"""The Gymnasium environment, in which the caller plays one seat and a bot the other."""

from __future__ import annotations

import warnings
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from upcard.client import Choose
from upcard.games import GAMES
from upcard.games.base import IllegalMove
from upcard.learn.base import VERSION, Observation
from upcard.learn.episodes import RENDER_MODES, Episodes
from upcard.learn.opponent import Opponent
from upcard.match import GameArgument
from upcard.shipped import as_choose

MAX_SKIPPED = 1000
"""Episodes in a row that end before the learner has had a move."""


class OneSeatEnv(gymnasium.Env[Observation, SupportsIndex]):
    """See `upcard.learn.gym_env`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: GameArgument,
        opponent: Choose | str,
        episode: str = "deal",
        render_mode: str | None = None,
    ) -> None:
        self._episodes = episodes = Episodes(game, episode, render_mode)
        self._choose = as_choose(opponent)
        if isinstance(opponent, str) and opponent != "random" and episodes.game.base not in GAMES:
            raise ValueError(
                f'{opponent} does not play {episodes.game.base}. Give "random" or a choose function'
            )
        self._seat, self._warned = 0, False
        self.render_mode = render_mode
        self.observation_space = episodes.observation_space()
        self.action_space = episodes.action_space()
        given = {"game": game, "opponent": opponent, "episode": episode, "render_mode": render_mode}
        self.spec = EnvSpec(f"Upcard-v{VERSION}", f"{__name__}:OneSeatEnv", kwargs=given)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        episodes = self._episodes
        for _ in range(MAX_SKIPPED):
            if episodes.begin(seed, self.np_random):
                self._seat = int(self.np_random.integers(2))
                self._opponent = Opponent(self._choose, episodes.match, episodes.matches)
            self._let_opponent_move()
            if not episodes.rewards:
                return self._observe()
            seed = None
        raise ValueError(
            f"{MAX_SKIPPED:,} episodes in a row ended before your first move. Give another opponent"
        )

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episodes, illegal = self._episodes, False
        decision = episodes.decision
        try:
            move = decision.take(action)
        except IllegalMove as error:
            # Gymnasium expects any action of the space to be taken, whatever the mask says.
            if action not in self.action_space:
                raise
            self._warn(error)
            move, illegal = decision.take(self.np_random.choice(sorted({*decision.legal}))), True
        if move is not None:
            episodes.make(move)
            self._opponent.saw(self._seat, move)
            self._let_opponent_move()
        observation, info = self._observe()
        info["illegal"] = illegal
        rewards = episodes.rewards
        return observation, rewards[self._seat] if rewards else 0.0, bool(rewards), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name by which Stable-Baselines3's MaskablePPO asks for it."""
        if self._episodes.rewards:
            return np.zeros(len(self._episodes.encoding.actions), np.bool_)
        return self._episodes.decision.mask().view(np.bool_)

    def render(self) -> Any:
        return self._episodes.render(self._seat, self.render_mode)

    def _let_opponent_move(self) -> None:
        episodes = self._episodes
        while not episodes.rewards and episodes.state.to_move != self._seat:
            self._opponent.move()
            episodes.moved()

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observation, mask = self._episodes.observe(self._seat)
        return observation, {"action_mask": mask, "seat": self._seat}

    def _warn(self, error: IllegalMove) -> None:
        if not self._warned:
            self._warned = True
            instead = "A random legal action is taken instead, now and whenever this happens"
            warnings.warn(f"{error}. {instead}", stacklevel=3)
