"""The ways of running a bot, behind one interface. A narrow bot's lookup is filled by any of them."""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from harness.bots.entry import RAISED, asker, compiled_address
from harness.bots.interface import Bot
from harness.bots.views import NarrowView
from harness.support.structs import Ints

if TYPE_CHECKING:
    from harness.engine.flight import Flight

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # It leaves the later arguments unread.


class Runner:
    """Kernels call `address`, a C function. A runner that has none must `answer` between their runs."""

    address = 0

    def __init__(self, bot: Bot, fingerprint: str) -> None:
        self.bot = bot

    def answer(self, flight: "Flight", slots: Ints) -> None:
        """Set the `answer` of each of these waiting slots."""
        raise NotImplementedError

    def failure(self, view: NarrowView) -> BaseException | str | None:
        """What was raised on this view, or else went wrong, if that can be told."""
        return None

    def last_words(self) -> str:
        """A sentence to add to the report of its fault."""
        return ""

    def release(self, *, is_sound: bool) -> None:
        """Its games are over. Unless it `is_sound`, nothing of it may be used again."""


class Compiled(Runner):
    """A function compiled by numba. A network is one that is also handed its weights."""

    def __init__(self, bot: Bot, fingerprint: str) -> None:
        super().__init__(bot, fingerprint)
        self.address = compiled_address(bot.strategy, fingerprint)

    def failure(self, view: NarrowView) -> BaseException | None:
        """Compiled exceptions carry no line. A narrow bot has no memory, so it can just be asked again."""
        try:
            if self.bot.is_narrow:
                self.bot.decide(view)
        except Exception as error:
            return error
        return None


class PlainPython(Runner):
    """The kernel calls back into Python."""

    def __init__(self, bot: Bot, fingerprint: str) -> None:
        super().__init__(bot, fingerprint)
        self._failure: BaseException | None = None
        self._askers: dict[int, Callable[[], int]] = {}  # By the address of the view.
        self._callback = _Callback(self._call)
        self.address = int(ctypes.c_void_p.from_buffer(self._callback).value or 0)

    def _call(self, view_address: int) -> int:
        try:
            return (self._askers.get(view_address) or self._new_asker(view_address))()
        except BaseException as error:
            self._failure = error
            return RAISED

    def _new_asker(self, address: int) -> Callable[[], int]:
        layout = self.bot.strategy.view.layout
        memory = np.frombuffer(memoryview((ctypes.c_char * layout.itemsize).from_address(address)), layout)
        return self._askers.setdefault(address, asker(self.bot, memory[0]))

    def failure(self, view: NarrowView) -> BaseException | None:
        return self._failure
