"""Where work runs: threads on this machine, or a Dask cluster."""

import importlib.util
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self, TypeVar

import joblib

from harness.bots.interface import Strategy
from harness.support.errors import InputError
from harness.support.text import check_range

if TYPE_CHECKING:
    from harness.engine.cluster import Cluster

MAX_JOBS = 1024
Task = tuple[Any, ...]
Result = TypeVar("Result")


class Workers:
    """A context manager. `jobs` defaults to every core; `scheduler` is a Dask scheduler's address."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self.count: int = (
            joblib.cpu_count() if jobs in (None, -1) else check_range("jobs", jobs or 0, 1, MAX_JOBS)
        )
        self.seconds_a_game: dict[object, float] = {}  # Measured so far, for sizing batches.
        self._scheduler = scheduler
        self._cluster: Cluster | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        if self._scheduler:
            if not importlib.util.find_spec("distributed"):
                raise InputError("--scheduler needs Dask. Install perudo-harness with its [dask] extra.")
            from harness.engine.cluster import Cluster

            with ExitStack() as resources:
                self._cluster = Cluster(self._scheduler, resources)
                self.count, self._resources = self._cluster.threads, resources.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._resources.close()

    def share(self, strategies: Iterable[Strategy]) -> None:
        """Refuse, by name, any bot that could not be sent to the workers."""
        if self._cluster:
            self._cluster.check_sendable(strategies)

    def map(self, function: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """`function(*task)` for each task, as they finish. Tasks are drawn only shortly before they run."""
        return self._cluster.map(function, tasks) if self._cluster else self._in_threads(function, tasks)

    def _in_threads(self, function: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Kernels release the GIL, and threads start far sooner than processes."""
        calls = (joblib.delayed(function)(*task) for task in tasks)
        # A search makes thousands of calls with one short task, and joblib polls its threads every 10 ms.
        first = list(itertools.islice(calls, 2))
        jobs = self.count if len(first) > 1 else 1
        parallel = joblib.Parallel(
            jobs, "threading", return_as="generator_unordered", batch_size=1, pre_dispatch="2 * n_jobs"
        )
        yield from parallel(itertools.chain(first, calls))
