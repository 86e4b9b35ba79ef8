"""What happened in one run: how the process ended, and what the probe saw. Facts, no verdict."""

import os
import sys
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct

from hollow.lab.process import Exit
from hollow.probe.wire import AWAITED, INSIDE, LASTING

Event = tuple[str, int, float, tuple[Any, ...]]  # kind, process, time, details


class Failure(NamedTuple):
    test: str | None
    kind: str
    message: str


class Shown(NamedTuple):
    text: str
    digest: int
    literal: bool


class Call(NamedTuple):
    """One call of the function around a survivor."""

    arguments: list[tuple[str, Shown]]
    results: list[tuple[str, Shown]]  # each "returned", "yielded" or "raised"
    state: dict[str, Shown]  # the arguments and their attributes, afterwards


class SetUp(NamedTuple):
    """One use of a slow fixture that outlives a test."""

    name: str
    place: str  # the id of what shares it; empty for the session
    seconds: float
    payer: str | None
    user: str


class TestRun(Struct):
    started: float
    outcome: str | None = None  # None if it never ended
    seconds: float = 0.0
    hits: dict[str, int] = {}
    most_hits: int = 0  # of one site
    outward: int = INSIDE  # how far, at most
    looked_at: set[str] = set()  # paths outside its copy
    process: int = 0


class Observation(Struct):
    exit: Exit
    output: str = ""
    output_cut: bool = False
    overlapped: bool = False  # another worker was running at some point
    tests: dict[str, TestRun] = {}  # in the order that they started
    failures: list[Failure] = []
    cleared: set[str] = set()  # failed tests that passed once the edits were taken out again
    uncaught: list[Failure] = []  # in processes that no test started
    commands: dict[int, str] = {}  # of each process that the probe was in
    loads: int = 0  # of watched files, outside any test
    most_loose_hits: int = 0  # of one site, outside any test or in a set-up that tests share
    sessions: int = 0
    unfinished: set[int] = set()  # sessions' processes
    parallel: bool = False
    test_files: dict[str, str] = {}  # of the first session's tests, by id
    collection_seconds: dict[str, float] = {}  # by file
    set_ups: set[SetUp] = set()
    framework: str = ""
    frameworks: set[str] = set()  # of every session
    session_command: str = ""
    libraries: tuple[str, ...] = ()  # imported before its first test
    preloadable: int = sys.maxsize  # how many of them may be imported before the project
    variables: set[str] = set()  # of the environment, set before the first test
    early: set[str] = set()  # sites reached before the first test
    shared: set[str] = set()  # sites reached for more than the current test's sake
    sites: dict[str, list[str]] = {}  # of each watched file that was loaded with counters
    uncounted: set[str] = set()  # watched files that ran without them
    escaped: set[str] = set()  # watched files that ran from the user's tree
    broke: set[str] = set()  # watched files whose import raised
    origins: set[tuple[str, str]] = set()
    servers: dict[str, int] = {}
    launches: dict[str, str] = {}  # commands that start a Node runner: for one test file, or ""
    read: set[str] = set()
    listed: set[str] = set()
    looked_at: set[str] = set()  # like a test's, while none was running
    written_outside: set[str] = set()  # with their folders; a baseline's gains those of later runs
    calls: dict[str | None, list[Call]] = {}  # by test
    values: dict[str | None, list[tuple[Shown, dict[str, str]]]] = {}  # each with its operands
    detours: dict[str, bool] = {}  # whether the test failed, by mutant
    flags: set[str] = set()  # events with no details, such as refused

    @property
    def passed(self) -> bool:
        return self.exit.ending == "exited" and self.exit.code == 0 and "stale" not in self.flags

    @property
    def passed_unhindered(self) -> bool:
        """A test may pass although the probe ended a child of it."""
        return self.passed and "refused" not in self.flags

    @property
    def interrupted_test(self) -> str | None:
        return next((name for name, run in self.tests.items() if run.outcome is None), None)

    @property
    def took_anything_outside(self) -> bool:
        """A port, a lock or a file, which another run might find."""
        by_a_test = any(run.outward == LASTING for run in self.tests.values())
        return by_a_test or "outward-for-all" in self.flags

    def ran(self, file: str) -> bool:
        return file in self.sites or file in self.uncounted

    def reached_outward(self, test: str | None) -> bool:
        """Whether anything that this test relied on lay outside its copy."""
        run = self.tests.get(test or "")
        own = run.outward > INSIDE if run else "outward" in self.flags
        return own or "outward-for-all" in self.flags or self.shares_a_path(test)

    def may_collide(self, test: str | None) -> bool:
        """Whether another worker's tests could get in this one's way."""
        run = self.tests.get(test or "")
        shares = self.flags & {"outward-for-all", "unseen-driver"} or self.shares_a_path(test)
        return self.reached_outward(test) and (not run or run.outward > AWAITED or bool(shares))

    def shares_a_path(self, test: str | None) -> bool:
        """Whether this test may find, outside its copy, what another run has written."""
        run, written = self.tests.get(test or ""), self.written_outside
        return bool(written & self.looked_at or (run and written & run.looked_at))


def observe(exit: Exit, events: Iterable[Event]) -> Observation:
    seen = Observation(exit)
    loose: list[Event] = []
    for event in events:
        kind, pid, time, details = event
        if kind == "start":
            seen.tests[details[0]] = TestRun(time, process=pid)
        elif kind == "end":
            run = seen.tests[details[0]]
            run.outcome, run.seconds, run.hits, shared = details[1:]
            run.most_hits = max(run.hits.values(), default=0)
            if shared:
                run.hits |= shared
                seen.shared.update(shared)
                seen.most_loose_hits = max(seen.most_loose_hits, *shared.values())
        elif kind in ("hits", "outward", "looked", "lived"):
            loose.append(event)
        else:
            _note(seen, kind, pid, details)
    _attribute(seen, loose)
    return seen


def _note(seen: Observation, kind: str, pid: int, details: tuple[Any, ...]) -> None:
    match kind, details:
        case "process", (command,):
            seen.commands[pid] = command
        case "session", (helper,):
            seen.sessions += not helper
            seen.parallel |= helper
            seen.unfinished.add(pid)
        case "finished", _:
            seen.unfinished.discard(pid)
        case "collected", _:
            seen.frameworks.add(details[0])
            if not seen.test_files:
                seen.framework, seen.test_files, seen.libraries = details
                seen.session_command = seen.commands.get(pid, "")
        case "preloadable", (count,):
            seen.preloadable = min(seen.preloadable, count)
        case "variable", (name,):
            seen.variables.add(name)
        case "collecting", (file, seconds):
            seen.collection_seconds[file] = seconds
        case "set-up", _:
            seen.set_ups.add(SetUp(*details))
        case "failure", _ if "tight-loop" not in seen.flags:  # after that, it is our own doing
            seen.failures.append(Failure(*details))
        case "uncaught", _:
            seen.uncaught.append(Failure(None, *details))
        case "early", (hits,):
            seen.early.update(hits)
            seen.most_loose_hits = max(seen.most_loose_hits, *hits.values(), 0)
        case "loaded", (file, sites):
            seen.sites[file] = sites
            seen.loads += not (seen.unfinished and seen.tests)
        case (("uncounted" | "escaped" | "broke" | "cleared"), (name,)):
            getattr(seen, kind).add(name)
        case "written", (path,):
            seen.written_outside |= {path, f"{os.path.dirname(path)}/"}
        case "origin", (module, path):
            seen.origins.add((module, path))
        case "detour", (mutant, failed):
            seen.detours[mutant] = failed
        case "server", (name, server):
            seen.servers[name] = server
        case "launch", (file, command):
            seen.launches[file] = command
        case "inputs", (read, listed):
            seen.read.update(read)
            seen.listed.update(listed)
        case "value", (test, value, operands):
            test = test or seen.interrupted_test  # a child cannot know which is running
            seen.values.setdefault(test, []).append((Shown(*value), operands))
        case "call", (test, *parts, state):
            arguments, results = ([(word, Shown(*v)) for word, v in part] for part in parts)
            after = {path: Shown(*value) for path, value in state.items()}
            test = test or seen.interrupted_test
            seen.calls.setdefault(test, []).append(Call(arguments, results, after))
        case _, ():
            seen.flags.add(kind)


def _attribute(seen: Observation, loose: list[Event]) -> None:
    """Children cannot know which test started them, so go by which tests were running."""
    runs = sorted(seen.tests.values(), key=lambda run: run.started)
    starts = [run.started for run in runs]
    reach_back = 64 if seen.parallel else 1

    def running_at(time: float) -> list[TestRun]:
        index = bisect_right(starts, time)
        begun = runs[max(0, index - reach_back) : index]
        return [run for run in begun if run.outcome is None or time <= run.started + run.seconds]

    # A child reports each site only once, so one that outlives its test may serve later ones too.
    brief = {
        pid
        for kind, pid, time, details in loose
        if kind == "lived" and "shared-outward" not in seen.flags
        if any(run.started <= time - details[0] for run in running_at(time))
    }
    for kind, pid, time, details in loose:
        running = running_at(time)
        if kind == "outward":
            how = details[0] if details else LASTING
            for run in running:
                run.outward = max(run.outward, how)
            if not running:
                seen.flags.add("outward-for-all" if how == LASTING else "outward")
        elif kind == "looked":
            for paths in [run.looked_at for run in running] or [seen.looked_at]:
                paths.add(details[0])
        elif kind == "hits":
            if pid not in brief:
                (seen.shared if starts and starts[0] <= time else seen.early).update(details[0])
            seen.most_loose_hits = max(seen.most_loose_hits, *details[0].values(), 0)
            for run in running:
                run.hits = details[0] | run.hits
