"""Timing calls and commands, and printing the figures as Markdown."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

PERUDO = Path(sys.executable).with_name("perudo")
# A child starts with its parent's peak memory, so each command is started by a small process of its own.
_WITH_PEAK = (
    "import resource, subprocess, sys; "
    "subprocess.run(sys.argv[1:], check=True, input=b'', capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_PEAK_UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10

Row = dict[str, str]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(call: Callable[[], object], repeats: int = 1) -> float:
    """The best of so many tries."""

    def once() -> float:
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def command(*arguments: object, repeats: int = 1, environment: Mapping[str, str] = {}) -> Cost:
    peaks: list[bytes] = []
    words = [sys.executable, "-S", "-c", _WITH_PEAK, str(PERUDO), *map(str, arguments)]
    taken = seconds(
        lambda: peaks.append(subprocess.check_output(words, env={**os.environ, **environment})), repeats
    )
    return Cost(taken, max(map(int, peaks)) / _PEAK_UNITS_A_MEGABYTE)


def rounded(figure: float) -> str:
    return f"{float(f'{figure:.3g}'):,g}" if figure < 1000 else f"{float(f'{figure:.3g}'):,.0f}"


def show(title: str, rows: Iterable[Row]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n## {title}\n")
    for number, row in enumerate(rows):
        for cells in (list(row), ["---"] * len(row), list(row.values()))[2 * bool(number) :]:
            print(f"| {' | '.join(cells)} |", flush=True)
