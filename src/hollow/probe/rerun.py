"""A quick killer's twin, for less than another fork: take the edit out, and run the test again."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterable
from contextlib import suppress

from . import swap
from .state import state

QUICK_S = 0.03  # for a slower test, a twin that later kills can share is cheaper
LIMIT_S = 0.15


def without_edits(tests: Iterable[str], passes: Callable[[str], bool]) -> None:
    """Only a pass is reported, since the mutant may have left anything broken."""
    if not swap.undo():
        return
    plan, events = state.plan, state.plan.events
    plan.stays_inside = True  # so it can be stopped with no clean-up
    with suppress(BaseException):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        for test in tests:
            plan.events = ""
            signal.setitimer(signal.ITIMER_REAL, LIMIT_S)
            if not passes(test):
                break
            plan.events = events
            state.emit("cleared", test)
    plan.events = events
