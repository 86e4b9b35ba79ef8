"""Try a killed mutant again after the tests that come before, where no detour could show enough."""

from msgspec.structs import replace

from hollow.lab import stalls
from hollow.lab.judge import Judge
from hollow.lab.ordering import KilledApart
from hollow.lab.reading import Outcome, read
from hollow.lab.trial import Way
from hollow.lab.vouching import up_to
from hollow.lab.worker import Worker
from hollow.model import Mutant

WAYS: tuple[Way, ...] = ("warm", "cold", "command")
SHARE_OF_A_RUN = 0.1
LEAST_S = 0.5


def dies_in_order(judge: Judge, mutant: Mutant, kill: Outcome, worker: Worker) -> bool:
    """In a run of the suite, as far as its first failure."""
    rig, reach = judge.rig, judge.coverage.of(mutant)
    trials = rig.in_order(worker, mutant.edit, kill.killed_by, late=reach.can_be_swapped)
    trial, seen = rig.run_first_accepted(worker, trials)
    again = read(seen, mutant.file, rig.seen)
    if not again or again.status != "killed":
        return False
    if rig.assertions_only and again.reason != "assertion":
        return False
    if (killer := again.killed_by) == kill.killed_by:
        return not (seen.overlapped and seen.reached_outward(killer))
    if trial.tests is not None:
        return False  # another may have failed for want of the tests that were left out
    counts = judge.exits.counts(killer) and not reach.is_stranger(killer)
    return bool(counts) and judge.voucher.is_self_contained(again, seen)


def forerunners(judge: Judge, apart: KilledApart) -> list[str]:
    """The earlier tests that run the statement. They did so unedited before the killer's detour,
    and with the mutant they may leave just what makes it pass. Of other files, as many as are
    affordable, from the first: those are the ones that fill caches."""
    rig, coverage = judge.rig, judge.coverage
    reaching = coverage.in_order({*coverage.of(apart.mutant).tests, apart.test})
    earlier = reaching[: reaching.index(apart.test)] if apart.kill.reason != "timeout" else []
    file_of, left_s = rig.seen.test_files, max(rig.whole_run_s * SHARE_OF_A_RUN, LEAST_S)
    chosen = []
    for name in filter(file_of.__contains__, earlier):
        seconds = 0 if file_of[name] == file_of[apart.test] else rig.costs.of([name])
        if seconds <= left_s:
            chosen.append(name)
            left_s -= seconds
    return chosen


def dies_after_forerunners(judge: Judge, apart: KilledApart, worker: Worker) -> bool:
    """A trial that stalls is given up, since the detour has shown a quicker death."""
    rig, tests = judge.rig, [*forerunners(judge, apart), apart.test]
    for way in (way for way in WAYS if way == "command" or rig.way(worker, way)):
        trial = replace(rig.narrow([apart.mutant.edit], tests, way), patience=1)
        try:
            seen = stalls.run(rig, worker, replace(trial, may_give_up=True))
        except stalls.Stalled:
            return True
        if "refused" in seen.flags:
            continue
        if not seen.failures or (killer := seen.failures[0].test) == apart.test:
            return bool(seen.failures) or seen.exit.ending != "exited"
        # Any other test may have failed for want of those that were left out.
        return judge.voucher.by_twin(worker, up_to(killer, trial, seen))
    return False
