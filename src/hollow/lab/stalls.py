"""Only the full time limit tells an endless trial from a slow one, so wait for it at least cost.

A first trial gives up early, since another test may fail at once. One that only waits, on a lock
or a socket, then does so while the other workers go on.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import NamedTuple

from msgspec.structs import replace

from hollow.lab.observation import Observation
from hollow.lab.reading import Outcome, read
from hollow.lab.rig import RUNAWAY_FACTOR, Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker

LEAST_STALL_S = 0.5
STALL_FACTOR = 3
WORTH_A_RESTART = 10  # how many times longer the full limit must be
HASTY_HITS = 10_000
RETRIES = 2
RETRIES_AFTER_RUNAWAY = 40  # each costs only the time of HASTY_HITS


class Stalled(NamedTuple):
    """A trial was given up. That says nothing of the mutant yet."""

    trial: Trial  # with its full limits
    test: str | None
    failed: str | None  # perhaps only because it was interrupted
    idle: bool
    retries: int

    def worth_trying(self, tests: Sequence[str]) -> Sequence[str]:
        if self.failed in tests[:-1]:
            return tests[: tests.index(self.failed) + 1]
        return tests[tests.index(self.test) + 1 :] if self.test in tests else []


def hastened(rig: Rig, trial: Trial) -> Trial:
    limits, stall_s = trial.limits, _stall_s(trial)
    limits = limits._replace(if_idle=stall_s)
    if not (_can_move_on(rig, trial) and trial.tests and len(trial.tests) > 1):
        return replace(trial, limits=limits)
    seconds = stall_s if stall_s * WORTH_A_RESTART < limits.seconds else limits.seconds
    return replace(
        trial,
        hasty=True,
        limits=limits._replace(seconds=seconds, if_runaway=0),
        runaway_hits=max(HASTY_HITS, RUNAWAY_FACTOR * rig.most_hits(trial.tests)),
    )


def stall_in(rig: Rig, trial: Trial, hasty: Trial, seen: Observation) -> Stalled | None:
    exit = seen.exit
    in_full = exit.seconds >= trial.limits.seconds or (exit.runaway and not hasty.hasty)
    looped = hasty.hasty and ("tight-loop" in seen.flags or exit.runaway)
    if not (looped or (exit.ending == "timeout" and (exit.idle or not in_full))):
        return None
    test = seen.interrupted_test or next(reversed(seen.tests), None)
    failed = seen.failures[0].test if seen.failures else None
    retries = RETRIES_AFTER_RUNAWAY if looped else RETRIES
    return Stalled(trial, test, failed, exit.idle, retries if _can_move_on(rig, trial) else 0)


def sleep_on(
    rig: Rig, worker: Worker, stalled: Stalled, when_asleep: Callable[[], None]
) -> Outcome | None:
    """A kill, or None if this way cannot vouch for one.

    The trial gets stuck with nothing else awake, so no collision led it there. Its twin then
    passes beside it, so no other sleeper holds what it waits for, and it is in nobody's way.
    """
    crew, trial, tests = rig.crew, stalled.trial, stalled.trial.tests or ()
    if crew.jobs == 1 or crew.serial or stalled.test not in tests:
        return None
    trial = rig.narrow(trial.edits, tests[: tests.index(stalled.test) + 1], trial.way)
    twin = hastened(rig, replace(trial, edits=()))

    def twins_pass(where: Worker) -> bool:
        return all(rig.run(where, twin).passed for _ in range(2))

    with crew.alone(but_for_sleepers=True):
        other, is_first = crew.awake_besides(worker), not crew.has_sleepers
        if not (rig.way(worker, trial.way) and rig.way(other, trial.way)):
            return None
        sleeping = crew.leave_asleep(worker, trial)
        wait([sleeping], _stall_s(trial))
        if not (vouched := twins_pass(other)):
            wait([sleeping])
            vouched = is_first and twins_pass(worker)
    when_asleep()
    seen = sleeping.result()
    kill = read(seen, trial.edits[0].file, rig.seen)
    stands = vouched and kill and kill.killed_by == stalled.test and "tight-loop" not in seen.flags
    return kill if stands else None


def _stall_s(trial: Trial) -> float:
    return LEAST_STALL_S + STALL_FACTOR * trial.expected_s


def _can_move_on(rig: Rig, trial: Trial) -> bool:
    """Tests may be left out only where a kill is then repeated in the suite's order."""
    return trial.way == "warm" and rig.can_take_detours
