"""Run the whole command on one mutant beside the baseline, so that `--only` costs one run."""

import time
from concurrent.futures import Executor, wait
from threading import Event

from hollow.lab.crew import Crew
from hollow.lab.process import Limits
from hollow.lab.rig import PATIENCE
from hollow.lab.trial import MEMORY_HEADROOM, Trial
from hollow.model import Mutant

SLOWDOWN = 1.25
GRACE_S = 0.5


class Rehearsal:
    """With no baseline to set limits or vouch for a failure, only a pass is believed."""

    def __init__(self, crew: Crew, mutant: Mutant, background: Executor) -> None:
        self._mutant = mutant
        self._too_late = Event()
        trial = Trial(
            edits=(mutant.edit,),
            limits=Limits(if_runaway=0, memory=MEMORY_HEADROOM),
            called_off=self._too_late,
            terse=True,
            patience=PATIENCE,
        )
        self._run = background.submit(crew.run, crew.worker(1), trial)
        self._began = time.monotonic()

    def survivors(self, baseline_s: float) -> set[Mutant]:
        wait([self._run], self._began + GRACE_S + SLOWDOWN * baseline_s - time.monotonic())
        self._too_late.set()
        seen = self._run.result()
        return {self._mutant} if seen.passed and not seen.failures else set()
