"""Trials for a Node test runner: it cannot be forked, but it can run fewer test files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from hollow.lab.node.events import RELOADABLE, SPOILABLE
from hollow.lab.node.launch import SLOW_STARTERS, is_plain_runner
from hollow.lab.observation import Observation
from hollow.lab.rig import LEAST_LIMIT_S, Rig
from hollow.lab.trial import Trial, Way
from hollow.lab.worker import Worker
from hollow.model import Edit

SLOW_TEST_S = 0.25
FEW_FILES = 6


class NodeRig(Rig):
    can_take_detours = False
    _is_spoilable = False

    @property
    def keeps_order(self) -> bool:  # type: ignore[override]
        """Then a twin runs the trial's whole files. A resident's ends with the killer."""
        return not self._can_stay

    @property
    def runner(self) -> str:
        return self.seen.framework if self.short_cuts else "command"

    @property
    def is_tiny(self) -> bool:
        """Each further test file costs a runner other than Mocha a new process or context."""
        one_start = self.seen.framework == "mocha" or len(self._tests_by_file) == 1
        return one_start and super().is_tiny

    def way(self, worker: Worker, wanted: Way) -> bool:
        """The cold way is a runner that stays alive, and loads the project anew for each trial."""
        is_open = wanted == "command" or (wanted == "cold" and self._can_stay)
        return is_open and self._is_trusted(wanted)

    def quickest_wholes(
        self, worker: Worker, edits: Sequence[Edit], *, after_collection: bool
    ) -> Iterator[Trial]:
        """A runner that keeps its test files apart gives them the same start the second time."""
        again = self.seen.framework != "mocha" and self.way(worker, "cold")
        way: Way = "cold" if again else "command"
        yield replace(self.whole(edits), way=way, command=self._direct([""]))

    def run(self, worker: Worker, trial: Trial) -> Observation:
        seen = super().run(worker, trial)
        self._is_spoilable |= SPOILABLE in seen.flags
        return seen

    def twin_scope(self, worker: Worker, way: Way) -> object:
        """Where a trial may leave what cannot be undone, each kill needs a twin of its own."""
        is_spoilable = self._is_spoilable or SPOILABLE in self.seen.flags
        return object() if way == "cold" and is_spoilable else None

    def twin(self, worker: Worker, trial: Trial) -> Observation | None:
        if trial.way == "cold" and trial.tests:
            trial = replace(trial, left_out=self._all_but(trial.tests))
        return super().twin(worker, trial)

    def narrow(self, edits: Iterable[Edit], tests: Sequence[str], way: Way) -> Trial:
        """Whole files, less their slow tests, so that mutants can share a clean twin."""
        seen = self.seen
        files = list(dict.fromkeys(seen.test_files[name] for name in tests))
        if way != "cold" or seen.framework == "mocha":  # it goes by its own order
            files.sort()
        kept = [name for file in files for name in self._tests_by_file[file]]
        slow = [name for name in kept if seen.tests[name].seconds > SLOW_TEST_S]
        # A test may hold subtests.
        dropped = [name for name in slow if not any(test.startswith(name) for test in tests)]
        trial = super().narrow(edits, [name for name in kept if name not in dropped], way)
        left_out = self._all_but(trial.tests or ())
        # By the time that a loop runs, the runner has started.
        limits = trial.limits._replace(if_runaway=LEAST_LIMIT_S + 2 * self.seconds_of(kept))
        command = self._direct(sorted(files))
        return replace(trial, files=None, left_out=left_out, limits=limits, command=command)

    def can_afford(self, tests: Iterable[str]) -> bool:
        files = {self.seen.test_files.get(name) for name in tests}
        return None not in files and len(files) <= min(FEW_FILES, len(self._tests_by_file) / 2)

    @cached_property
    def _can_stay(self) -> bool:
        is_able = self.seen.framework in SLOW_STARTERS or RELOADABLE in self.seen.flags
        return is_able and bool(self._direct([""]))

    def _all_but(self, tests: Sequence[str]) -> tuple[str, ...]:
        """The other files, and the other tests of these files."""
        files = {self.seen.test_files.get(name) for name in tests}
        beside = {name for name, file in self.seen.test_files.items() if file in files}
        return (*(self._tests_by_file.keys() - files), *beside.difference(tests))

    def _decides_exit(self) -> bool:
        setting = self.crew.project.setting
        return self.seen.sessions == 1 and is_plain_runner(setting.command, setting.cwd)

    def _direct(self, files: list[str]) -> str | None:
        """node:test has a process for each file, and the others one for all."""
        launches = self.seen.launches
        wanted = files if launches.keys() >= set(files) else [""]
        if not (self.is_one_process and launches.keys() >= set(wanted)):
            return None
        return " && ".join(launches[name] for name in wanted)

    @cached_property
    def _tests_by_file(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, file in self.seen.test_files.items():
            found.setdefault(file, []).append(name)
        return found
