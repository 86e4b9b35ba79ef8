"""Retell what Node processes said in the events that every run is read from.

A test's start, its hits and its end may come from different processes and in any order, so
everything is gathered before anything is told.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from hollow.lab.node.launch import command_of
from hollow.lab.node.witness import shown
from hollow.lab.observation import Event
from hollow.lab.setting import Placed
from hollow.probe import wire

LOADED = "$"  # "$<version>:<file>" is the site that follows a file's last statement
STALE = "stale"  # a compiler's cache has served another trial's version of a file
FRAMEWORKS = ("node:test", "vitest", "jest", "mocha")
REFUSED = "refused"  # a resident leaves the trial to a new process
RELOADABLE = "reloadable"  # Mocha could load all that it ran anew
SPOILABLE = "spoilable"  # a resident ran code that can leave state behind unseen
LOOPED = "looped"  # the probe broke off a test, which so has no outcome
SETS_SCENE = "sets-scene:"  # and a Mocha file with root hooks, or that sets variables or globals
NEEDS_PARENT = "needs-parent"  # of node:test's processes, since it has run the project's code
NODE_RAN = "node"
REJECTED = "rejected"  # a compiler or a linter refused the code
FAILED_APART = "failed-apart"  # code that may be the project's ran or failed outside any test


class Test(Struct):
    file: str
    started: float
    ended: float = 0.0
    outcome: str | None = None
    hits: dict[str, int] = {}
    shared: dict[str, int] = {}


def translated(
    lines: bytes,
    *,
    sites: Mapping[str, list[str]],
    versions: Mapping[str, str],
    watched: list[str],
    placed: Placed,
    ran_to_its_end: bool,
) -> list[Event]:
    """`sites` and `versions` are those of each file that had counters."""
    story = Story(placed)
    for line in lines.split(b"\n"):
        with suppress(ValueError):  # a process was killed as it wrote
            story.hear(*json.loads(line))
    if story.refused:
        return [_event(REFUSED)]
    broke = list(story.half_loaded() if sites else story.blamed(watched))
    is_outdated = any(versions.get(file, version) != version for file, version in story.versions)
    # Code that Mocha could not unload runs without having been loaded, too.
    if is_outdated or (broke and story.is_mocha_again):
        return [_event(STALE)]
    return [
        *(_event("loaded", file, sites[file]) for file in story.ran if file in sites),
        *(_event("broke", file) for file in broke if ran_to_its_end),
        *story.told(counted=bool(sites)),
    ]


def _event(kind: str, *details: Any, pid: int = 0, time: float = 0.0) -> Event:
    return kind, pid, time, details


class Story:
    def __init__(self, placed: Placed) -> None:
        self.ran: dict[str, set[int]] = defaultdict(set)  # the processes that ran each file
        self.versions: set[tuple[str, str]] = set()  # of the files that ran to their end
        self.refused = False
        self._placed = placed
        self._events: list[Event] = []  # those that need no retelling
        self._scripts: dict[int, str] = {}
        self._top_level: set[int] = set()  # processes that no test runner started
        self._exits: dict[int, int] = {}
        self._frameworks: dict[int, str] = {}  # by leading process
        self._members: set[int] = set()
        self._tests: dict[str, Test] = {}
        self._before_tests: dict[str, dict[str, int]] = defaultdict(dict)  # hits by test file
        self._outward: set[str] = set()
        self._stacks: list[str] = []  # of failures outside any test

    def hear(self, kind: str, pid: int, time: float, details: list[Any]) -> None:
        match kind, details:
            case "process", (script, is_top_level):
                self._scripts[pid] = script
                self._top_level |= {pid} if is_top_level else set()
            case "exit", (code,):
                self._exits[pid] = code
            case "session", (framework, leader):
                self._frameworks[leader] = framework
                self._members.add(pid)
            case "launch", (file, launch):
                self._events.append(_event(kind, file, command_of(launch, self._placed)))
            case "start", (name, file, started):
                test = self._tests.setdefault(name, Test(file, started))
                test.started, test.outcome = started, None
            case "end", (name, outcome, ended) if name in self._tests:
                self._tests[name].outcome, self._tests[name].ended = outcome, ended
            case "hit", (site, count, file, name):
                self._hit(site, count, file, name, pid, time)
            case "outward", (_, str(name)):
                self._outward.add(name)
            case "outward", (file, None):
                self._events.append(_event("outward-for-all" if file else kind, time=time))
            case "value", (test, value, operands):
                texts = {operand[0]: shown(*operand).text for operand in operands}
                self._events.append(_event(kind, test, shown(*value), texts))
            case "looked", (path,):  # for all tests, since files run side by side
                self._events.append(_event(kind, path))
            case "refused", _:
                self.refused = True
            case "stack", (stack,):
                self._stacks.append(stack)
            case _:
                self._events.append((kind, pid, time, tuple(details)))

    @property
    def is_mocha_again(self) -> bool:
        return any(
            name == "mocha" and pid not in self._scripts for pid, name in self._frameworks.items()
        )

    def half_loaded(self) -> Iterator[str]:
        """Files that began to run and never got to their end. A program may leave early."""
        for file in self.ran.keys() - dict(self.versions).keys():
            programs = {PurePosixPath(self._scripts.get(pid, "")).stem for pid in self.ran[file]}
            if PurePosixPath(file).stem not in programs:
                yield file

    def blamed(self, files: list[str]) -> Iterator[str]:
        """Without counters, only a stack shows that a file's top level threw."""
        for file in files:
            frame = re.compile(rf"at (Object\.<anonymous> \()?[^\s(]*/{re.escape(file)}:\d")
            if any(map(frame.search, self._stacks)):
                yield file

    def told(self, *, counted: bool) -> Iterator[Event]:
        for pid, script in self._scripts.items():
            yield _event("process", script, pid=pid)
            yield _event(NODE_RAN)
        for leader in self._frameworks:
            yield _event("session", False, pid=leader)
        unfinished = self._members - self._exits.keys()
        for leader in self._frameworks if not unfinished else ():
            yield _event("finished", pid=leader)
        tests = dict(sorted(self._tests.items(), key=lambda item: item[1].started))
        if self._frameworks:
            files = {name: test.file for name, test in tests.items()}
            yield _event("collected", next(iter(self._frameworks.values())), files, ())
        for name, test in tests.items():
            yield from self._run_of(name, test)
        if self._acted_apart(counted):
            yield _event(FAILED_APART)
        yield from self._events

    def _hit(
        self, site: str, count: int, file: str | None, name: str | None, pid: int, time: float
    ) -> None:
        if site.startswith(LOADED):
            version, _, source = site[1:].partition(":")
            self.versions.add((source, version))
            self.ran[source].add(pid)
            return
        self.ran[wire.parse_site(site)[3]].add(pid)
        if name and file:
            self._tests.setdefault(name, Test(file, time)).hits[site] = count
        elif file:
            self._before_tests[file][site] = count
            self._events.append(_event("early", {site: count}))
        else:
            self._events.append(_event("hits", {site: count}, time=time))

    def _run_of(self, name: str, test: Test) -> Iterator[Event]:
        yield _event("start", name, time=test.started)
        if name in self._outward:
            yield _event("outward", time=test.started)
        if test.outcome:
            # What a test file runs as it loads is put down to its first test.
            shared = self._before_tests.pop(test.file, {}) if test.outcome != "skipped" else {}
            seconds = test.ended - test.started
            yield _event("end", name, test.outcome, seconds, test.hits, shared)

    def _acted_apart(self, counted: bool) -> bool:
        others = self._top_level - self._members
        suspects = others & set().union(*self.ran.values()) if counted else others
        return bool(suspects) or any(self._exits.get(pid, 1) for pid in self._members)
