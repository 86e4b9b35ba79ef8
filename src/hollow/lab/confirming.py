"""Run the whole command on a group of unnoticed mutants, and work out what that says of each."""

from functools import partial

from msgspec import Struct

from hollow.lab import ordering
from hollow.lab.grouping import Suspect, grouped
from hollow.lab.judge import Judge
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart
from hollow.lab.reading import Outcome
from hollow.lab.screening import Found, Manner, Unnoticed
from hollow.lab.worker import Worker
from hollow.languages.marks import tripwire_edit
from hollow.model import Mutant


class Ruling(Struct):
    """Every member of the group is in one of these."""

    survived: list[Suspect] = []
    noticed: list[tuple[Mutant, Found]] = []
    again: list[list[Suspect]] = []  # smaller, or for a slower way, so that this ends
    alone: list[Suspect] = []


class Confirmation:
    def __init__(self, judge: Judge, worker: Worker, group: list[Suspect]) -> None:
        self._judge = judge
        self._rig = rig = judge.rig
        self._worker = worker
        self._group = group
        self._ruling = Ruling()
        self._was_warm = False
        # Something we cannot see may run a file that we never saw run. A tripwire would tell.
        files = {suspect.mutant.file for suspect in group}
        self._unseen = {
            file for file in files if not rig.seen.ran(file) and judge.tripped.get(file, True)
        }

    def run(self, kills: list[KilledApart]) -> Observation:
        """The run also repeats these kills in the suite's order."""
        rig, group = self._rig, self._group
        edits = [suspect.mutant.edit for suspect in group]
        edits += [tripwire_edit(rig.crew.project.sources[file]) for file in self._unseen]
        late = not self._unseen and all(suspect.reach.can_be_swapped for suspect in group)
        for trial in rig.quickest_wholes(self._worker, edits, after_collection=late):
            if kills or len(group) > 1 or not self._judge.exits.failure_counts:
                trial = ordering.carrying(rig, trial, kills)
            if "refused" not in (seen := rig.run(self._worker, trial)).flags:
                break
        self._was_warm = trial.way == "warm"
        return seen

    def ruling(self, seen: Observation) -> Ruling:
        ruling = self._ruling
        self._rule(seen)
        settled = {*ruling.survived, *(suspect for group in ruling.again for suspect in group)}
        ruling.again += grouped(
            other for one in self._group if one not in settled for other in one.stands_for
        )
        ruling.survived += [other for one in ruling.survived for other in one.stands_for]
        return ruling

    def _rule(self, seen: Observation) -> None:
        group, ruling = self._group, self._ruling
        rest, explained = (group, True) if seen.passed else self._inquire(seen)
        shared = len(group) > 1
        disturbed = [s for s in rest if (shared or s.stands_for) and not s.is_undisturbed(seen)]
        calm = [suspect for suspect in rest if suspect not in disturbed]
        if not explained and self._was_warm:
            self._rig.skips_collection = False  # the tests may miss a file that collection wrote
            ruling.again = [rest] if rest else []
        elif not explained:
            self._judge.proof.demand(self._worker)
            rest = self._without_unseen(rest) if len(rest) == len(group) else rest
            self._try_again(_parted(rest, _failed(seen)))
        elif any(suspect.reach.kind == "nothing" for suspect in disturbed):
            # A mutant that was reached against expectation may have hidden any other.
            self._try_again(disturbed)
            self._try_again(calm)
        else:
            self._try_again(disturbed)
            ruling.survived = calm

    def _inquire(self, seen: Observation) -> tuple[list[Suspect], bool]:
        """Try each member alone on the tests that failed. Returns the members that pass them, and
        whether the killed ones account for all that went wrong."""
        rig, judge = self._rig, self._judge
        failed = _failed(seen)
        unexplained, rest = set(failed), []
        tasks = [partial(self._try_alone, suspect, failed) for suspect in self._group]
        for suspect, tests, found in rig.crew.share(self._worker, tasks):
            mutant = suspect.mutant
            if isinstance(found, Unnoticed):
                rest.append(suspect)
                continue
            if isinstance(found, Outcome):
                judge.coverage.note_late_killer(mutant, found.killed_by)
            self._ruling.noticed.append((mutant, found))
            unexplained -= set(tests) if found else set()
        ran_all = seen.tests.keys() >= rig.seen.tests.keys() and not seen.interrupted_test
        only_tests_fail = rig.runs_only_tests and "may-object" not in rig.seen.flags
        explained = bool(failed) and not unexplained and ran_all and only_tests_fail
        return rest, explained and judge.exits.find_out(self._worker)

    def _try_alone(
        self, suspect: Suspect, failed: set[str | None], worker: Worker
    ) -> tuple[Suspect, list[str], Found]:
        mutant, reach, judge = suspect.mutant, suspect.reach, self._judge
        tests = judge.coverage.ranked(mutant, filter(None, _at_risk(suspect, failed)))
        if not tests or suspect.screened.complete:
            return suspect, tests, suspect.screened
        manner = Manner(trim=False, defer=False)
        return suspect, tests, judge.screen.against(worker, mutant, reach, tests, manner)

    def _without_unseen(self, suspects: list[Suspect]) -> list[Suspect]:
        apart = {file for file in self._unseen if self._judge.runs_unseen(self._worker, file)}
        self._ruling.alone += [suspect for suspect in suspects if suspect.mutant.file in apart]
        return [suspect for suspect in suspects if suspect.mutant.file not in apart]

    def _try_again(self, suspects: list[Suspect]) -> None:
        half = len(suspects) // 2
        is_smaller = len(suspects) < len(self._group)
        for part in [suspects] if is_smaller else [suspects[:half], suspects[half:]]:
            if len(part) > 1:
                self._ruling.again.append(part)
            else:
                self._ruling.alone += part


def _failed(seen: Observation) -> set[str | None]:
    return {failure.test for failure in seen.failures} | {seen.interrupted_test} - {None}


def _at_risk(suspect: Suspect, failed: set[str | None]) -> set[str | None]:
    reach = suspect.reach
    return failed if reach.kind in ("early", "shared") else failed & set(reach.tests)


def _parted(suspects: list[Suspect], failed: set[str | None]) -> list[Suspect]:
    """Tests that pass with each alone fail with some together, so put those in different halves."""
    blamed = [suspect for suspect in suspects if _at_risk(suspect, failed)]
    others = [suspect for suspect in suspects if suspect not in blamed]
    half = (len(blamed) + 1) // 2
    return [*blamed[:half], *others, *blamed[half:]]
