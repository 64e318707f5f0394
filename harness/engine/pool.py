"""Programs' processes that are waiting for more games."""

import contextlib
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator

from harness.bots.command import Command
from harness.engine.processes import Process
from harness.support.errors import BotError


class _Pool:
    """Processes are used again only within a run, so none outlives it, or an edit to its program."""

    def __init__(self) -> None:
        self._lock, self._runs = threading.RLock(), 0
        self._idle: defaultdict[str, list[Process]] = defaultdict(list)
        self._fingerprints: dict[Command, str] = {}
        self.uses: Counter[object] = Counter()  # For callers to count what they like, within a run.

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Keep programs running between calls, on any thread, until the outermost such block ends."""
        with self._lock:
            self._runs += 1
        try:
            yield
        finally:
            ended: list[Process] = []
            with self._lock:
                self._runs -= 1
                if not self._runs:
                    ended = [process for processes in self._idle.values() for process in processes]
                    self._idle.clear()
                    self._fingerprints.clear()
                    self.uses.clear()
            for process in ended:
                process.close()

    def take(self, command: Command, fingerprint: str) -> Process:
        with self._lock:
            first = self._fingerprints.setdefault(command, fingerprint) if self._runs else fingerprint
            if first == fingerprint and self._idle[fingerprint]:
                return self._idle[fingerprint].pop()
        if not first == fingerprint == command.digest():
            raise BotError(
                f"{command.name}, or a file on its command line, has changed since this run began. "
                "Leave them as they are, and run again."
            )
        return Process(command)

    def give_back(self, process: Process, fingerprint: str) -> None:
        with self.kept(), self._lock:
            self._idle[fingerprint].append(process)


POOL = _Pool()
programs_kept = POOL.kept
