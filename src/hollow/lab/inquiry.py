"""Find out which members of a group are to blame for the tests that failed in its shared run."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial

from msgspec.structs import replace

from hollow.lab.grouping import Suspect, may_expose
from hollow.lab.judge import Judge
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart, killer_of
from hollow.lab.reach import FEW_TESTS, reached_by
from hollow.lab.reading import Outcome
from hollow.lab.screening import Found, Manner, Unnoticed
from hollow.lab.trial import Way
from hollow.lab.worker import Worker
from hollow.model import Mutant

SHARE_FOR_A_SAMPLE = 0.3  # of a whole run

TestsOf = Callable[[Suspect, Collection[str]], list[str]]  # what to run, given some failed tests


class Inquiry:
    def __init__(
        self, judge: Judge, worker: Worker, group: list[Suspect], seen: Observation
    ) -> None:
        self._judge = judge
        self._worker = worker
        failed = {failure.test for failure in seen.failures} | {seen.interrupted_test}
        self._failed = set(filter(None, failed))
        self._are_all_named = all(failure.test for failure in seen.failures)
        self._group = group
        self.rest = group  # those that have passed so far
        self.noticed: list[tuple[Mutant, Found]] = []

    def explains_all(self) -> bool:
        """Tries members alone. True if the killed ones account for every failed test, and the
        rest pass all of those that they reach."""
        failed = self._failed
        sample = self._affordable(failed, self._direct)
        unexplained = failed - self._blame(sample)
        carried = self._affordable(failed, self._carried)
        self._follow_caches(carried)
        tried_all = sample == carried == failed and self._are_all_named
        return bool(failed) and tried_all and not unexplained and self._rest_pass_in_their_files()

    def at_risk(self, suspects: list[Suspect]) -> list[Suspect]:
        return [suspect for suspect in suspects if _at_risk(suspect, self._failed)]

    def halves(self, suspects: list[Suspect]) -> tuple[list[Suspect], list[Suspect]]:
        """Tests that pass with each alone may fail with some together, so try to part those."""
        near = self.at_risk(suspects)
        ordered = [*near, *(suspect for suspect in suspects if suspect not in near)]
        # Any two differ in some bit of their place.
        splits = [
            tuple([s for n, s in enumerate(ordered) if n >> bit & 1 == side] for side in (0, 1))
            for bit in range(max(len(near) - 1, 1).bit_length())
        ]
        calm = (split for split in splits if not any(map(self.fail_together, split)))
        first, second = next(calm, splits[0]) if len(splits) > 1 else splits[0]
        return first, second

    def fail_together(self, suspects: list[Suspect]) -> bool:
        rig, worker = self._judge.rig, self._worker
        tests = self._judge.coverage.ranked(suspects[0].mutant, self._failed)[:FEW_TESTS]
        if not (tests and rig.way(worker, "cold")):
            return False
        trial = rig.narrow((suspect.mutant.edit for suspect in suspects), tests, "cold")
        return not rig.run(worker, replace(trial, patience=1)).passed

    def _rest_pass_in_their_files(self) -> bool:
        """A mutant may fail a test only after an earlier one, which is mostly in the same file."""
        suspects = self.at_risk(self.rest)
        failed = self._failures_in_files(suspects, self._failed)
        alone = (self._failures_in_files([one], _at_risk(one, failed)) for one in suspects)
        return not any(alone)  # some fail a test only together

    def _failures_in_files(self, suspects: list[Suspect], tests: set[str]) -> set[str]:
        rig, in_order = self._judge.rig, self._judge.coverage.with_forerunners(tests)
        is_cheap = rig.costs.of(in_order) < rig.whole_run_s * SHARE_FOR_A_SAMPLE
        way: Way = "warm" if all(suspect.reach.can_be_swapped for suspect in suspects) else "cold"
        if not (suspects and in_order and is_cheap and rig.way(self._worker, way)):
            return set()
        trial = rig.narrow((suspect.mutant.edit for suspect in suspects), in_order, way)
        seen = rig.run(self._worker, replace(trial, patience=0))
        return tests & {failure.test for failure in seen.failures}

    def _direct(self, suspect: Suspect, failed: Collection[str]) -> list[str]:
        if suspect.screened.complete:
            return []
        return self._judge.coverage.ranked(suspect.mutant, _at_risk(suspect, failed))

    def _carried(self, suspect: Suspect, failed: Collection[str]) -> list[str]:
        return self._judge.coverage.carrying_to(suspect.reach, failed)

    def _affordable(self, failed: set[str], tests_of: TestsOf) -> set[str]:
        """Less the slowest, where another shared run would cost less than trying them all."""
        rig = self._judge.rig
        known = sorted(failed & rig.seen.tests.keys(), key=lambda name: rig.costs.of([name]))

        def seconds(tests: list[str]) -> float:
            return sum(rig.costs.of(tests_of(suspect, tests)) for suspect in self.rest)

        if seconds(known) <= rig.whole_run_s:
            return failed
        while len(known) > 1 and seconds(known) > rig.whole_run_s * SHARE_FOR_A_SAMPLE:
            known = known[: len(known) * 3 // 4]
        return set(known)

    def _blame(self, failed: set[str]) -> set[str]:
        """Returns the tests that the killed members were tried on."""
        trials = self._try_each(self._tests_for_each(failed, self._direct), self._screened)
        culprits = [trial for trial in trials if not isinstance(trial[2], Unnoticed)]
        blamed = Counter(test for _, tests, _ in culprits for test in tests)
        for suspect, _, found in culprits:
            if isinstance(found, KilledApart) and blamed[found.test] == 1:
                found = found._replace(in_company=not self._may_be_exposed(suspect))
            self._notice(suspect, found)
        return {test for _, tests, found in culprits if found for test in tests}

    def _may_be_exposed(self, suspect: Suspect) -> bool:
        others = [other for other in self._group if other is not suspect]
        source = self._judge.rig.crew.project.sources[suspect.mutant.file]
        return may_expose(others, suspect.mutant, source.content)

    def _follow_caches(self, failed: set[str]) -> None:
        """A test in between may undo what is carried, so the whole suite is to judge these."""
        carried = self._tests_for_each(failed, self._carried)
        for suspect in self._pass_together(carried):
            del carried[suspect]
        for suspect, _, found in self._try_each(carried, self._followed):
            if not isinstance(found, Unnoticed):
                self._notice(suspect, found)

    def _pass_together(self, carried: dict[Suspect, list[str]]) -> list[Suspect]:
        """Where slow tests fill the caches, one trial speaks for all that it reaches."""
        rig = self._judge.rig
        tests = self._judge.coverage.in_order(set().union(*carried.values()))
        saved_s = sum(map(rig.costs.of, carried.values())) - rig.costs.of(tests)
        if saved_s < rig.whole_run_s * SHARE_FOR_A_SAMPLE or not rig.way(self._worker, "warm"):
            return []
        trial = rig.narrow((suspect.mutant.edit for suspect in carried), tests, "warm")
        seen = rig.run(self._worker, replace(trial, patience=1))
        return [suspect for suspect in carried if seen.passed and reached_by(suspect.mutant, seen)]

    def _notice(self, suspect: Suspect, found: Found) -> None:
        if isinstance(found, Outcome | KilledApart):
            self._judge.coverage.note_late_killer(suspect.mutant, killer_of(found))
        self.rest = [other for other in self.rest if other is not suspect]
        self.noticed.append((suspect.mutant, found))

    def _tests_for_each(self, failed: set[str], tests_of: TestsOf) -> dict[Suspect, list[str]]:
        return {suspect: tests for suspect in self.rest if (tests := tests_of(suspect, failed))}

    def _try_each(
        self,
        tests: dict[Suspect, list[str]],
        attempt: Callable[[Suspect, list[str], Worker], Found],
    ) -> list[tuple[Suspect, list[str], Found]]:
        trials = list(tests.items())
        answers = self._judge.rig.crew.share(self._worker, [partial(attempt, *t) for t in trials])
        return [(*trial, answer) for trial, answer in zip(trials, answers, strict=True)]

    def _screened(self, suspect: Suspect, tests: list[str], worker: Worker) -> Found:
        screen = self._judge.screen
        return screen.against(worker, suspect.mutant, suspect.reach, tests, Manner(trim=False))

    def _followed(self, suspect: Suspect, tests: list[str], worker: Worker) -> Found:
        rig = self._judge.rig
        trial = replace(rig.narrow([suspect.mutant.edit], tests, "warm"), patience=1)
        if rig.way(worker, "warm") and rig.run(worker, trial).failures:
            return self._judge.through_cache(worker, suspect.mutant, suspect.reach)
        return suspect.screened


def _at_risk(suspect: Suspect, failed: Iterable[str]) -> set[str]:
    reach = suspect.reach
    return set(failed) if reach.kind in ("early", "shared") else set(failed) & set(reach.tests)
