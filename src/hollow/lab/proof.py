"""Show that the unedited tests pass in their order, which a baseline run in parts has not."""

from threading import Lock

from msgspec.structs import replace

from hollow.lab.observation import Observation
from hollow.lab.rig import Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker


class Unproven(Exception):
    """The unedited tests failed where a short cut took them to pass. Start again without it."""


class Proof:
    def __init__(self, rig: Rig) -> None:
        self.is_green = not rig.baseline.lent
        self._rig = rig
        self._has_resumed = False
        self._lock = Lock()

    def demand(self, worker: Worker) -> None:
        """Raises Unproven."""
        with self._lock:
            if not self.is_green and self._can_resume(worker):
                self.run_clean(worker, self._rig.whole([]))
            if not self.is_green:
                self.run_clean(worker, self._rig.whole([]))
            if not self.is_green:
                raise Unproven

    def run_clean(self, worker: Worker, trial: Trial) -> Observation:
        """Go on with the baseline from where it stopped, once, or else run the whole command."""
        if self._can_resume(worker):
            self._has_resumed, trial = True, replace(trial, way="rest")
        seen = self._rig.run(worker, trial)
        self.is_green |= seen.passed and len(seen.tests) >= len(self._rig.baseline.lent)
        return seen

    def _can_resume(self, worker: Worker) -> bool:
        """The copy has been restored since, so the first tests must have left nothing in it."""
        rig = self._rig
        is_whole = rig.can_fork_in_mid_suite and not rig.seen.flags & {"wrote", "wrote-early"}
        return worker.serves("rest") and is_whole and not self._has_resumed
