"""Which tests a narrow trial runs, and in what order."""

from collections.abc import Sequence
from itertools import accumulate

from hollow.lab.observation import Observation
from hollow.lab.reach import FAVOURITES, Coverage, Reach
from hollow.lab.rig import Rig
from hollow.lab.trial import Trial, Way
from hollow.model import Mutant

# Past these, more tests are cheaper in a run that is shared with other mutants.
SHARE_OF_A_RUN = 0.1
MOST_SECONDS = 1.0
COLD_FILES = 2


class Lineup:
    def __init__(self, rig: Rig, coverage: Coverage) -> None:
        self._rig = rig
        self._coverage = coverage
        self._budget_s = min(SHARE_OF_A_RUN * rig.seen.exit.seconds, MOST_SECONDS)

    def first(self, mutant: Mutant, reach: Reach) -> list[str]:
        seen = self._rig.seen
        if self._rig.is_tiny:
            return [name for name in seen.test_files if name in seen.tests]
        hints, likely = self._coverage.hints, self._coverage.likely_killers(mutant, reach)
        tests = self._affordable(likely, reach)
        is_complete = reach.kind == "tests" and set(tests) >= set(reach.tests)
        if mutant.id in hints.survivors and not is_complete:  # the whole run will try the others
            edited = [name for name in likely if seen.test_files[name] in hints.edited_files]
            return self._affordable(edited, reach) or tests[:FAVOURITES]
        return tests

    def trimmed(self, tests: Sequence[str], reach: Reach, way: Way) -> Sequence[str]:
        if way != "warm" and not self._rig.is_tiny:
            tests = self._in_few_files(tests)
        if reach.kind == "tests" or not self._rig.repeats_in_order:
            return tests
        # No detour is likely to repeat its kill, which must then not be a shuffled one.
        in_order = self._coverage.in_order
        return in_order(tests[:FAVOURITES]) + in_order(tests[FAVOURITES:])

    def is_shuffled(self, seen: Observation, killer: str | None) -> bool:
        """Whether the mutant may have spoiled something in a test that is not the killer's to
        follow. Only a detour would find that out."""
        ran = [name for name in seen.tests if name in self._rig.seen.tests]
        ran = ran[: ran.index(killer) + 1] if killer in ran else ran
        return bool(seen.failures) and ran != self._coverage.in_order(ran)

    def skipped_sharers(
        self, reach: Reach, trial: Trial, seen: Observation, killer: str | None
    ) -> list[str]:
        """No detour can repeat a kill by a test that is handed what a shared fixture made. So it
        must follow the tests that it shares with, which may change that. The tests to try
        instead, or none if it has."""
        tests = list(trial.tests or ())
        is_handed = reach.kind == "shared" and killer in tests and killer not in reach.tests
        if not (killer and is_handed and seen.failures and self._rig.repeats_in_order):
            return []
        leading = self._coverage.leading_to(reach, killer)
        wanted = set(leading)
        if [name for name in tests[: tests.index(killer) + 1] if name in wanted] == leading:
            return []
        return self._coverage.in_order(wanted.union(tests))

    def unshuffled(self, tests: Sequence[str], killer: str | None, reach: Reach) -> list[list[str]]:
        """What to try in turn, where a test may have spoiled one that it otherwise follows."""
        in_order = self._coverage.in_order(tests)
        if not self._rig.repeats_in_order or killer == tests[0] or in_order == list(tests):
            return []
        return (
            [[killer], in_order]
            if killer and killer in tests and reach.kind == "early"
            else [in_order]
        )

    def _affordable(self, tests: list[str], reach: Reach) -> list[str]:
        budget_s, costs = self._budget_s, self._rig.costs

        def are_cheap(some: list[str]) -> bool:
            return costs.of(some, beside=tests[0]) < 2 * self._budget_s

        if not tests or are_cheap(tests):
            return tests
        # Mere guesses must not crowd out the few that are known to reach it.
        chosen, known = tests[:1], set(reach.tests if are_cheap(reach.tests) else ())
        for name in tests[1:]:
            seconds = costs.of([name], beside=tests[0])
            if name in known or seconds < budget_s / 8:  # many quick ones find more than a few slow
                budget_s -= seconds
                chosen.append(name)
        return chosen

    def _in_few_files(self, tests: Sequence[str]) -> list[str]:
        """Collecting a file can cost more than all its tests."""
        rig, file_of = self._rig, self._rig.seen.test_files
        first, *others = dict.fromkeys(file_of[name] for name in tests)
        costs = {
            f: rig.seen.collection_seconds.get(f, rig.seconds_a_file) for f in (first, *others)
        }
        quick = [file for file, seconds in costs.items() if seconds <= 2 * self._budget_s]
        spent = zip(quick, accumulate(map(costs.__getitem__, quick)), strict=True)
        more = [file for file, seconds in spent if seconds <= self._budget_s / 2]
        files = {*quick[:COLD_FILES], *more} or {first}
        return [name for name in tests if file_of[name] in files]
