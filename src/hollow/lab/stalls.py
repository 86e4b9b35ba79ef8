"""Only the full time limit tells an endless trial from a slow one, so wait for it at least cost.

A first trial gives up early, since another test may fail at once. If none does, the wait takes
place beside the other workers, and only once.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import wait

from msgspec.structs import replace

from hollow.lab.observation import Observation
from hollow.lab.reading import Outcome
from hollow.lab.rig import MIN_RUNAWAY_HITS, RUNAWAY_FACTOR, Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker

LEAST_STALL_S = 0.5
STALL_FACTOR = 3
SHARE_TO_WASTE = 0.1  # of the full limit, on a trial that is busy and may be only slow
HASTY_HITS = 10_000
RETRIES = 2
RETRIES_AFTER_RUNAWAY = 40  # each costs only the time of HASTY_HITS


class Stalled(Exception):
    """A trial was given up. That says nothing of the mutant yet."""

    def __init__(self, rig: Rig, trial: Trial, seen: Observation, *, looped: bool) -> None:
        self.trial = trial
        self.test = seen.interrupted_test or next(reversed(seen.tests), None)
        self.idle = seen.exit.idle
        # Waiting for it in the ordinary way would hold a core for nothing, or take two waits.
        self.is_for_sleep = self.idle or seen.reached_outward(self.test)
        retries = RETRIES_AFTER_RUNAWAY if looped and trial.way == "warm" else RETRIES
        self.retries = retries if _can_move_on(rig, trial) else 0
        self._failed = seen.failures[0].test if seen.failures else None  # perhaps by our interrupt

    def worth_trying(self, tests: Sequence[str]) -> Sequence[str]:
        if self._failed in tests[:-1]:
            return tests[: tests.index(self._failed) + 1]
        return tests[tests.index(self.test) + 1 :] if self.test in tests else []


def run(rig: Rig, worker: Worker, trial: Trial) -> Observation:
    """Raises Stalled, if the trial may be given up."""
    if not trial.may_give_up:
        return rig.run(worker, trial)
    hasty = _hastened(rig, trial)
    seen = rig.run(worker, hasty)
    exit = seen.exit
    looped = hasty.breaks_loops and ("tight-loop" in seen.flags or exit.runaway)
    in_full = exit.seconds >= (trial.limits.looping_s if exit.runaway else trial.limits.seconds)
    if looped or (exit.ending == "timeout" and not in_full):
        raise Stalled(rig, trial, seen, looped=looped)
    return seen


def sleep_on(
    rig: Rig, worker: Worker, stalled: Stalled, when_asleep: Callable[[], None]
) -> Outcome | None:
    """A kill, or None if this way cannot vouch for one.

    The trial gets stuck with nothing else awake, so no collision led it there. Its twin then
    passes beside it, so no other sleeper holds what it waits for, and it is in nobody's way.
    """
    crew, trial, tests = rig.crew, stalled.trial, stalled.trial.tests or ()
    if crew.jobs == 1 or stalled.test not in tests:
        return None
    trial = rig.narrow(trial.edits, tests[: tests.index(stalled.test) + 1], trial.way)
    twin = _hastened(rig, replace(trial, edits=()))

    def twins_pass(where: Worker) -> bool:
        return all(rig.run(where, twin).passed for _ in range(2))

    with crew.alone(but_for_sleepers=True):
        other, is_first = crew.awake_besides(worker), not crew.has_sleepers
        if not (rig.way(worker, trial.way) and rig.way(other, trial.way)):
            return None
        sleeping = crew.leave_asleep(worker, trial, idle=stalled.idle)
        wait([sleeping], _stall_s(trial))
        if not (vouched := twins_pass(other)):
            wait([sleeping])
            vouched = is_first and twins_pass(worker)
    when_asleep()
    seen = sleeping.result()
    never_woke = seen.exit.ending == "timeout" and not seen.failures
    if vouched and never_woke and seen.interrupted_test == stalled.test:
        return Outcome("killed", "timeout", stalled.test)
    return None


def _hastened(rig: Rig, trial: Trial) -> Trial:
    tests, stall_s = trial.tests or (), _stall_s(trial)
    limits = trial.limits._replace(if_idle=stall_s)
    moves_on = _can_move_on(rig, trial) and len(tests) > 1
    waits_twice = rig.crew.jobs > 1 and any(map(rig.seen.reached_outward, tests))
    if waits_twice:
        limits = limits._replace(seconds=min(stall_s, limits.seconds))
    elif moves_on and limits.seconds * SHARE_TO_WASTE > stall_s:
        limits = limits._replace(seconds=limits.seconds * SHARE_TO_WASTE)
    if not moves_on:
        return replace(trial, limits=limits)
    # Apart from the suite, a test may have to fill a cache that an earlier one did.
    filling = min(2 * rig.most_hits_of_all, MIN_RUNAWAY_HITS)
    hits = max(HASTY_HITS, filling, RUNAWAY_FACTOR * rig.most_hits(tests))
    return replace(
        trial, breaks_loops=True, limits=limits._replace(if_runaway=0), runaway_hits=hits
    )


def _stall_s(trial: Trial) -> float:
    return LEAST_STALL_S + STALL_FACTOR * trial.expected_s


def _can_move_on(rig: Rig, trial: Trial) -> bool:
    return trial.way != "command" and rig.repeats_in_order
