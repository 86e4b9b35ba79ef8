"""Run the whole command on a group of unnoticed mutants, and work out what that says of each."""

from msgspec import Struct

from hollow.lab import ordering
from hollow.lab.grouping import Suspect, grouped
from hollow.lab.inquiry import Inquiry
from hollow.lab.judge import Judge
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart
from hollow.lab.screening import Found
from hollow.lab.worker import Worker
from hollow.languages.marks import tripwire_edit
from hollow.model import Mutant


class Ruling(Struct):
    """Every member of the group is in one of these."""

    survived: list[Suspect] = []
    noticed: list[tuple[Mutant, Found]] = []
    again: list[list[Suspect]] = []  # smaller, or for a slower way, so that this ends
    alone: list[Suspect] = []
    # Of the survivors, those that passed a test only apart, since it failed for another member.
    unproven: list[Suspect] = []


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
        trials = rig.quickest_wholes(self._worker, edits, after_collection=late)
        if kills or len(group) > 1 or not self._judge.exits.failure_counts:
            trials = (ordering.carrying(rig, trial, kills) for trial in trials)
        is_exposed = any(self._judge.may_be_covered_for(suspect.reach) for suspect in group)
        with rig.crew.alone_if(is_exposed):
            trial, seen = rig.run_first_accepted(self._worker, trials)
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
        if seen.passed:
            self._clear(self._group, seen)
            return
        inquiry = Inquiry(self._judge, self._worker, self._group, seen)
        is_explained = inquiry.explains_all() and self._shows_every_failure(seen)
        self._ruling.noticed = inquiry.noticed
        if is_explained:
            self._clear(inquiry.rest, seen)
            self._ruling.unproven = inquiry.at_risk(self._ruling.survived)
        elif inquiry.noticed:
            self._try_again(inquiry.rest)
        elif self._was_warm and not inquiry.fail_together(self._group):
            self._rig.skips_collection = False  # the tests may miss a file that collection wrote
            self._ruling.again = [self._group]
        else:
            self._judge.proof.demand(self._worker)
            rest = self._without_unseen(self._group)
            for part in inquiry.halves(rest) if len(rest) == len(self._group) else [rest]:
                self._try_again(part)

    def _shows_every_failure(self, seen: Observation) -> bool:
        """Whether the run would have passed but for the tests that were seen to fail."""
        rig = self._rig
        ran_all = seen.tests.keys() >= rig.seen.tests.keys() and not seen.interrupted_test
        ended_well = seen.exit.ending == "exited" and not seen.uncaught
        only_tests_fail = rig.runs_only_tests and "may-object" not in rig.seen.flags
        return (
            ran_all and ended_well and only_tests_fail and self._judge.exits.find_out(self._worker)
        )

    def _clear(self, suspects: list[Suspect], seen: Observation) -> None:
        """No test failed for these, so they survive unless another member hid them."""
        shared = len(self._group) > 1
        # One member may have switched tests on or off that would have failed for another.
        others_ran = shared and _tests_run(seen) != _tests_run(self._rig.seen)
        disturbed = [
            suspect
            for suspect in suspects
            if (others_ran and not suspect.screened.complete)
            or ((shared or suspect.stands_for) and not suspect.is_undisturbed(seen))
        ]
        calm = [suspect for suspect in suspects if suspect not in disturbed]
        self._try_again(disturbed)
        # A mutant that was reached against expectation may have hidden any other.
        if any(suspect.reach.kind == "nothing" for suspect in disturbed):
            self._try_again(calm)
        else:
            self._ruling.survived = calm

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


def _tests_run(seen: Observation) -> int:
    """Their number, since some tests have another name in each process."""
    return sum(run.outcome != "skipped" for run in seen.tests.values())
