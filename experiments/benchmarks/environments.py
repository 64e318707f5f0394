"""Steps a second, with observations and masks, on one core. Only the time in `step` counts."""

import random
import time
from collections.abc import Iterator
from typing import Any

from measuring import Row, rounded
from open_spiel.python import rl_environment

import harness

_SECONDS = 1.5


def _vector(opponents: list[str], num_envs: int) -> float:
    env, steps, taken = harness.vector_env(opponents, num_envs), 0, 0.0
    env.reset(seed=4242)
    is_over: Any = False
    for warming in range(10**9):
        actions = env.action_masks().argmax(axis=1)
        started = time.perf_counter()
        _, _, is_over, _, _ = env.step(actions)
        if warming > 50:  # The lookups are filling until then.
            steps, taken = steps + num_envs - int(is_over.sum()), taken + time.perf_counter() - started
        if taken > _SECONDS:
            break
    return steps / taken


def _aec() -> float:
    env, steps, started = harness.aec_env(4), 0, time.perf_counter()
    while time.perf_counter() < started + _SECONDS:
        env.reset()
        for _ in env.agent_iter():
            seen, _, is_over, *_ = env.last()
            env.step(None if is_over else seen["action_mask"].argmax())
            steps += not is_over
    return steps / (time.perf_counter() - started)


def _open_spiel() -> float:
    env, chance = rl_environment.Environment("liars_dice(numdice=5)"), random.Random(0)
    steps, started = 0, time.perf_counter()
    while time.perf_counter() < started + _SECONDS:
        seen = env.reset()
        while not seen.last():
            seen = env.step([chance.choice(seen.observations["legal_actions"][seen.current_player()])])
            steps += 1
    return steps / (time.perf_counter() - started)


def by_environment() -> Iterator[Row]:
    yardstick, lookups = _open_spiel(), ["steady", "jumpy", "patient"]
    rates = {
        "OpenSpiel's `rl_environment`, for its simpler game": yardstick,
        **{
            f"Vector, {size:,} games against three narrow bots": _vector(lookups, size) for size in (64, 1024)
        },
        "Vector, 1,024 games against three experts": _vector(["expert"] * 3, 1024),
        "PettingZoo, four agents": _aec(),
    }
    for name, rate in rates.items():
        yield {"Environment": name, "Steps/s": rounded(rate), "Ratio": f"{rate / yardstick:.2g}"}
