"""The ways of running a bot, behind one interface. A narrow bot's lookup is filled by any of them."""

import ctypes
from typing import TYPE_CHECKING

import numpy as np

from harness.bots.entry import RAISED, checked_move, compiled_address
from harness.bots.interface import Bot
from harness.bots.views import NarrowView
from harness.support.structs import Ints

if TYPE_CHECKING:
    from harness.engine.flight import Flight

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


class Runner:
    """Kernels call `address`, a C function. A runner that has none must `answer` between their runs."""

    address = 0

    def __init__(self, bot: Bot, fingerprint: str) -> None:
        self.bot = bot

    def answer(self, flight: "Flight", slots: Ints) -> None:
        """Set the `answer` of each of these waiting slots."""
        raise NotImplementedError

    def failure(self, view: NarrowView) -> BaseException | None:
        """What was raised on this view, if that can be told."""
        return None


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
    def __init__(self, bot: Bot, fingerprint: str) -> None:
        super().__init__(bot, fingerprint)
        self._failure: BaseException | None = None
        self._layout = bot.strategy.view.layout
        self._memory = ctypes.c_char * self._layout.itemsize
        self._callback = _Callback(self._call)
        self.address = int(ctypes.c_void_p.from_buffer(self._callback).value or 0)

    def _call(self, view_address: int, _params: int, _data: int) -> int:
        try:
            view = np.frombuffer(memoryview(self._memory.from_address(view_address)), self._layout)[0]
            return checked_move(self.bot.decide(view))
        except BaseException as error:
            self._failure = error
            return RAISED

    def failure(self, view: NarrowView) -> BaseException | None:
        return self._failure


def runner_of(bot: Bot, fingerprint: str) -> Runner:
    if bot.strategy.is_outside:
        return Runner(bot, fingerprint)
    return (PlainPython if bot.strategy.python else Compiled)(bot, fingerprint)
