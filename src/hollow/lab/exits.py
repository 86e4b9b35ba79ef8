"""Whether a failed test fails the command. `pytest || true` is why this must be shown."""

from contextlib import nullcontext

from msgspec.structs import replace

from hollow.lab.rig import Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker


class Exits:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._has_last_word = "may-have-last-word" in rig.seen.flags  # a plugin or an exit handler
        # One that sets the exit status may forgive some tests only, as in a quarantine.
        self.may_forgive_some = "may-forgive" in rig.seen.flags
        self._unasked = set(rig.seen.test_files if self.may_forgive_some else ())
        self._is_retried = False  # the command gives failed tests another run
        is_sure = rig.ends_as_its_runner and not self._has_last_word
        self.failure_counts: bool | None = is_sure or None  # None until it is known

    def counts(self, test: str | None) -> bool | None:
        """Whether this test's failure does. None until `find_out` has been asked."""
        if self._is_retried:
            return False
        return None if self.failure_counts and test in self._unasked else self.failure_counts

    def find_out(self, worker: Worker, test: str | None = None) -> bool:
        if self.failure_counts is None:
            self.failure_counts = self._fails_with_a_test(worker)
        if test and self.counts(test) is None:
            if not self._fails(worker, self._only(worker, test), test):
                self.failure_counts = False
            self._unasked.discard(test)
        return self.failure_counts

    def _fails_with_a_test(self, worker: Worker) -> bool:
        """Only the doomed test may be to blame, not a later step that misses the others' work."""
        rig = self._rig
        passed = [name for name, run in rig.seen.tests.items() if run.outcome == "passed"]
        if not passed:
            return False
        # A least rate of passes needs all the tests, and a Node listener may be in any file.
        needs_all = self.may_forgive_some or (self._has_last_word and rig.keeps_order)
        if rig.can_narrow and (test := self._quickest_opener(passed)) and not needs_all:
            if not self._fails(worker, trial := self._only(worker, test), test):
                return False
            if rig.twin(worker, trial):
                return True
        return self._fails(worker, rig.whole([]), passed[-1])

    def _quickest_opener(self, tests: list[str]) -> str | None:
        """The first test of a file is the least likely to need another."""
        seen, costs = self._rig.seen, self._rig.costs
        openers = {seen.test_files[name]: name for name in tests[::-1] if name in seen.test_files}
        seconds = {
            name: costs.of([name]) + seen.collection_seconds.get(file, 0)
            for file, name in openers.items()
        }
        return min(seconds, key=seconds.__getitem__, default=None)

    def _only(self, worker: Worker, test: str) -> Trial:
        rig = self._rig
        can_fork = rig.is_plain_pytest and rig.way(worker, "cold")
        return replace(rig.narrow([], [test], "cold" if can_fork else "command"), true_exit=True)

    def _fails(self, worker: Worker, trial: Trial, doomed: str) -> bool:
        rig = self._rig
        with nullcontext() if rig.is_lone_runner else rig.crew.alone():  # a later step may collide
            seen = rig.run(worker, replace(trial, doomed=doomed, patience=0))
        self._is_retried |= seen.sessions > rig.seen.sessions
        return bool(seen.failures) and seen.exit.ending == "exited" and not seen.passed
