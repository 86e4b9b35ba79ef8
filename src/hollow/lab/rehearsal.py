"""Run the whole command on one mutant beside the baseline, so that `--only` costs one run."""

import time
from concurrent.futures import Executor, wait
from threading import Event

from hollow.lab.baseline import Baseline
from hollow.lab.crew import Crew
from hollow.lab.process import Limits
from hollow.lab.rig import PATIENCE
from hollow.lab.trial import MEMORY_HEADROOM, Trial
from hollow.model import Mutant

SLOWDOWN = 1.25
GRACE_S = 0.5


class Rehearsal:
    """With no baseline to set limits or vouch for a failure, only a pass is believed. It ends
    before it would share anything with the baseline, since either could mislead the other."""

    def __init__(self, crew: Crew, mutant: Mutant, background: Executor) -> None:
        self._mutant = mutant
        self._too_late = Event()
        trial = Trial(
            edits=(mutant.edit,),
            limits=Limits(if_runaway=0, memory=MEMORY_HEADROOM),
            called_off=self._too_late,
            stays_inside=True,
            terse=True,
            patience=PATIENCE,
        )
        self._run = background.submit(crew.run, crew.worker(1), trial)
        self._began = time.monotonic()

    def survivors(self, baseline: Baseline) -> set[Mutant]:
        """Even so, it may have found what the baseline put outside its copy."""
        if is_of_use := baseline.steady and not baseline.seen.took_anything_outside:
            limit_s = GRACE_S + SLOWDOWN * baseline.seen.exit.seconds
            wait([self._run], self._began + limit_s - time.monotonic())
        self._too_late.set()
        seen = self._run.result()
        is_clean = seen.passed_unhindered and not seen.failures
        return {self._mutant} if is_of_use and is_clean else set()
