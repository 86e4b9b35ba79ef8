"""Try a killed mutant again after the tests that come before, where no detour could show enough."""

from msgspec.structs import replace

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
NEIGHBOURS_S = 0.1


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
        is_exposed = seen.reached_outward(killer) or rig.seen.shares_a_path(killer)
        return not (seen.overlapped and is_exposed)
    if trial.tests is not None:
        return False  # another may have failed for want of the tests that were left out
    counts = judge.exits.counts(killer) and not reach.is_stranger(killer)
    if not (counts and judge.voucher.is_self_contained(again, seen)):
        return False
    judge.voucher.leans_on_baseline = True
    return trial.way == "command" or _bears_a_fork(judge, worker, killer, trial.way)


def _bears_a_fork(judge: Judge, worker: Worker, test: str | None, way: Way) -> bool:
    if test is None or test not in judge.rig.seen.test_files:
        return False
    return judge.voucher.by_twin(worker, judge.rig.narrow([], [test], way))


def forerunners(judge: Judge, apart: KilledApart) -> list[str]:
    """The earlier tests that run the statement. They did so unedited before the killer's detour,
    and with the mutant they may leave just what makes it pass. Of other files, as many as are
    affordable, from the first: those are the ones that fill caches."""
    rig, coverage, file_of = judge.rig, judge.coverage, judge.rig.seen.test_files
    reaching = coverage.in_order({*coverage.of(apart.mutant).tests, apart.test} & file_of.keys())
    earlier = reaching[: reaching.index(apart.test)] if apart.kill.reason != "timeout" else []
    own = [name for name in earlier if file_of[name] == file_of[apart.test]]
    others = (name for name in earlier if file_of[name] != file_of[apart.test])
    return rig.costs.within(max(rig.whole_run_s * SHARE_OF_A_RUN, LEAST_S), others) + own


def dies_after(earlier: list[str], judge: Judge, apart: KilledApart, worker: Worker) -> bool:
    """They bring their neighbours, which may set up for them or clear up after them."""
    rig, coverage = judge.rig, judge.coverage
    tests = {*earlier, apart.test}
    neighbours = (name for name in coverage.with_forerunners(tests) if name not in tests)
    in_order = coverage.in_order(tests.union(rig.costs.within(NEIGHBOURS_S, neighbours)))
    trials = (
        replace(rig.narrow([apart.mutant.edit], in_order, way), patience=1)
        for way in WAYS
        if way == "command" or rig.way(worker, way)
    )
    with rig.crew.alone_if(any(map(rig.seen.may_collide, in_order))):
        trial, seen = rig.run_first_accepted(worker, map(judge.screen.clearing_killers, trials))
    kill = read(seen, apart.mutant.file, rig.seen)
    if not kill or kill.status != "killed":
        return False
    killer = kill.killed_by
    return killer in seen.cleared or judge.voucher.by_twin(worker, up_to(killer, trial, seen))
