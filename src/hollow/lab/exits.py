"""Whether a failed test fails the command. `pytest || true` is why this must be shown."""

from msgspec.structs import replace

from hollow.lab.rig import Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker


class Exits:
    def __init__(self, rig: Rig) -> None:
        self.failure_counts = rig.failure_counts  # None until it is known
        self._rig = rig

    def fails_with_a_test(self, worker: Worker) -> bool:
        if self.failure_counts is None:
            self.failure_counts = self._find_out(worker)
        return self.failure_counts

    def _find_out(self, worker: Worker) -> bool:
        """Only the doomed test may be to blame, not a later step that misses the others' work."""
        rig = self._rig
        passed = [name for name, run in rig.seen.tests.items() if run.outcome == "passed"]
        if not passed:
            return False
        if rig.can_narrow and passed[0] in rig.seen.test_files:
            alone = rig.narrow([], passed[:1], "command")
            if not self._fails(worker, alone, passed[0]):
                return False
            if rig.is_lone_runner or rig.twin(worker, alone):
                return True
        return self._fails(worker, rig.whole([]), passed[-1])

    def _fails(self, worker: Worker, trial: Trial, doomed: str) -> bool:
        seen = self._rig.run(worker, replace(trial, doomed=doomed, patience=0))
        return bool(seen.failures) and seen.exit.ending == "exited" and not seen.passed
