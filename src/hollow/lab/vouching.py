"""Decide whether a failure is the mutant's doing, and not order, luck or another worker."""

from collections import defaultdict
from typing import Literal

from msgspec.structs import replace

from hollow.lab import stalls
from hollow.lab.observation import Observation
from hollow.lab.reading import Outcome
from hollow.lab.rig import Rig
from hollow.lab.trial import Trial
from hollow.lab.worker import Worker

# "passes": alone, the mutant did not fail again. "differs": it failed in another way, so a
# collision came first. "unclear": the clean twin fails too.
Answer = Literal["stands", "passes", "differs", "unclear"]

ROUNDS_WHEN_FLAKY = 4
TINY_TWINS = 4
CHEAP_S = 0.05


class Voucher:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._passed: dict[tuple[object, ...], list[tuple[Worker, Trial]]] = defaultdict(list)
        self._leaned_on: dict[tuple[Worker, object], Trial] = {}  # twins, for later kills
        self._passed_in_a_row: set[object] = set()
        self._rounds = 1
        self._steady: bool | None = None
        self.saw_flakiness = not rig.baseline.steady
        self.leans_on_old_twin = False
        self.leans_on_baseline = False  # as the twin of a kill that seems self-contained

    def is_self_contained(
        self, kill: Outcome, seen: Observation, *, to_be_repeated: bool = False
    ) -> bool:
        """Whether nothing but the code in the copy can have decided this failure. For one that is
        to be repeated anyway, that code may have run in a child."""
        stalled = kill.reason == "timeout" and not seen.exit.runaway
        allows_child = to_be_repeated and kill.detail != "TimeoutExpired"
        is_exposed = Observation.may_collide if allows_child else Observation.reached_outward
        outward = any(is_exposed(run, kill.killed_by) for run in (seen, self._rig.seen))
        return not self.saw_flakiness and not (stalled or outward or kill.reason == "exit-code")

    def fails_again(self, worker: Worker, trial: Trial, first: Observation) -> bool:
        """Chance leaves no trace that the probe could see, so repeat a cheap failure."""
        if first.exit.seconds < CHEAP_S and stalls.run(self._rig, worker, trial).passed:
            self._note_chance()
            return False
        return True

    def by_twin(self, worker: Worker, trial: Trial, *, from_anyone: bool = False) -> bool:
        """A twin that passed also speaks for every shorter run of the same first tests. Another
        worker's will do for a kill that the suite's own order has yet to confirm."""
        passed = self._passed[trial.way, trial.primed, trial.files]
        for runner, earlier in passed:
            fits = from_anyone or self._rig.shares_twin(runner, worker, trial.way)
            if fits and _begins_with(earlier, trial.tests or ()):
                if trial.way == "warm" and not from_anyone:
                    self._leaned_on[worker, earlier.tests] = earlier
                return True
        if not (twin := self._rig.twin(worker, trial)):
            return False
        # A tiny suite's one twin speaks for every kill, so it is worth making sure of.
        repeats = TINY_TWINS if self._rig.is_tiny and twin.exit.seconds < CHEAP_S else 0
        if not all(self._rig.twin(worker, trial) for _ in range(repeats)):
            self._note_chance()
            return False
        passed.append((worker, trial))
        return True

    def old_twins_hold(self) -> bool:
        """A fork server ages, and what it read from the clock at import may since have expired."""
        return all(self._rig.twin(worker, trial) for (worker, _), trial in self._leaned_on.items())

    def alone(self, worker: Worker, trial: Trial, first: Observation) -> Answer:
        """Repeat the failure with nothing else running, then run its twin."""
        rig = self._rig
        # Waiting out a second timeout helps only if another worker may have caused the first.
        stalled = first.exit.ending == "timeout"
        waited_on_others = first.overlapped and any(
            map(first.reached_outward, [None, *first.tests])
        )
        repeats = self._rounds if waited_on_others or not stalled else 0
        with rig.crew.alone():
            for again in (stalls.run(rig, worker, trial) for _ in range(repeats)):
                if again.passed:
                    self._note_disagreement(first)
                    return "passes"
                if _fail_differently(first, again):
                    self._note_disagreement(first)
                    return "differs" if first.overlapped else "unclear"
            return "stands" if self._twins_pass(worker, trial) else "unclear"

    def is_beyond_chance(self, worker: Worker, trial: Trial, killer: str | None) -> bool:
        """Whether this test fails time after time with the edit, and never without."""
        rig = self._rig
        runs = (rig.run(worker, trial) for _ in range(ROUNDS_WHEN_FLAKY))
        if not all(killer in (failure.test for failure in seen.failures) for seen in runs):
            return False
        return self._twins_pass(worker, trial, at_first=ROUNDS_WHEN_FLAKY)

    def repeats(self, worker: Worker, trial: Trial, first: Observation) -> bool:
        """Whether a few tests fail alone too, while their twin passes."""
        rig = self._rig
        with rig.crew.alone():
            runs = (rig.run(worker, trial) for _ in range(self._rounds))
            failed = all(seen.failures and not _fail_differently(first, seen) for seen in runs)
            return failed and self._twins_pass(worker, trial)

    def by_steadiness(self, worker: Worker, trial: Trial, first: Observation) -> Answer:
        """For a failure that names no test: show once that clean runs pass, side by side too."""
        rig = self._rig
        with rig.crew.alone():
            if self._steady is None:
                self._steady = self._clean_runs_pass(worker, replace(trial, edits=()))
        if not self._steady:
            self.saw_flakiness = True
            return "unclear"
        if rig.crew.serial and first.overlapped:
            return self.alone(worker, trial, first)
        self.leans_on_old_twin = True
        return "stands"

    def _clean_runs_pass(self, worker: Worker, clean: Trial) -> bool:
        crew = self._rig.crew
        if crew.jobs > 1 and not crew.serial:
            if all(seen.passed for seen in crew.run_side_by_side(clean)):
                return True
            crew.serial = True
        return self._twins_pass(worker, clean)

    def _twins_pass(self, worker: Worker, trial: Trial, *, at_first: int = 2) -> bool:
        """Several in a row at first, or a test that fails every other time would get by."""
        key = (trial.way, trial.tests, self._rounds, at_first)
        rounds = self._rounds if key in self._passed_in_a_row else max(at_first, self._rounds + 1)
        if not all(self._rig.twin(worker, trial) for _ in range(rounds)):
            return False
        self._passed_in_a_row.add(key)
        return True

    def _note_chance(self) -> None:
        self.saw_flakiness, self._rounds = True, ROUNDS_WHEN_FLAKY

    def _note_disagreement(self, first: Observation) -> None:
        if first.overlapped:
            self.saw_flakiness = self._rig.crew.serial = True
        else:
            self._note_chance()  # no other worker is to blame


def up_to(killer: str | None, trial: Trial, seen: Observation) -> Trial:
    """As much of a trial as led to the kill. A class's set-up fails before its tests start."""
    ran = list(seen.tests)
    never_started = not (ran or seen.failures) and seen.exit.ending == "exited"
    if never_started or ("missing" in seen.flags and killer not in (trial.tests or ())):
        return replace(trial, tests=())  # its tests could not even be collected
    if killer not in ran:
        return trial
    return replace(trial, tests=tuple(ran[: ran.index(killer) + 1]))


def _fail_differently(first: Observation, alone: Observation) -> bool:
    """Only a later step fails now, or just one run failed by an assertion, which may be all that
    counts."""
    ended_well = alone.exit.ending == "exited" and not (alone.interrupted_test or alone.uncaught)
    if first.failures and not alone.failures and ended_well:
        return True
    asserted = {any(f.kind == "assertion" for f in seen.failures) for seen in (first, alone)}
    return first.overlapped and len(asserted) > 1


def _begins_with(trial: Trial, tests: tuple[str, ...]) -> bool:
    return (trial.tests or ())[: len(tests)] == tests
