"""Where the time for trying mutants went, by kind of run."""

from collections import defaultdict
from threading import Lock

from hollow.lab.observation import Observation
from hollow.lab.trial import Trial


class Spending:
    def __init__(self, jobs: int) -> None:
        # What each kind added to the run, had every core been needed for other work.
        self.seconds: dict[str, float] = defaultdict(float)
        self._jobs = jobs
        self._lock = Lock()

    def note(self, trial: Trial, seen: Observation, *, alone: bool) -> None:
        if trial.record or trial.witness:
            return  # the baseline and witnesses have their own figures
        with self._lock:
            if alone:
                self.seconds["runs with nothing else running"] += seen.exit.seconds
            else:
                self.seconds[_kind(trial, seen)] += seen.exit.seconds / self._jobs


def _kind(trial: Trial, seen: Observation) -> str:
    if seen.exit.ending == "timeout":
        return "timeouts"
    if trial.tests is None or trial.detours:
        return "whole runs and repeats in order"
    return "warm trials" if trial.way == "warm" else "trials that import the project"
