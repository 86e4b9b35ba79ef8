"""Try a killed mutant again after the tests that come before, where no detour could show enough."""

from msgspec.structs import replace

from hollow.lab import stalls
from hollow.lab.judge import Judge
from hollow.lab.ordering import KilledApart
from hollow.lab.reading import Outcome, read
from hollow.lab.trial import Way
from hollow.lab.worker import Worker
from hollow.model import Mutant

WAYS: tuple[Way, ...] = ("warm", "cold", "command")


def dies_in_order(judge: Judge, mutant: Mutant, kill: Outcome, worker: Worker) -> bool:
    """In a run of the suite, as far as its first failure."""
    rig, reach = judge.rig, judge.coverage.of(mutant)
    trials = rig.in_order(worker, mutant.edit, kill.killed_by, late=reach.can_be_swapped)
    trial, seen = rig.run_first_accepted(worker, trials)
    again = read(seen, mutant.file, rig.seen)
    if not again or again.status != "killed":
        return False
    if judge.assertions_only and again.reason != "assertion":
        return False
    if (killer := again.killed_by) == kill.killed_by:
        return not (seen.overlapped and seen.reached_outward(killer))
    if trial.tests is not None:
        return False  # another may have failed for want of the tests that were left out
    counts = judge.exits.counts(killer) and not reach.is_stranger(killer)
    return bool(counts) and judge.voucher.is_self_contained(again, seen)


def forerunners(judge: Judge, apart: KilledApart) -> list[str]:
    """The earlier tests of the killer's file that run the statement. They did so unedited before
    its detour, and with the mutant they may leave just what makes it pass."""
    reaching = set(judge.coverage.of(apart.mutant).tests) - {apart.test}
    earlier = judge.coverage.with_forerunners([apart.test])
    return [] if apart.kill.reason == "timeout" else [name for name in earlier if name in reaching]


def dies_after_forerunners(judge: Judge, apart: KilledApart, worker: Worker) -> bool:
    """A trial that stalls is given up, since the detour has shown a quicker death."""
    rig, tests = judge.rig, [*forerunners(judge, apart), apart.test]
    for way in (way for way in WAYS if way == "command" or rig.way(worker, way)):
        trial = replace(rig.narrow([apart.mutant.edit], tests, way), may_give_up=True)
        try:
            seen = stalls.run(rig, worker, trial)
        except stalls.Stalled:
            return True
        if "refused" not in seen.flags:
            return bool(seen.failures) or seen.exit.ending != "exited"
    return False
