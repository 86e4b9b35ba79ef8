"""Pay for slow session fixtures once a worker: set them up in a warm fork, and fork from that."""

from msgspec.structs import replace

from hollow.lab.reach import Reach
from hollow.lab.rig import Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker


class Primer:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._fixtures: dict[Worker, set[str]] = {}  # that each one's primed server holds

    def primed(self, worker: Worker, trial: Trial, reach: Reach) -> Trial:
        """Only for a mutant that no shared fixture runs, since they are made without it."""
        if trial.way != "warm" or reach.kind != "tests" or not trial.tests:
            return trial
        if not (needs := self._rig.costs.slow_session_fixtures(trial.tests[0])):
            return trial
        if worker not in self._fixtures:
            self._fixtures[worker] = needs if self._prime(worker, trial.tests[0], needs) else set()
        is_ready = bool(needs & self._fixtures[worker]) and worker.serves("primed")
        return replace(trial, primed=is_ready)

    def _prime(self, worker: Worker, test: str, fixtures: set[str]) -> bool:
        """Every fork tears the fixtures down, so they must hold nothing but memory."""
        trial = replace(self._rig.narrow([], [test], "warm"), serve=True, stays_inside=True)
        seen = self._rig.run(worker, replace(trial, primes=tuple(sorted(fixtures))))
        return not ("spawned" in seen.flags or worker.has_changed_copy() or worker.has_temp_files())
