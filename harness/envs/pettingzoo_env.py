"""Every seat an agent, for PettingZoo. Going out is worth -1, and winning 1."""

from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from harness.engine.table import Table
from harness.envs.games import AgentGames
from harness.envs.gymnasium_envs import observation_box
from harness.game import packed
from harness.game.dice import MAX_SEED
from harness.support.text import check_range


class PerudoAECEnv(AECEnv):
    metadata = {"name": "perudo_v1", "render_modes": [], "is_parallelizable": False}

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._games, self.render_mode = AgentGames(table, 1), None
        self.possible_agents = [f"player_{seat}" for seat in range(table.seats)]
        actions = self._games.actions
        self.action_spaces = {agent: gymnasium.spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: gymnasium.spaces.Dict(
                observation=observation_box(), action_mask=gymnasium.spaces.Box(0, 1, (actions,), np.int8)
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """With no seed, it goes on to the next game of the last seed, which is at first 0."""
        if seed is not None:
            self._games.reseed(check_range("seed", seed, 0, MAX_SEED))
        self.agents, self._skip_agent_selection = self.possible_agents[:], None
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._games.start(0)
        self._advance()

    def observe(self, agent: str) -> dict[str, Any]:
        """All zeros for an agent whose decision it is not."""
        is_asked = agent == self._asked and not self.terminations.get(agent, True)
        return {
            "observation": self._games.observations[0] * is_asked,
            "action_mask": self._games.masks[0] * is_asked,
        }

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._games.act([action])
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._advance()
        slot = self._games.slots[0]
        held = slot.game.round.held if slot.is_playing else slot.game.round.held_after
        for agent in self.agents:
            is_out = not packed.get(held, self.possible_agents.index(agent))
            self.terminations[agent] = is_out or not slot.is_playing
            self.rewards[agent] = -1.0 if is_out else float(not slot.is_playing)
        self._accumulate_rewards()
        self._deads_step_first()

    def _advance(self) -> None:
        self._games.advance()
        self.agent_selection = self._asked = self.possible_agents[self._games.slots[0].game.round.asked]
