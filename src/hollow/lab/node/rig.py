"""Trials for a Node test runner: it cannot be forked, but it can run fewer test files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from hollow.lab.node.events import (
    LOOPED,
    NEEDS_PARENT,
    REFUSED,
    RELOADABLE,
    SETS_SCENE,
    SPOILABLE,
    STALE,
)
from hollow.lab.node.launch import SLOW_STARTERS, fails_with_its_runner, is_plain_runner
from hollow.lab.observation import Observation
from hollow.lab.reach import STATEMENTS, sites_at
from hollow.lab.rig import LEAST_LIMIT_S, Rig
from hollow.lab.trial import Trial, Way
from hollow.lab.worker import Worker
from hollow.model import Edit
from hollow.probe import wire

SLOW_TEST_S = 0.25
FEW_FILES = 6
WITNESS_FILES = 2
# What the left-out tests before a killer may take, if its kill is to be repeated after them.
CHEAP_REPEAT_S = 0.1
DEAR_REPEAT_S = 2.0  # where the killer does not itself run the edit, and so depends on state
SHARE_OF_START = 0.5  # instead of the cheap time, where that is more, as on a slow machine
MANY_HITS = 1024  # of one site in one test; the probe counts no fewer


class NodeRig(Rig):
    keeps_order = True
    _is_spoilable = False

    @cached_property
    def seconds_a_file(self) -> float:  # type: ignore[override]
        """Mocha starts once. The others start a process or a context for each file."""
        is_dear = not self._is_one_process and self._tests_by_file
        return max(Rig.seconds_a_file, self.start_up_s / len(self._tests_by_file) if is_dear else 0)

    @property
    def ends_as_its_runner(self) -> bool:
        setting = self.crew.project.setting
        return fails_with_its_runner(setting.command, setting.cwd)

    @property
    def whole_run_s(self) -> float:
        """A resident has its start behind it."""
        return self.seen.exit.seconds / (2 if self._can_stay else 1)

    @property
    def runner(self) -> str:
        return self.seen.framework if self.short_cuts else "command"

    @property
    def is_tiny(self) -> bool:
        """Each further test file costs a runner other than Mocha a new process or context."""
        one_start = self._is_one_process or len(self._tests_by_file) == 1
        return one_start and super().is_tiny

    def way(self, worker: Worker, wanted: Way) -> bool:
        """The cold way is a runner that stays alive, and loads the project anew for each trial."""
        is_open = wanted == "command" or (wanted == "cold" and self._can_stay)
        return is_open and self._is_trusted(wanted)

    def lacks_files(self, way: Way) -> bool:
        """A runner whose start-up made some does not stay."""
        return False

    def quickest_wholes(
        self, worker: Worker, edits: Sequence[Edit], *, after_collection: bool
    ) -> Iterator[Trial]:
        """A runner that keeps its test files apart gives them the same start the second time."""
        way: Way = "cold" if self._runs_in_turn("cold") and self.way(worker, "cold") else "command"
        yield replace(self.whole(edits), way=way, command=self._direct([""]))

    def run(self, worker: Worker, trial: Trial) -> Observation:
        if trial.witness and trial.tests:
            return self._where_reached(worker, trial, trial.witness["statement"][0])
        is_first_try = trial.may_give_up and bool(trial.edits and trial.tests)
        if is_first_try and trial.way == "cold" and self.seen.framework != "vitest":
            seen = self._past_loops(worker, trial) or self._run(worker, trial)
        else:
            seen = self._run(worker, trial)
        return self._after_earlier_tests(worker, trial, seen)

    def in_order(
        self, worker: Worker, edit: Edit, killer: str | None, *, late: bool
    ) -> Iterator[Trial]:
        if killer and self._through_file_of(killer):
            yield self._as_far_as(killer, [edit], "cold" if self.way(worker, "cold") else "command")
        yield from super().in_order(worker, edit, killer, late=late)

    def has_kept_order(self, edit: Edit, *, late: bool) -> bool:
        return self.is_tiny or (edit,) in self._ordered

    def _after_earlier_tests(self, worker: Worker, trial: Trial, seen: Observation) -> Observation:
        """An earlier test may hide the mutant. So a narrow trial that failed is repeated with all
        that it left out before the killer, if that is cheap."""
        killer = seen.failures[-1].test if seen.failures else seen.interrupted_test
        if not (trial.edits and trial.tests and killer) or trial.edits in self._ordered:
            return seen
        tests = self._through_file_of(killer) or list(self.seen.test_files)
        if is_a_test := killer in tests:  # not a hook, or a file that failed to load
            missed = set(tests[: tests.index(killer)]).difference(seen.tests)
        else:
            missed = set(tests).difference(trial.tests)
        if missed or (self._is_one_process and self._tests_by_file.keys() & set(trial.left_out)):
            if not (seen.failures and is_a_test and self._is_cheap(missed, killer, trial.edits[0])):
                return seen
            repeat = self._as_far_as(killer, trial.edits, trial.way)
            again = self._run(worker, replace(repeat, breaks_loops=trial.way == "cold"))
            if again.passed or again.flags & {REFUSED, STALE}:
                return again
            if killer in again.tests and again.tests[killer].outcome == "passed":
                return seen  # a hook may miss the files after it
        self._ordered.add(trial.edits)
        return seen

    def _through_file_of(self, killer: str) -> list[str]:
        """The tests of its process, to the end of its file, as subtests and hooks may need."""
        own = self._tests_by_file.get(killer.partition("::")[0], [])
        order = list(self.seen.test_files) if own and self._is_one_process else own
        return order[: order.index(own[-1]) + 1] if own else []

    def _as_far_as(self, killer: str, edits: Iterable[Edit], way: Way) -> Trial:
        tests, every = self._through_file_of(killer), self.seen.test_files.keys()
        # Mocha loads every file before it runs a test.
        left_out = tuple(every - tests) if self._is_one_process else self._all_but(tests)
        return replace(self.narrow(edits, tests, way), tests=tuple(tests), left_out=left_out)

    def _is_cheap(self, missed: set[str], killer: str, edit: Edit) -> bool:
        budget_s = DEAR_REPEAT_S
        if self._runs_edit(killer, edit):
            budget_s = min(budget_s, max(CHEAP_REPEAT_S, SHARE_OF_START * self.start_up_s))
        return sum(self.seen.tests[name].seconds for name in missed) < budget_s

    @property
    def _is_one_process(self) -> bool:
        return self.seen.framework == "mocha"

    def _runs_edit(self, test: str, edit: Edit) -> bool:
        line = self.crew.project.sources[edit.file].content.count(b"\n", 0, edit.start) + 1
        sites = sites_at(edit.file, line, self.seen.tests[test].hits, wire.IN_FUNCTION)
        return bool(sites - self.seen.early)

    @cached_property
    def _ordered(self) -> set[tuple[Edit, ...]]:
        """The edits that have failed in the suite's order."""
        return set()

    def _run(self, worker: Worker, trial: Trial) -> Observation:
        seen = super().run(worker, replace(trial, busy=self._busy))
        self._is_spoilable |= SPOILABLE in seen.flags
        return seen

    def _where_reached(self, worker: Worker, trial: Trial, line: int) -> Observation:
        """A witness speaks only of the tests that run its line, and a resident runs no others."""
        file, runs = trial.edits[0].file, self.seen.tests
        sites = sites_at(file, line, self.seen.sites.get(file, ()), STATEMENTS)
        tests = [name for name in trial.tests or () if not sites.isdisjoint(runs[name].hits)]
        files = list(dict.fromkeys(self.seen.test_files[name] for name in tests))[:WITNESS_FILES]
        tests = [name for name in tests if self.seen.test_files[name] in files]
        if tests and trial.way == "cold":
            trial = replace(trial, left_out=self._all_but(tests))
        elif tests:
            trial = replace(self.narrow(trial.edits, tests, trial.way), witness=trial.witness)
        seen = self._run(worker, trial)
        seen.tests = {name: seen.tests[name] for name in tests if name in seen.tests}
        return seen

    def _past_loops(self, worker: Worker, trial: Trial) -> Observation | None:
        """Break off each test that seems to loop, since a later one may fail at once. None if
        only the full time limit can tell."""
        first = self._run(worker, replace(trial, breaks_loops=True))
        if LOOPED not in first.flags:
            return first
        if not first.failures:
            return None
        # What a broken-off test leaves behind, or fails to, may be all that was noticed.
        looped = [name for name, run in first.tests.items() if run.outcome is None]
        rest = replace(trial, left_out=(*trial.left_out, *looped), patience=1)
        seen = self._run(worker, rest)
        if not (seen.failures and self._run(worker, replace(rest, edits=())).passed):
            return None
        seen.exit = seen.exit._replace(seconds=first.exit.seconds + seen.exit.seconds)
        return seen

    def up_to_killer(self, trial: Trial, killer: str | None) -> Trial:
        """Less the files that a resident would have run after the killer's."""
        file, tests = self.seen.test_files.get(killer or ""), trial.tests or ()
        if not self._runs_in_turn(trial.way) or killer not in tests:
            return trial
        last = max(n for n, name in enumerate(tests) if self.seen.test_files[name] == file)
        return replace(trial, tests=tests[: last + 1], left_out=self._all_but(tests[: last + 1]))

    def shares_twin(self, runner: Worker, worker: Worker, way: Way) -> bool:
        """Where a trial may leave what cannot be undone, each kill needs a twin of its own."""
        return not (way == "cold" and (self._is_spoilable or SPOILABLE in self.seen.flags))

    def narrow(self, edits: Iterable[Edit], tests: Sequence[str], way: Way) -> Trial:
        """Whole files, less their slow tests, so that mutants can share a clean twin."""
        seen = self.seen
        files = list(dict.fromkeys(seen.test_files[name] for name in tests))
        if not self._runs_in_turn(way):
            files.sort()
        kept = [name for file in files for name in self._tests_by_file[file]]
        slow = [name for name in kept if seen.tests[name].seconds > SLOW_TEST_S]
        # A test may hold subtests.
        dropped = [name for name in slow if not any(test.startswith(name) for test in tests)]
        trial = super().narrow(edits, [name for name in kept if name not in dropped], way)
        left_out = self._all_but(trial.tests or ())
        # By the time that a loop runs, the runner has started.
        limits = trial.limits._replace(if_runaway=LEAST_LIMIT_S + 2 * self.costs.of(kept))
        command = self._direct(sorted(files))
        return replace(trial, files=None, left_out=left_out, limits=limits, command=command)

    def can_afford(self, tests: Iterable[str]) -> bool:
        files = {self.seen.test_files.get(name) for name in tests}
        return None not in files and len(files) <= min(FEW_FILES, len(self._tests_by_file) / 2)

    def _runs_in_turn(self, way: Way) -> bool:
        """Whether files run one by one, the likeliest first. Mocha goes by its own order."""
        return way == "cold" and not self._is_one_process

    @cached_property
    def _busy(self) -> tuple[str, ...]:
        return tuple(name for name, run in self.seen.tests.items() if run.most_hits >= MANY_HITS)

    @cached_property
    def _can_stay(self) -> bool:
        is_able = self.seen.framework in SLOW_STARTERS or RELOADABLE in self.seen.flags
        return is_able and bool(self._direct([""]))

    def _all_but(self, tests: Sequence[str]) -> tuple[str, ...]:
        """The other files, and the other tests of these files."""
        files = {self.seen.test_files.get(name) for name in tests}
        files |= {file for file in self._tests_by_file if SETS_SCENE + file in self.seen.flags}
        beside = {name for name, file in self.seen.test_files.items() if file in files}
        return (*(self._tests_by_file.keys() - files), *beside.difference(tests))

    def _runs_only_tests(self) -> bool:
        setting = self.crew.project.setting
        return self.seen.sessions == 1 and is_plain_runner(setting.command, setting.cwd)

    def _direct(self, files: list[str]) -> str | None:
        """node:test has a process for each file, and the others one for all."""
        launches = self.seen.launches
        wanted = files if launches.keys() >= set(files) else [""]
        is_enough = self.runs_only_tests and NEEDS_PARENT not in self.seen.flags
        if not (is_enough and launches.keys() >= set(wanted)):
            return None
        return " && ".join(launches[name] for name in wanted)

    @cached_property
    def _tests_by_file(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, file in self.seen.test_files.items():
            found.setdefault(file, []).append(name)
        return found
