"""Shorten the baseline: idle workers run its last tests, and it stops where they began.

If a test fails there, the baseline simply runs on through its file. Since no one run shows that the
tests pass in their order, a later run must: see `proof`.
"""

import time
from threading import Lock

from msgspec.structs import astuple, replace

from hollow.lab.crew import Crew
from hollow.lab.follower import Follower
from hollow.lab.observation import Observation
from hollow.lab.process import Limits
from hollow.lab.trial import MEMORY_HEADROOM, SERVE, Trial
from hollow.lab.worker import Worker
from hollow.languages.marks import neutral_edit

LEAST_WORK_S = 0.06  # that the baseline has left; less is not worth a fork
MANY_TESTS = 60
LONG_SUITE_S = 0.25
NEEDS_ITS_END = {"own-loop", "own-closing-hook", "may-forgive"}


class Relay:
    def __init__(self, crew: Crew) -> None:
        self.follower = Follower(crew)
        self._crew = crew
        self._edits = tuple(map(neutral_edit, crew.project.sources.values()))
        self._lock = Lock()
        self._files: dict[str, str] = {}  # by test
        self._tests: list[str] = []  # in the baseline's order
        self._claimed = 0  # the tests from here on
        self._needed = 0  # the baseline must run those before this
        self._parts: dict[int, tuple[int, Observation]] = {}  # each with its start, by its end

    def assist(self, worker: Worker) -> None:
        """Starts the worker's servers, and returns when no part is left for it."""
        self._crew.run(worker, replace(SERVE, edits=self._edits, record=True))
        if not (worker.serves("warm") and self._can_be_cut_short()):
            return
        part = self._claim()
        while part:
            tests = tuple(self._tests[part])
            seen = self._crew.run(worker, self._trial(tests))
            if seen.passed_unhindered and tuple(seen.tests) == tests:
                self._hand_in(part, seen, worker)
                part = self._claim()
            else:
                part = self._give_back(part, len(seen.tests))

    def complete(self, seen: Observation) -> set[str]:
        """Add to the baseline what it was spared. Returns those tests."""
        with self._lock:
            self.follower.over.set()
        own = set(seen.tests)
        for end in sorted(self._parts) if seen.passed else ():
            start, part = self._parts[end]
            if start >= self._needed and not own >= part.tests.keys():
                _absorb(seen, part)
        return seen.tests.keys() - own

    def _can_be_cut_short(self) -> bool:
        seen = self.follower.opening()
        if not seen or seen.parallel or seen.flags & NEEDS_ITS_END:
            return False
        with self._lock:
            if not self._tests:
                self._files, self._tests = seen.test_files, list(seen.test_files)
                self._needed = self._claimed = len(self._tests)
        return True

    def _trial(self, tests: tuple[str, ...]) -> Trial:
        return Trial(
            edits=self._edits,
            way="warm",
            tests=tests,
            limits=Limits(if_runaway=0, memory=MEMORY_HEADROOM),
            called_off=self.follower.over,
            record=True,
            stays_inside=True,
            terse=True,
            patience=1,
        )

    def _give_back(self, part: slice, started: int) -> slice | None:
        """The baseline must pass the test at which a part ended, and so all before it. Returns the
        files of the part that come later."""
        with self._lock:
            self._claimed = 0
        last = part.start + max(started - 1, 0)
        files = [self._files[name] for name in self._tests[last : part.stop]]
        later = next((last + n for n, file in enumerate(files) if file != files[0]), None)
        return slice(later, part.stop) if later and not self.follower.over.is_set() else None

    def _claim(self) -> slice | None:
        starts = self.follower.starts()
        # A tiny suite always runs whole.
        while len(self._tests) <= MANY_TESTS and time.monotonic() < starts[0] + LONG_SUITE_S:
            if not self.follower.pause():
                return None
        with self._lock:
            done, end = len(self.follower.starts()), self._claimed
            left_s = (time.monotonic() - starts[0]) * (end / done - 1)
            nearly_there = end <= done + 1 or (done > end / 4 and left_s < LEAST_WORK_S)
            if nearly_there or self.follower.over.is_set():
                return None
            self._claimed = self._start_of_part(end, (end - done) // (self._crew.jobs + 1))
            return slice(self._claimed, end)

    def _start_of_part(self, end: int, size: int) -> int:
        """A test that needs an earlier one mostly finds it in its own file, or its own class."""
        tests, wanted = self._tests, end - max(size, 1)
        near = range(max(1, wanted - size // 2), wanted + size // 2 + 1)
        for unit in (self._files.get, lambda name: name.partition("[")[0].rpartition("::")[0]):
            if edges := [index for index in near if unit(tests[index]) != unit(tests[index - 1])]:
                return min(edges, key=lambda index: abs(index - wanted))
        return wanted

    def _hand_in(self, part: slice, seen: Observation, worker: Worker) -> None:
        leader = self._crew.worker(0)
        ours, theirs = str(leader.copy.root), str(worker.copy.root)
        seen.read = {path.replace(theirs, ours) for path in seen.read}
        seen.listed = {path.replace(theirs, ours) for path in seen.listed}
        with self._lock:
            if self.follower.over.is_set():
                return
            self._parts[part.stop] = part.start, seen
            while self._needed in self._parts:
                self._needed = self._parts[self._needed][0]
            leader.stop_after(self._needed)


def _absorb(seen: Observation, part: Observation) -> None:
    new = {name: run for name, run in part.tests.items() if name not in seen.tests}
    seen.tests |= new
    seen.sites = part.sites | seen.sites
    for ours, theirs in zip(astuple(seen), astuple(part), strict=True):
        if isinstance(ours, set):
            ours.update(theirs)
    seen.most_loose_hits = max(seen.most_loose_hits, part.most_loose_hits)
    whole_s = sum(run.seconds for run in part.tests.values())
    share = sum(run.seconds for run in new.values()) / whole_s
    seen.exit = seen.exit._replace(
        seconds=seen.exit.seconds + part.exit.seconds * share,
        peak_memory=max(seen.exit.peak_memory, part.exit.peak_memory),
    )
