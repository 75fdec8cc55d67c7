"""The PettingZoo environment, in which the caller plays both seats."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import AECEnv

from upcard.learn.base import VERSION
from upcard.learn.episodes import RENDER_MODES, Episodes
from upcard.match import GameArgument

AGENTS = ("player_0", "player_1")
"""By seat."""


class TwoSeatEnv(AECEnv):  # type: ignore[misc]
    """See `upcard.learn.env`. It checks its own calls, since PettingZoo's wrappers are slow."""

    agent_selection: str
    terminations: dict[str, bool]
    truncations: dict[str, bool]

    def __init__(self, game: GameArgument, episode: str, render_mode: str | None) -> None:
        self._episodes = episodes = Episodes(game, episode, render_mode)
        self._rng, _ = seeding.np_random()
        self.render_mode = render_mode
        self.metadata = {
            "name": f"upcard_{episodes.game.base}_v{VERSION}",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = list(AGENTS)
        self.action_spaces = {agent: episodes.action_space() for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=episodes.observation_space(),
                action_mask=spaces.Box(0, 1, (len(episodes.encoding.actions),), np.int8),
            )
            for agent in AGENTS
        }
        self._seat_agents(first=0)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng, _ = seeding.np_random(seed)
        self._episodes.begin(seed, self._rng)
        self._seat_agents(self._episodes.state.to_move)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in AGENTS:
            raise ValueError(f'there is no agent {agent!r:.60}. Give "player_0" or "player_1"')
        observation, mask = self._episodes.observe(AGENTS.index(agent))
        return {"observation": observation, "action_mask": mask}

    def step(self, action: SupportsIndex) -> None:
        episodes, agent = self._episodes, self.agent_selection
        # A wrapper may have ended the episode, so `episodes` is not the one to ask.
        if self.agents and (self.terminations[agent] or self.truncations[agent]):
            self._was_dead_step(action)
            return
        if (move := episodes.decision.take(action)) is not None:
            episodes.make(move)
            if episodes.rewards:
                self.rewards = dict(zip(AGENTS, episodes.rewards, strict=True))
                self.terminations = dict.fromkeys(AGENTS, True)
                self._accumulate_rewards()
            self.agent_selection = AGENTS[episodes.state.to_move]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._episodes.render(AGENTS.index(self.agent_selection), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _seat_agents(self, first: int) -> None:
        self.agents = list(AGENTS)
        self.agent_selection = AGENTS[first]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}
        self._skip_agent_selection = None
