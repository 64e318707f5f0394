"""Further Python processes for plain Python bots, which threads cannot run side by side.

This process plays from the start, and the others join a run that lasts. A task that goes wrong in one of them
is done again here, where its fault can be reported, and a debugger has the terminal.
"""

import contextlib
import io
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from harness.bots.interface import Strategy
from harness.bots.reads import reads_in_play
from harness.engine.packing import packed
from harness.engine.pool import programs_kept

_ALONE_SECONDS = 0.5
_WANTS_A_TERMINAL = ("builtins.breakpoint", "builtins.input", "pdb.Pdb")


class Interpreters:
    def __init__(self, count: int) -> None:
        self._unstarted, self._seconds_here = count - 1, 0.0
        self._others: list[_Other] = []
        self._free: queue.SimpleQueue[_Other | None] = queue.SimpleQueue()
        self._free.put(None)  # This process.
        self._stopped_by: BaseException | None = None

    def run(self, function: Callable[..., Any], *task: Any) -> Any:
        """Call this from one thread for each interpreter."""
        while other := self._free.get():
            with contextlib.suppress(Exception):
                result = other.run(function, task)
                self._free.put(other)
                return result
            other.close()
        try:
            if self._stopped_by:
                raise self._stopped_by
            self._start_others_if_worthwhile()
            started, result = time.perf_counter(), function(*task)
            self._seconds_here += time.perf_counter() - started
            return result
        except BaseException as error:
            self._stopped_by = error
            raise
        finally:
            self._free.put(None)

    def close(self) -> None:
        self._stopped_by = self._stopped_by or InterruptedError()
        for other in self._others:
            other.close()

    def _start_others_if_worthwhile(self) -> None:
        if self._seconds_here > _ALONE_SECONDS and not _is_debugged():
            self._others += [_Other(self._free.put) for _ in range(self._unstarted)]
            self._unstarted = 0


def _is_debugged() -> bool:
    monitoring = getattr(sys, "monitoring", None)
    return bool(sys.gettrace() or (monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID)))


class _Other:
    def __init__(self, on_ready: Callable[["_Other"], None]) -> None:
        self._executor = ProcessPoolExecutor(1)
        self._sent: dict[Strategy, int] = {}
        self._executor.submit(_prepare, os.getpid()).add_done_callback(lambda _: on_ready(self))

    def run(self, function: Callable[..., Any], task: tuple[Any, ...]) -> Any:
        """Each strategy is sent once, since it may be large, and may keep caches."""
        call, unsent = io.BytesIO(), []

        def number_of(value: object) -> int | None:
            if isinstance(value, Strategy) and value not in self._sent:
                self._sent[value] = len(self._sent)
                unsent.append(packed(value))
            return self._sent[value] if isinstance(value, Strategy) else None

        _with(pickle.Pickler, persistent_id=number_of)(call).dump((function, task))
        result, out, err, reads = self._executor.submit(_run, unsent, call.getvalue()).result()
        for strategy, files in zip(self._sent, reads, strict=True):
            known = reads_in_play(strategy.function)
            known.update(files | known)
        print(out, end="")
        print(err, end="", file=sys.stderr)
        return result

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _with(kind: type, **methods: Any) -> Any:
    return type(kind.__name__, (kind,), {name: staticmethod(each) for name, each in methods.items()})


# The rest runs in the other processes.

_strategies: list[Strategy] = []
_lifelong = contextlib.ExitStack()


def _prepare(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    sys.addaudithook(lambda event, _: os._exit(1) if event in _WANTS_A_TERMINAL else None)
    _lifelong.enter_context(programs_kept())

    from harness.bots.baselines import random
    from harness.engine.simulate import count_games
    from harness.engine.table import Table
    from harness.game.rules import Rules

    count_games(Table.of([random, random], Rules()), 0, range(1))  # So that no task waits for the kernels.


def _run(unsent: list[bytes], call: bytes) -> tuple[Any, ...]:
    _strategies.extend(map(pickle.loads, unsent))
    reads = [reads_in_play(strategy.function) for strategy in _strategies]
    function, task = _with(pickle.Unpickler, persistent_load=_strategies.__getitem__)(io.BytesIO(call)).load()
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        return function(*task), out.getvalue(), err.getvalue(), reads
