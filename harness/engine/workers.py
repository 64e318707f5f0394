"""Where work runs: joblib threads on this machine, or a Dask cluster through joblib."""

import itertools
import multiprocessing
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack
from typing import Any, Self, TypeVar

import cloudpickle
import joblib

from harness.bots.closure import Closure
from harness.bots.interface import Strategy
from harness.support.errors import InputError, PerudoError
from harness.support.jit import SOURCES_HASH
from harness.support.text import check_range

MAX_JOBS = 1024
_CONNECT_SECONDS = 10
_SILENT_CLUSTER_SECONDS = 600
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
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        if self._scheduler:
            self.count = self._connect(self._scheduler)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._resources.close()

    def _connect(self, address: str) -> int:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. Install perudo-harness with its [dask] extra."
            ) from None
        try:
            client = self._resources.enter_context(Client(address, timeout=_CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"found no Dask scheduler with workers at {address} ({error}).") from None
        return int(sum(client.nthreads().values()))

    def share(self, strategies: Iterable[Strategy]) -> None:
        """Send users' helper modules along with their bots, since a cluster cannot import them."""
        for strategy in strategies if self._scheduler else ():
            for module in () if strategy.is_builtin else Closure(strategy).modules:
                cloudpickle.register_pickle_by_value(module)

    def map(self, function: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """`function(*task)` for each task, as they finish. Tasks are drawn only shortly before they run."""
        if self._scheduler:
            return self._map_on_cluster(function, tasks)
        calls = (joblib.delayed(function)(*task) for task in tasks)
        # A search makes thousands of calls with one short task, and joblib polls its threads every 10 ms.
        first = list(itertools.islice(calls, 2))
        # Kernels release the GIL, and threads start far sooner than processes.
        return _in_parallel("threading", self.count if len(first) > 1 else 1, itertools.chain(first, calls))

    def _map_on_cluster(self, function: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        calls = (joblib.delayed(_run_remotely)(SOURCES_HASH, cloudpickle.dumps((function, t))) for t in tasks)
        try:
            # With one job, joblib would work locally. With no timeout, it waits for ever on a lost task.
            yield from _in_parallel("dask", max(self.count, 2), calls, _SILENT_CLUSTER_SECONDS)
        except (multiprocessing.TimeoutError, CancelledError, ConnectionError):
            raise PerudoError(
                f"lost the cluster at {self._scheduler}. Mend it, and run the same command to resume."
            ) from None


def _in_parallel(backend: str, jobs: int, calls: Iterable[Any], timeout: int | None = None) -> Iterator[Any]:
    with joblib.parallel_config(backend):
        parallel = joblib.Parallel(
            jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="2 * n_jobs", timeout=timeout
        )
    yield from parallel(calls)


def _run_remotely(sources_hash: str, call: bytes) -> Any:
    if sources_hash != SOURCES_HASH:
        raise PerudoError("a Dask worker has another version of perudo-harness. Install the same one on all.")
    function, task = pickle.loads(call)
    return function(*task)
