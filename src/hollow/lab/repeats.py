"""Send kills that were found apart through runs of the suite in its own order."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse
from threading import Lock
from typing import Literal

from hollow.lab import ordering
from hollow.lab.crew import Turn
from hollow.lab.grouping import Suspect, fixed_in, may_expose
from hollow.lab.judge import Judge
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart
from hollow.lab.worker import Worker

# "in company": it stands in a run that held other mutants, which may be why. "doubtful": the whole
# command must decide. "unrepeated": no detour can tell.
Answer = Literal["stands", "in company", "doubtful", "unrepeated"]


class Repeats:
    def __init__(self, judge: Judge, answer: Callable[[dict[KilledApart, Answer]], None]) -> None:
        self._rig = judge.rig
        self._proof = judge.proof
        self._submit = partial(judge.rig.crew.submit, priority=Turn.WALK)
        self._answer = answer
        self._has_run_whole = False
        self._late: list[KilledApart] = []  # their walks are queued, but they may yet get a ride
        self._lock = Lock()
        self._forks = judge.rig.can_fork_in_mid_suite  # until one could not be made

    def start(
        self, kills: list[KilledApart], groups: Sequence[list[Suspect]]
    ) -> list[list[KilledApart]]:
        """Returns the kills that each group's run is to carry. The others get runs of their own."""
        rig, cores = self._rig, self._rig.crew.jobs
        if not self._forks:
            self._walk_in_place(kills)
            kills = []
        if kills and not (groups or self._has_run_whole or self._proof.is_green):
            kills, cores = self._start_clean_run(kills), max(1, cores - 1)
        self._has_run_whole |= bool(groups)
        carriers = [fixed_in(group) for group in groups if not rig.seen.failures]
        walked, carried = ordering.shared_out(rig, kills, carriers, cores)
        self._queue_walks(walked, may_ride=not groups)
        return carried or [[] for _ in groups]

    def board(self, group: list[Suspect], given: list[KilledApart]) -> list[KilledApart]:
        """The kills that this group's run carries: those it was given, and those that came too
        late for that, but for any that it would get in the way of."""
        unfit = fixed_in(group)
        kills = given + self._take_late(lambda apart: apart.place not in unfit)
        self._repeat_elsewhere(barred := [apart for apart in kills if self._clash(group, apart)])
        return [apart for apart in kills if apart not in barred]

    def hear_carried(self, kills: list[KilledApart], seen: Observation) -> None:
        """The group's own mutants may have spoiled a test, so that one gets a run without them."""
        spoiled = [apart for apart in kills if ordering.in_order(apart, seen) == "spoiled"]
        self._repeat_elsewhere(spoiled)
        self._hear([apart for apart in kills if apart not in spoiled], seen, "in company")

    def _clash(self, group: list[Suspect], apart: KilledApart) -> bool:
        mutant, seen = apart.mutant, self._rig.seen
        functions = {(suspect.mutant.file, suspect.mutant.scope) for suspect in group}
        # What a detour's child writes is not undone, and may be just what a member fails to write.
        may_spawn = "spawned" in seen.flags and seen.reached_outward(apart.test)
        if may_spawn and (mutant.file, mutant.scope) in functions:
            return True
        return may_expose(group, mutant, self._rig.crew.project.sources[mutant.file].content)

    def _repeat_elsewhere(self, kills: list[KilledApart]) -> None:
        self._queue_walks(ordering.shared_out(self._rig, kills, [], cores=1)[0], may_ride=True)

    def _queue_walks(self, shares: list[list[KilledApart]], *, may_ride: bool) -> None:
        seen = self._rig.seen
        for share in shares:
            if may_ride and not (seen.failures or seen.parallel):
                with self._lock:
                    self._late += share
                self._submit(partial(self._walk_what_is_left, set(share)))
            else:
                self._submit(partial(self._walk, share))

    def _take_late(self, is_wanted: Callable[[KilledApart], bool]) -> list[KilledApart]:
        with self._lock:
            taken = list(filter(is_wanted, self._late))
            self._late = list(filterfalse(is_wanted, self._late))
        return taken

    def _start_clean_run(self, kills: list[KilledApart]) -> list[KilledApart]:
        """The suite must be seen to pass anyway. Returns the kills that this run does not carry."""
        rig, self._has_run_whole = self._rig, True
        late = [apart for apart in kills if apart.test in rig.baseline.lent]

        def run(worker: Worker) -> None:
            trial = ordering.carrying(rig, rig.whole([]), late)
            self._hear(late, self._proof.run_clean(worker, trial))

        rig.crew.submit_to_first(run)
        return [apart for apart in kills if apart.test not in rig.baseline.lent]

    def _walk_what_is_left(self, share: set[KilledApart], worker: Worker) -> None:
        if kills := self._take_late(share.__contains__):
            self._walk(kills, worker)

    def _walk(self, kills: list[KilledApart], worker: Worker) -> None:
        trial = ordering.walk(self._rig, worker, kills, in_place=False)
        self._hear(kills, self._rig.run(worker, trial))

    def _hear(
        self, kills: list[KilledApart], seen: Observation, if_fails: Answer = "stands"
    ) -> None:
        findings = {apart: ordering.in_order(apart, seen) for apart in kills}
        untaken = [apart for apart in kills if findings[apart] == "untaken"]
        self._answer(
            {
                apart: if_fails if finding == "stands" else "doubtful"
                for apart, finding in findings.items()
                if finding != "untaken"
            }
        )
        self._forks &= not untaken
        self._walk_in_place(untaken)

    def _walk_in_place(self, kills: list[KilledApart]) -> None:
        def walk(share: list[KilledApart], worker: Worker) -> None:
            seen = self._rig.run(worker, ordering.walk(self._rig, worker, share, in_place=True))
            self._answer(_answers_in_place(share, seen))

        hanging = [apart for apart in kills if apart.kill.reason == "timeout"]
        if hanging:  # nothing could stop one without ending the run
            self._answer(dict.fromkeys(hanging, "unrepeated"))
        others = [apart for apart in kills if apart not in hanging]
        for share in ordering.shared_out(self._rig, others, [], cores=1)[0]:
            self._submit(partial(walk, share))


def _answers_in_place(kills: list[KilledApart], seen: Observation) -> dict[KilledApart, Answer]:
    """A test's turn for one mutant may use up what would have hidden its next."""
    findings = {apart: ordering.in_order(apart, seen) for apart in kills}
    blind = {apart.test for apart in kills if findings[apart] == "passes"}
    first = {apart.test: apart for apart in reversed(kills)}

    def answer(apart: KilledApart) -> Answer:
        if apart.test in blind:
            return "doubtful"
        if findings[apart] != "stands":
            return "unrepeated"  # a test that fails without the mutant may mind running twice
        return "stands" if apart is first[apart.test] else "in company"

    return {apart: answer(apart) for apart in kills}
