"""Shorten the baseline: idle workers run its last tests, and it stops where they began.

If a part fails, the baseline simply runs on through it. Since no one run then shows that the tests
pass in their order, a later run must: see `Rig.prove_green`.
"""

import time
from contextlib import suppress
from threading import Event, Lock

from msgspec.structs import replace

from hollow.lab.crew import Crew
from hollow.lab.observation import Observation, observe
from hollow.lab.process import Exit, Limits
from hollow.lab.trial import MEMORY_HEADROOM, SERVE, Trial
from hollow.lab.worker import Worker
from hollow.languages.marks import neutral_edit
from hollow.probe import wire

POLL_S = 0.01
LEAST_WORK_S = 0.06  # that the baseline has left; less is not worth a fork
MANY_TESTS = 60
LONG_SUITE_S = 0.25


class Relay:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._edits = tuple(map(neutral_edit, crew.project.sources.values()))
        self._lock = Lock()
        self._over = Event()
        self._read = 0  # bytes of the leader's events
        self._files: dict[str, str] = {}  # by test, in the leader's order
        self._tests: list[str] = []
        self._starts: list[float] = []  # of the leader's tests so far
        self._claimed = 0  # the tests from here on
        self._needed = 0  # the leader must run those before this
        self._parts: dict[int, tuple[int, Observation]] = {}  # each with its start, by its end

    def assist(self, worker: Worker) -> None:
        """Starts the worker's servers, and returns when no part is left for it."""
        self._crew.run(worker, replace(SERVE, edits=self._edits, record=True))
        while worker.serves("warm") and (part := self._claim()):
            trial = Trial(
                edits=self._edits,
                way="warm",
                tests=tuple(self._tests[part]),
                limits=Limits(if_runaway=0, memory=MEMORY_HEADROOM),
                called_off=self._over,
                record=True,
                stays_inside=True,
                terse=True,
                patience=1,
            )
            seen = self._crew.run(worker, trial)
            if not seen.passed or "refused" in seen.flags or tuple(seen.tests) != trial.tests:
                self._claimed = 0  # the leader must pass this part, and so every one before it
                return
            ours, theirs = str(self._leader.copy.root), str(worker.copy.root)
            seen.read, seen.listed = (
                {path.replace(theirs, ours) for path in paths} for paths in (seen.read, seen.listed)
            )
            self._hand_in(part, seen)

    def complete(self, seen: Observation) -> set[str]:
        """Add to the leader's run what it was spared. Returns those tests."""
        with self._lock:
            self._over.set()
        own = set(seen.tests)
        for end in sorted(self._parts) if seen.passed else ():
            start, part = self._parts[end]
            if start >= self._needed and not own >= part.tests.keys():
                _absorb(seen, part)
        return seen.tests.keys() - own

    @property
    def _leader(self) -> Worker:
        return self._crew.worker(0)

    def _claim(self) -> slice | None:
        while not (self._over.is_set() or self._crew.project.cancel.is_set()):
            with self._lock:
                self._follow()
                done, end = len(self._starts), self._claimed
                spent_s = time.monotonic() - self._starts[0] if done else 0
                if done and (len(self._tests) > MANY_TESTS or spent_s > LONG_SUITE_S):
                    if end <= done + 1 or (
                        done > end / 4 and spent_s * (end / done - 1) < LEAST_WORK_S
                    ):
                        return None
                    self._claimed = self._start_of_part(end, (end - done) // (self._crew.jobs + 1))
                    return slice(self._claimed, end)
            self._over.wait(POLL_S)
        return None

    def _start_of_part(self, end: int, size: int) -> int:
        """A test that needs an earlier one mostly finds it in its own file, or its own class."""
        tests, wanted = self._tests, end - max(size, 1)
        near = sorted(range(max(1, wanted - size // 2), wanted + size // 2 + 1), reverse=True)
        near.sort(key=lambda index: abs(index - wanted))
        for unit in (self._files.get, lambda name: name.partition("[")[0].rpartition("::")[0]):
            for index in near:
                if unit(tests[index]) != unit(tests[index - 1]):
                    return index
        return wanted

    def _hand_in(self, part: slice, seen: Observation) -> None:
        with self._lock:
            if self._over.is_set():
                return
            self._parts[part.stop] = part.start, seen
            while self._needed in self._parts:
                self._needed = self._parts[self._needed][0]
            self._leader.stop_after(self._needed)

    def _follow(self) -> None:
        with suppress(FileNotFoundError), self._leader.events.open("rb") as stream:
            stream.seek(self._read)
            events, size = wire.unpack(stream.read())
            starts = [time for kind, _, time, _ in events if kind == "start"]
            if starts and not self._starts:
                seen = observe(Exit("exited", 0, 0, 0), events)
                self._files, self._tests = seen.test_files, list(seen.test_files)
                can_stop = seen.decides_exit and not (seen.parallel or "own-loop" in seen.flags)
                self._needed = self._claimed = len(self._tests) if can_stop else 0
            self._starts += starts
            self._read += size if self._starts else 0


def _absorb(seen: Observation, part: Observation) -> None:
    new = {name: run for name, run in part.tests.items() if name not in seen.tests}
    seen.tests |= new
    seen.sites = part.sites | seen.sites
    for name in "early shared uncounted escaped broke origins read listed flags".split():
        getattr(seen, name).update(getattr(part, name))
    seen.most_loose_hits = max(seen.most_loose_hits, part.most_loose_hits)
    whole_s = sum(run.seconds for run in part.tests.values())
    share = sum(run.seconds for run in new.values()) / whole_s
    seen.exit = seen.exit._replace(
        seconds=seen.exit.seconds + part.exit.seconds * share,
        peak_memory=max(seen.exit.peak_memory, part.exit.peak_memory),
    )
