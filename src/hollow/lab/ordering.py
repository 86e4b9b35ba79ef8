"""Check kills in the suite's own order, where an earlier test's leavings may hide a mutant."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from hollow.lab.observation import Observation
from hollow.lab.reading import Outcome
from hollow.lab.rig import SLOWDOWN, Rig
from hollow.lab.trial import Trial, Way
from hollow.lab.worker import Worker
from hollow.model import Mutant
from hollow.probe import wire

KILLS_FOR_A_WALK = 15  # fewer are not worth another pass over the suite
FORK_S = 0.1
LEAST_DETOUR_S = 2.0
LEAST_REPEATED_STALL_S = 0.25

Place = tuple[str, str | None]  # a file, and a test that uses it
# "spoiled": the test did not pass in the run itself. "untaken": no faithful fork could be made.
Repeat = Literal["stands", "passes", "spoiled", "untaken"]


class KilledApart(NamedTuple):
    """A test failed when it was run apart from the suite, and its twin passed."""

    mutant: Mutant
    kill: Outcome
    repeated: bool  # it stands if no way of keeping the order can tell
    test: str  # the one to repeat it with
    in_company: bool = False  # that test has failed in order too, but among other mutants

    @property
    def place(self) -> Place:
        """Where another mutant might hide it."""
        return self.mutant.file, self.test if self.kill.reason != "timeout" else ""


def killer_of(found: Outcome | KilledApart) -> str | None:
    return (found.kill if isinstance(found, KilledApart) else found).killed_by


def stalled_apart(rig: Rig, mutant: Mutant, kill: Outcome, way: Way) -> Outcome | KilledApart:
    """A test may hang only for want of what an earlier one leaves. A detour is stopped with no
    clean-up, so one that reaches outward is not repeated."""
    test = kill.killed_by
    if way != "warm" or not (test and rig.can_fork_in_mid_suite) or rig.seen.reached_outward(test):
        return kill
    return KilledApart(mutant, kill, repeated=True, test=test)


def shared_out(
    rig: Rig, kills: Sequence[KilledApart], carriers: Sequence[Collection[Place]], cores: int
) -> tuple[list[list[KilledApart]], list[list[KilledApart]]]:
    """The kills for some walks of their own, and for each of the `carriers`: runs of the whole
    suite, given as the places where they might hide one. The walks get the earliest."""
    if rig.seen.parallel:
        return _by_process(rig.seen, kills), []
    walks = min(max(0, cores - len(carriers)), -(-len(kills) // KILLS_FOR_A_WALK))
    unfit: list[Collection[Place]] = [*[()] * walks, *carriers]
    shares: list[list[KilledApart]] = [[] for _ in unfit]
    position = {name: index for index, name in enumerate(rig.seen.test_files)}
    for index, apart in enumerate(sorted(kills, key=lambda apart: position[apart.test])):
        even = index * len(shares) // len(kills)
        best = min(range(len(shares)), key=lambda n: (apart.place in unfit[n], abs(n - even)))
        shares[best].append(apart)
    return list(filter(None, shares[:walks])), shares[walks:]


def _by_process(seen: Observation, kills: Sequence[KilledApart]) -> list[list[KilledApart]]:
    shares: dict[int, list[KilledApart]] = {}
    for apart in kills:
        shares.setdefault(seen.tests[apart.test].process, []).append(apart)
    return list(shares.values())


def walk(rig: Rig, worker: Worker, kills: Sequence[KilledApart], *, in_place: bool) -> Trial:
    """The clean suite, or one process's share of it, as far as the last of these killers."""
    runs, killers = rig.seen.tests, {apart.test for apart in kills}
    if rig.seen.parallel:
        process = runs[kills[0].test].process
        tests = [name for name, run in runs.items() if run.process == process]
    else:
        tests = [name for name in rig.seen.test_files if name in runs]
    last = max(index for index, name in enumerate(tests) if name in killers)
    trial = rig.narrow([], tests[: last + 1], "warm")
    forks: list[Way] = ["warm", "cold"]
    fit = (way for way in forks if not rig.lacks_files(way) and rig.way(worker, way))
    way: Way = next(fit, "command")
    return carrying(rig, replace(trial, way=way, in_place=in_place), kills)


def carrying(rig: Rig, trial: Trial, kills: Sequence[KilledApart]) -> Trial:
    limits = [_limit_s(rig, apart) for apart in kills]
    stalls = [s for s, apart in zip(limits, kills, strict=True) if apart.kill.reason == "timeout"]
    more_s = 2 * rig.costs.of(apart.test for apart in kills) + FORK_S * len(kills)
    more_s += max(limits, default=0) + sum(stalls)
    return replace(
        trial,
        detours=tuple(
            (apart.test, apart.mutant, limit) for apart, limit in zip(kills, limits, strict=True)
        ),
        patience=0,
        limits=trial.limits._replace(seconds=trial.limits.seconds + more_s),
    )


def _limit_s(rig: Rig, apart: KilledApart) -> float:
    """A stall need only be seen to begin again."""
    seconds = rig.costs.of([apart.test])
    if apart.kill.reason == "timeout":
        return LEAST_REPEATED_STALL_S + 1.5 * seconds
    return LEAST_DETOUR_S + SLOWDOWN * seconds


def in_order(apart: KilledApart, seen: Observation) -> Repeat:
    failed, twin = seen.detours.get(apart.mutant.id), seen.tests.get(apart.test)
    if failed is False:
        return "passes"
    if twin is None or twin.outcome not in wire.GREEN:
        return "spoiled"
    return "stands" if failed or apart.kill.reason == "timeout" else "untaken"
