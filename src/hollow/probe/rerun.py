"""A quick killer's twin, for less than another fork: take the edit out, and run the test again."""

from __future__ import annotations

import _thread
import os
from collections.abc import Callable
from contextlib import suppress

from . import swap
from .state import state

LIMIT_S = 0.2


def clear(tests: list[str], passes: Callable[[str], bool]) -> None:
    """Report each that passes without the edits and then fails with them once more, which one that
    only failed for being the first in a fork does not."""
    plan, events = state.plan, state.plan.events
    plan.stays_inside = True  # so it can be stopped with no clean-up
    with suppress(BaseException):
        _thread.start_new_thread(_end_soon, ())
        for test in tests:
            plan.events = ""
            if not (swap.toggle() and passes(test) and swap.toggle()) or passes(test):
                break
            plan.events = events
            state.emit("cleared", test)
    plan.events = events


def _end_soon() -> None:
    """Not by an alarm, which a plugin may take over, nor by a sleep, which a test may mock."""
    never = _thread.allocate_lock()
    never.acquire()
    never.acquire(timeout=LIMIT_S)
    os._exit(1)
