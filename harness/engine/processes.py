"""A program's process: lines go in and lines come out, and whatever it does, neither side waits for ever."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import weakref
from typing import IO, Any

from harness.bots.command import Command
from harness.engine.watchdog import StuckError, seconds_to_wait
from harness.support.errors import BotError

_CHUNK_BYTES = 2**16
_LONGEST_ANSWER = 1024
_STDERR_BYTES = 1000
_PARTING_SECONDS = 0.5
_MANY_LINES, _GATHERING_SECONDS = 16, 0.0002


class Process:
    """Each pipe has a thread, so that none can fill while another is waited on. Dropping this ends them."""

    def __init__(self, command: Command) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, Ctrl-C does not reach it, and what it starts can be ended with it.
            self._child: Any = subprocess.Popen(
                [command.executable, *command.words[1:]],
                stdin=pipe, stdout=pipe, stderr=pipe, cwd=command.folder, start_new_session=True,
            )  # fmt: skip
        except OSError as error:
            raise BotError(
                f"{command.name} cannot be started ({error.strerror}). If it is a script, check its #! line."
            ) from None
        self.games_seen = 0
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output, self._stderr = _Output(), bytearray()
        _start(_feed, self._input, self._child.stdin)
        _start(self._output.gather, self._child.stdout)
        self._stderr_thread = _start(_keep_end, self._child.stderr, self._stderr)
        self.close = weakref.finalize(self, _end, self._child, self._input)  # It also runs at exit.

    def ask(self, questions: bytes, count: int) -> tuple[list[bytes], str | None]:
        """The lines that came back, and what the program did wrong, if they are not `count` in number."""
        output, limit = self._output, seconds_to_wait()
        with output.changed:
            output.wanted, before = count, -1
            if not output.text:
                self._input.put(questions)
                while output.lines > before and not output.is_settled():
                    before = output.lines
                    output.changed.wait_for(output.is_settled, limit)
            *lines, rest = bytes(output.text).split(b"\n")
            if len(lines) == count and not rest and before >= 0:
                output.text, output.lines = bytearray(), 0
                return lines, None
            if output.is_flooded():
                return lines, "flooded its output"
            if len(lines) >= count or (output.text and before < 0):
                return lines, f"wrote a line that nothing had asked for, {quoted(rest or lines[-1])}"
            if not output.has_ended:
                return lines, f"{StuckError()}. Each answer must end its line, and be flushed"
        with contextlib.suppress(subprocess.TimeoutExpired):
            return lines, f"exited with status {self._child.wait(_PARTING_SECONDS)}"
        return lines, "closed its output"

    def last_words(self) -> str:
        """Ends the process, and gives the end of its stderr as a sentence."""
        self.close()
        self._stderr_thread.join(_PARTING_SECONDS)
        text = " | ".join(filter(None, map(str.strip, self._stderr.decode(errors="replace").splitlines())))
        return f" Its stderr ends: {text.rstrip('.')}." if text else ""


def quoted(line: bytes) -> str:
    return repr(line[:80].decode(errors="replace"))


class _Output:
    def __init__(self) -> None:
        self.text, self.lines, self.wanted, self.has_ended = bytearray(), 0, 0, False
        self.changed = threading.Condition()

    def is_flooded(self) -> bool:
        return len(self.text) > _CHUNK_BYTES + _LONGEST_ANSWER * self.wanted

    def is_settled(self) -> bool:
        return self.lines >= self.wanted or self.has_ended

    def gather(self, pipe: Any) -> None:
        with pipe:
            while not self.has_ended:
                chunk = pipe.read1(_CHUNK_BYTES)
                with self.changed:
                    self.text += chunk
                    self.lines += chunk.count(b"\n")
                    self.has_ended = not chunk or self.is_flooded()
                    if self.is_settled():
                        self.changed.notify()
                if self.wanted - self.lines > _MANY_LINES and self.lines:
                    time.sleep(_GATHERING_SECONDS)  # Waking for each line would cost more than its making.


def _start(function: Any, *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _feed(pieces: queue.SimpleQueue[bytes], pipe: IO[bytes]) -> None:
    with contextlib.suppress(OSError), pipe:  # A program that has gone is noticed by its output's end.
        for piece in iter(pieces.get, b""):
            pipe.write(piece)
            pipe.flush()


def _keep_end(pipe: Any, end: bytearray) -> None:
    with pipe:
        while chunk := pipe.read1(_CHUNK_BYTES):
            end[:] = (end + chunk)[-_STDERR_BYTES:]


def _end(child: Any, pieces: queue.SimpleQueue[bytes]) -> None:
    pieces.put(b"")
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_PARTING_SECONDS)
    finally:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
