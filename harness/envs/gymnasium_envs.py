"""One learner against bots, for Gymnasium. A game is an episode, worth 1 if won and -1 if lost."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from harness.bots.network.observing import INPUTS
from harness.engine.table import Table
from harness.envs.games import AgentGames
from harness.game.dice import MAX_SEED
from harness.support.text import check_range


def observation_box() -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(-1, 1, (INPUTS,), np.float32)


class PerudoVectorEnv(VectorEnv[Any, Any, Any]):
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    def __init__(self, table: Table, num_envs: int) -> None:
        self.num_envs, self._games = num_envs, AgentGames(table, num_envs)
        self.single_observation_space = observation_box()
        self.single_action_space = gymnasium.spaces.Discrete(self._games.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._everyone = np.ones(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """With no seed, it goes on to the next games of the last seed, which is at first 0."""
        if seed is not None:
            self._games.reseed(check_range("seed", seed, 0, MAX_SEED))
            super().reset(seed=int(seed))
        self._advance(self._everyone)
        return self._games.observations, self._info()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        games = self._games
        games.act(actions)
        self._advance(~games.slots["is_playing"])
        is_over = ~games.slots["is_playing"]
        rewards = np.where(games.winners == 0, 1.0, -1.0) * is_over
        return games.observations, rewards, is_over, ~self._everyone, self._info()

    def action_masks(self) -> Any:
        return self._games.masks.view(bool)

    def close_extras(self, **_options: Any) -> None:
        self._games.close()

    def _advance(self, is_starting: Any) -> None:
        """Under some house rules a player can go out before a first turn. Such a game is skipped."""
        while True:
            self._games.start(is_starting)
            self._games.advance()
            if not (is_starting := is_starting & ~self._games.slots["is_playing"]).any():
                return

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._games.masks, "_action_mask": self._everyone.copy()}


class PerudoEnv(gymnasium.Env[Any, Any]):
    """One game at a time, for libraries that do their own batching. An illegal action forfeits the game."""

    def __init__(self, table: Table) -> None:
        self._env = PerudoVectorEnv(table, 1)
        self.observation_space, self.action_space = (
            self._env.single_observation_space,
            self._env.single_action_space,
        )

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        observations, info = self._env.reset(seed=seed)
        return observations[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        mask = self.action_masks()
        # Gymnasium expects any action of the space to be taken, masked or not.
        if self.action_space.contains(action) and not mask[action]:
            return np.zeros(INPUTS, np.float32), -1.0, True, False, {"action_mask": mask.astype(np.int8)}
        observations, rewards, is_over, _, info = self._env.step([action])
        return (
            observations[0],
            float(rewards[0]),
            bool(is_over[0]),
            False,
            {"action_mask": info["action_mask"][0]},
        )

    def action_masks(self) -> Any:
        return self._env.action_masks()[0]

    def close(self) -> None:
        self._env.close()
