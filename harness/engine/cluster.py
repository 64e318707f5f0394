"""Running tasks on a Dask cluster, which cannot import the user's files."""

import itertools
import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import distributed

from harness.bots.interface import Strategy
from harness.engine.packing import packed
from harness.support.compile_cache import SOURCES_HASH
from harness.support.errors import InputError, PerudoError

_CONNECT_SECONDS = 10
_NO_WORKERS_SECONDS = 60
_POLL_SECONDS = 1
Result = TypeVar("Result")


class Cluster:
    """A connection to a scheduler, which lasts until `resources` are closed."""

    def __init__(self, address: str, resources: ExitStack) -> None:
        self._address = address
        for logger in ("distributed", "distributed.client"):
            resources.enter_context(_quiet(logging.getLogger(logger)))
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS)
            resources.callback(self._client.close)
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            self.threads = self._count_threads()
        except (OSError, ValueError) as error:
            raise InputError(f"found no Dask scheduler with workers at {address} ({error}).") from None

    def check_sendable(self, strategies: Iterable[Strategy]) -> None:
        for strategy in strategies:
            try:
                packed(strategy)
            except Exception as error:  # Each kind of object refuses in its own way.
                raise InputError(
                    f"{strategy.name} cannot be sent to a cluster ({error}). "
                    "Keep open files and connections out of it, or run without --scheduler."
                ) from None

    def map(self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        waiting, running = iter(tasks), set[Any]()
        try:
            while True:
                for task in itertools.islice(waiting, 2 * self.threads - len(running)):
                    running.add(self._submit(packed((function, task))))
                if not running:
                    return
                finished, running = self._wait(running)
                yield from map(self._result, finished)
        finally:
            for future in running:
                future.release()

    def _count_threads(self) -> int:
        return int(sum(self._client.nthreads().values()))

    def _submit(self, call: bytes) -> Any:
        with self._reaching_scheduler():
            return self._client.submit(_run_remotely, SOURCES_HASH, call, pure=False)

    def _wait(self, running: set[Any]) -> tuple[set[Any], set[Any]]:
        """A task may take any time, as long as there is a worker to run it."""
        had_workers_at = time.monotonic()
        with self._reaching_scheduler():
            while time.monotonic() < had_workers_at + _NO_WORKERS_SECONDS:
                try:
                    finished, _ = distributed.wait(running, _POLL_SECONDS, "FIRST_COMPLETED")
                    return finished, running - finished
                except TimeoutError:
                    had_workers_at = time.monotonic() if self._count_threads() else had_workers_at
        raise self._lost("every worker of the cluster")

    def _result(self, future: Any) -> Any:
        with self._reaching_scheduler():
            failure = future.exception()
            if failure is None:
                return future.result()
        if isinstance(failure, PerudoError):
            raise failure
        if isinstance(failure, distributed.KilledWorker):
            raise PerudoError("one task killed each worker that ran it. Run without --scheduler to see why.")
        raise PerudoError(
            f"a task failed on a Dask worker ({type(failure).__name__}: {failure}). "
            "Install the same libraries there as here."
        )

    @contextmanager
    def _reaching_scheduler(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A closed client fails in many ways.
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise self._lost("the cluster") from None

    def _lost(self, what: str) -> PerudoError:
        return PerudoError(f"lost {what} at {self._address}. Mend it, and run the same command to resume.")


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here in one line."""
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _run_remotely(sources_hash: str, call: bytes) -> Any:
    if sources_hash != SOURCES_HASH:
        raise PerudoError("a Dask worker has another version of perudo-harness. Install the same one on all.")
    function, task = pickle.loads(call)
    return function(*task)
