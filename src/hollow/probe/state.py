"""This process's part in a run: its plan, its counters and its line to the lab."""

from __future__ import annotations

import builtins
import io
import os
import time
from _thread import get_ident

from . import wire
from .tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

APPEND = os.O_WRONLY | os.O_APPEND
TIGHT_LOOP_S = 3e-6  # for one turn
CHEAP_RESTART_S = 0.5


class State:
    def __init__(self) -> None:
        # Held here, where tests that fake the clock or the file system do not reach.
        self.now = time.monotonic
        self.pid = os.getpid
        self._open, self._write, self._close = os.open, os.write, os.close
        self._file, self._replace = io.FileIO, os.replace
        self.desk = ""
        self.plan = wire.Plan()
        self.tally = Tally(self._run_away)
        self.ran_away = False
        self.forked = ""  # the fork server of which this process is one trial
        self.is_offshoot = False  # the tests forked it
        self.test: str | None = None
        self.status: int | None = None  # of the finished test session
        self.has_tested = False
        self.on_detour = False
        self.test_started = self.now()
        self.outward = wire.INSIDE
        self.may_owe_clean_up = False  # outside its copy
        self.shares_outside = False  # a fixture that outlives its test has reached there
        self.wrote_early = False
        self.locks: set[tuple[int, int]] = set()  # each descriptor that took one, with its inode
        self.before_loading: Callable[[], None] | None = None  # a watched file
        self.before_changing: Callable[[str], None] | None = None  # any file
        self.loaded: dict[str, list[str]] = {}  # the sites of each watched file

    @property
    def is_narrow_fork(self) -> bool:
        return self.forked == "warm" and self.plan.tests is not None

    @property
    def is_forked_detour(self) -> bool:
        return self.on_detour and not self.plan.in_place

    def read(self, path: str, size: int = -1) -> bytes:
        with self._file(path) as stream:
            return stream.read(size)

    def write(self, path: str, content: bytes) -> None:
        """Others see all of it or nothing."""
        with self._file(draft := f"{path}.{self.pid()}.{get_ident()}", "w") as stream:
            whole = stream.write(content) == len(content)
        if whole:
            self._replace(draft, path)

    def load_plan(self) -> None:
        self.plan = wire.Plan(**wire.unpack(self.read(f"{self.desk}/{wire.PLAN}"))[0][0])
        vars(builtins)[wire.TALLY] = self.tally
        self.tally.start(self.plan.runaway_hits * self.plan.instrument)
        self.report_first_hits()

    def report_first_hits(self) -> None:
        """Until a test session takes over, and reports all hits once a test."""
        self.tally.on_first_hit = self._report_hit if self.plan.instrument else None

    def emit(self, kind: str, *details: Any) -> None:
        # Opened each time: tests close descriptors, and count the open ones.
        try:
            descriptor = self._open(self.plan.events, APPEND)
        except OSError:
            return  # the run is over, and this process outlived it
        try:
            self._write(descriptor, wire.pack((kind, self.pid(), self.now(), details)))
        finally:
            self._close(descriptor)

    def _report_hit(self, site: str) -> None:
        self.emit("hits", {site: 1})

    def _run_away(self, hits: int) -> None:
        if self.is_forked_detour:
            os._exit(1)
        self.ran_away = True
        self._close(self._open(f"{self.desk}/{wire.RUNAWAY}", os.O_CREAT))
        tight_s = min(hits * TIGHT_LOOP_S, CHEAP_RESTART_S)
        if self.plan.breaks_loops or self.now() - self.test_started < tight_s:
            self.emit("tight-loop")  # the counters would slow it, so the lab starts again without
            raise KeyboardInterrupt

    def after_fork(self) -> None:
        self.forked, self.is_offshoot = "", True
        self.tally.take()
        self.report_first_hits()

    def in_copy(self, path: str) -> str | None:
        """A path's name relative to the copy, if it lies there."""
        prefix = self.plan.copy + "/"
        return path[len(prefix) :] if path.startswith(prefix) else None


state = State()
