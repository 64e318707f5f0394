"""Where work runs: threads or processes on this machine, or a Dask cluster."""

import importlib.util
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

import joblib

from harness.bots.interface import Strategy
from harness.engine.pool import programs_kept
from harness.support.errors import InputError
from harness.support.text import check_range

if TYPE_CHECKING:
    from harness.engine.cluster import Cluster
    from harness.engine.interpreters import Interpreters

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
        self._interpreters: Interpreters | None = None
        self._resources, self._is_open = ExitStack(), False

    def __enter__(self) -> Self:
        if self._scheduler:
            if not importlib.util.find_spec("distributed"):
                raise InputError("--scheduler needs Dask. Install perudo-harness with its [dask] extra.")
            from harness.engine.cluster import Cluster

            with ExitStack() as resources:
                self._cluster = Cluster(self._scheduler, resources)
                self.count, self._resources = self._cluster.threads, resources.pop_all()
        self._resources.enter_context(programs_kept())
        self._is_open = True
        return self

    def __exit__(self, *_exception: object) -> None:
        self._is_open, self._interpreters = False, None
        self._resources.close()

    def share(self, strategies: Iterable[Strategy]) -> None:
        """Refuse, by name, any bot that could not be sent to the workers."""
        if self._cluster:
            self._cluster.check_sendable(strategies)

    def map(
        self, function: Callable[..., Result], tasks: Iterable[Task], *, holds_gil: bool = False
    ) -> Iterator[Result]:
        """`function(*task)` for each task, as they finish. Tasks are drawn only shortly before they run.

        With `holds_gil`, they may run in other processes.
        """
        with nullcontext() if self._is_open else self:
            if self._cluster:
                yield from self._cluster.map(function, tasks)
            else:
                spread = holds_gil and self.count > 1
                yield from self._in_threads(self._on_interpreters(function) if spread else function, tasks)

    def _on_interpreters(self, function: Callable[..., Result]) -> Callable[..., Result]:
        if not self._interpreters:
            from harness.engine.interpreters import Interpreters

            self._interpreters = Interpreters(self.count)
            self._resources.callback(self._interpreters.close)
        return partial(self._interpreters.run, function)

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
