"""One run of a test framework, told to the lab in the same words whatever the framework."""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TypeVar

from . import audit, checks, imports, inputs, patterns, rerun, temp_folder, wire
from .names import may_be_another, portable
from .state import state

Test = TypeVar("Test")
Failure = tuple[str, str]  # its kind, and a line of text

DOOM = "hollow is finding out whether a failed test fails the command"
MESSAGE_LENGTH = 200
RARELY = 1_000_003
COST_OF_FAILURE = 4  # a failing test takes about as long as this many passing ones


def describe(error: BaseException) -> Failure:
    if checks.is_failed_check(error):
        kind = "assertion"
    else:
        kind = "memory" if isinstance(error, MemoryError) else "exception"
    text = ""
    with suppress(Exception):
        text = str(error).strip().partition("\n")[0][:MESSAGE_LENGTH]
    return kind, f"{type(error).__name__}: {text}".rstrip(": ")


def in_focus(test_id: str, file: str) -> bool:
    pattern = state.plan.focus.get(file)
    return pattern is not None and bool(re.search(pattern, portable(test_id)))


def _detours() -> Any:
    """Imported late, since they import much of the probe."""
    from . import detours, in_place

    return in_place if state.plan.in_place else detours


class Session:
    def __init__(self, *, helper: bool) -> None:
        self._helper = helper
        self._pid = state.pid()
        self._spent = 0  # of the plan's patience
        self._failed_on_detour = False
        self._killers: dict[str, None] = {}  # the first failure, and the first by an assertion
        self._shared: dict[str, int] = {}
        self._own: dict[str, int] = {}  # the test's hits from before a shared set-up
        self._thresholds = gc.get_threshold()
        if state.plan.instrument:
            gc.set_threshold(RARELY)  # nearly all that collection makes is kept
            patterns.share_slow_ones()
        self.announce()

    @classmethod
    def claim(cls, *, helper: bool = False) -> Session | None:
        """None for a session that a test started, whose failures are that test's business.

        A helper is a worker process of the session that holds the claim.
        """
        if not helper:
            try:
                os.mkdir(f"{state.desk}/{wire.SESSION_CLAIM}")
            except OSError:
                return None
        return cls(helper=helper)

    def announce(self) -> None:
        """Also called in each forked trial, whose run has not heard of this session yet."""
        self._pid = state.pid()
        state.tally.on_first_hit = None
        state.emit("session", self._helper)

    def collected(self, framework: str, files: dict[str, str]) -> None:
        """`files` has each test's file, by id."""
        if gc.get_threshold()[0] == RARELY:
            if state.plan.edited:
                gc.collect()  # what a mutant has leaked may warn as it goes
            gc.freeze()
            gc.set_threshold(*self._thresholds)
        if state.plan.record:
            for path in temp_folder.made()[1]:
                audit.note_early_write(os.path.basename(path))
            state.emit("collected", framework, files, tuple(imports.outside_modules))
        state.emit("early", self._take_hits())

    def chosen(self, tests: dict[str, Test]) -> list[Test]:
        wanted = state.plan.tests or []
        if not tests.keys() >= set(wanted):
            state.emit("missing")
        if audit.uses_unseen_driver():
            audit.leave_if_bound_inside()
        if state.plan.in_place:
            wanted = _detours().listed(wanted)
        return [tests[name] for name in wanted if name in tests]

    def start(self, test: str) -> None:
        if state.plan.detours and not state.on_detour:
            self._failed_on_detour = False
            _detours().take(test)
        self._shared.update(self._take_hits())
        self._spent += bool(self._spent)
        state.test, state.test_started, state.outward = test, state.now(), wire.INSIDE
        state.has_tested = True
        state.emit("start", test)

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """Around set-up whose result outlives the test that triggered it."""
        own, outward, state.outward = self._take_hits(), state.outward, wire.INSIDE
        yield
        if state.outward:
            state.may_owe_clean_up = state.shares_outside = True
            state.emit("shared-outward")
        if state.outward == wire.LASTING:
            state.emit("outward-for-all")
        self._shared.update(self._take_hits())
        self._own, state.outward = own, max(outward, state.outward)  # one may set up another

    def fail(self, test: str, failure: Failure) -> None:
        self._failed_on_detour |= state.on_detour
        if state.pid() != self._pid:
            return  # a process that a test forked has wandered back into the framework
        if failure[0] == "assertion" or not self._spent:
            self._killers[test] = None
        self._spent += state.plan.patience if failure[0] == "assertion" else COST_OF_FAILURE
        if audit.uses_unseen_driver():
            state.emit("outward")
        if may_be_another(test):
            state.emit("renamed-failure")
        state.emit("failure", test, *failure)

    def end(self, outcome: str) -> None:
        if state.on_detour:
            _detours().end(failed=self._failed_on_detour)
            state.test = None
        if state.ran_away:
            with suppress(OSError):
                os.unlink(f"{state.desk}/{wire.RUNAWAY}")  # it was long, not endless
            state.ran_away = False
        if state.test is not None:
            seconds = state.now() - state.test_started
            state.emit("end", state.test, outcome, seconds, self._take_hits(), self._shared)
            state.test, self._shared = None, {}
            # One that passes may leave just what an earlier one failed for want of.
            if outcome != "failed" or state.outward:
                self._killers = {}

    def rerun_killers(self, passes: Callable[[str], bool]) -> None:
        tests = [test for test in self._killers if test in state.plan.reruns]
        was_interrupted = state.test is not None
        if tests and not (was_interrupted or audit.uses_unseen_driver()):
            rerun.clear(tests, passes)

    @property
    def has_seen_enough(self) -> bool:
        return 0 < state.plan.patience <= self._spent

    def finish(self, status: int) -> None:
        if state.is_forked_detour:
            os._exit(1)
        if state.is_narrow_fork:  # what it inherited is not its to clean up
            patterns.leave_for_server()
            self.leave(status)
        self._report_end(status)

    def leave(self, status: int) -> NoReturn:
        """End the process with no clean-up."""
        self._report_end(status)
        if state.plan.record:
            inputs.report()
        os._exit(status)

    def _take_hits(self) -> dict[str, int]:
        hits, own, self._own = state.tally.take(), self._own, {}
        for site, count in own.items():
            hits[site] = hits.get(site, 0) + count
        return hits

    def _report_end(self, status: int) -> None:
        state.emit("hits", {**self._shared, **self._take_hits()})
        state.emit("finished", status)
        state.status = status
        state.report_first_hits()

    def release(self) -> None:
        if not self._helper and state.pid() == self._pid:
            with suppress(OSError):
                os.rmdir(f"{state.desk}/{wire.SESSION_CLAIM}")
