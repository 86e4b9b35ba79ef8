"""The one rule, applied to the letter: one mutant, and the user's whole command."""

from msgspec.structs import replace

from hollow.change.roles import is_javascript
from hollow.lab.exits import Exits
from hollow.lab.node.events import FAILED_APART
from hollow.lab.observation import Observation
from hollow.lab.priming import Primer
from hollow.lab.proof import Proof
from hollow.lab.reach import Coverage, Reach
from hollow.lab.reading import STOPPED_EARLY, SURVIVED, Outcome, read
from hollow.lab.rig import Rig
from hollow.lab.screening import Screen
from hollow.lab.trial import Trial, Way
from hollow.lab.vouching import ROUNDS_WHEN_FLAKY, Answer, Voucher
from hollow.lab.worker import Worker
from hollow.languages.marks import tripwire_edit
from hollow.model import Mutant

FLAKY = Outcome("undetermined", "flaky", detail="The tests also failed without the mutant.")
CHECKER_ONLY = Outcome("survived", detail="Only a check of the text failed; no test did.")


class Judge:
    def __init__(self, rig: Rig, coverage: Coverage) -> None:
        self.rig = rig
        self.coverage = coverage
        self.proof = Proof(rig)
        self.exits = Exits(rig)
        self.voucher = Voucher(rig)
        self.primer = Primer(rig)
        self.screen = Screen(rig, coverage, self.voucher, self.primer)
        self.seen_to_survive: set[Mutant] = set()  # the whole command, beside the baseline
        self.tripped: dict[str, bool] = {}  # whether the command runs a file that we never saw run

    def by_command(self, worker: Worker, mutant: Mutant, reach: Reach) -> Outcome:
        rig = self.rig
        trial, seen = self._run_whole(worker, mutant)
        if seen.passed and seen.overlapped and self.may_be_covered_for(reach):
            with rig.crew.alone():
                trial, seen = self._run_whole(worker, mutant)
        outcome = read(seen, mutant.file, rig.seen) or self._explain(worker, mutant, trial, seen)
        if outcome.status != "killed":
            return outcome
        answer = self._vouch(worker, trial, seen, outcome, reach)
        if answer == "differs":  # from now on, runs go one at a time
            return self.by_command(worker, mutant, reach)
        if answer == "unclear" and outcome.reason == "timeout":
            # The machine has slowed since the baseline, so the limit says nothing.
            trial = replace(trial, limits=trial.limits._replace(seconds=rig.upper_limit_s))
            with rig.crew.alone():
                if rig.twin(worker, trial):
                    return read(rig.run(worker, trial), mutant.file, rig.seen) or FLAKY
        if answer == "unclear":
            self.voucher.saw_flakiness = True
            return FLAKY
        return SURVIVED if answer == "passes" else outcome

    def may_be_covered_for(self, reach: Reach) -> bool:
        """Whether another worker's run may write a file that this mutant fails to."""
        seen = self.rig.seen
        tests = reach.tests if reach.kind in ("tests", "nothing") else seen.tests
        return any(map(seen.shares_a_path, tests))

    def through_cache(self, worker: Worker, mutant: Mutant, reach: Reach) -> Outcome | None:
        """A kill by a test that only finds the mutant's result in a cache, shown in a fork of the
        whole suite. None leaves it to the command."""
        rig = self.rig
        trial = next(rig.quickest_wholes(worker, [mutant.edit], after_collection=True))
        if trial.way == "command" or not self.exits.failure_counts:
            return None
        seen = rig.run(worker, trial)
        kill = read(seen, mutant.file, rig.seen) if seen.failures else None
        if kill and kill.status == "killed" and self.voucher.is_self_contained(kill, seen):
            return kill if self._is_carried(worker, trial, kill.killed_by, reach) else None
        return None

    def runs_unseen(self, worker: Worker, file: str) -> bool:
        if file not in self.tripped:
            edit = tripwire_edit(self.rig.crew.project.sources[file])
            self.tripped[file] = not self.rig.run(worker, self.rig.whole([edit])).passed
        return self.tripped[file]

    def _run_whole(self, worker: Worker, mutant: Mutant) -> tuple[Trial, Observation]:
        """It stops at a failed test only where that is sure to fail the command."""
        rig, trial = self.rig, self.rig.whole([mutant.edit])
        if self.exits.failure_counts is not False and not self.exits.may_forgive_some:
            seen = rig.run(worker, trial)
            may_have_stopped = seen.failures and trial.patience
            if not may_have_stopped or (not seen.passed and self.exits.find_out(worker)):
                return trial, seen
        trial = replace(trial, patience=0)
        return trial, rig.run(worker, trial)

    def _vouch(
        self, worker: Worker, trial: Trial, seen: Observation, kill: Outcome, reach: Reach
    ) -> Answer:
        rig, voucher, killer = self.rig, self.voucher, kill.killed_by
        stranger = reach.is_stranger(killer)
        if killer and not self.exits.find_out(worker):  # so something else failed the command
            return voucher.alone(worker, trial, seen)
        # What trials add to the baseline may be why a run ends before any test has had its say.
        is_like_baseline = bool(seen.failures) or rig.has_finished_a_test
        is_twinned = is_like_baseline and voucher.is_self_contained(kill, seen)
        if is_twinned and (not stranger or self._is_carried(worker, trial, killer, reach)):
            voucher.leans_on_baseline = True
            return "stands"
        if kill.reason == "timeout" or stranger:
            return voucher.alone(worker, trial, seen)
        if killer not in rig.seen.tests:
            return voucher.by_steadiness(worker, trial, seen)
        if rig.can_narrow and killer in rig.seen.test_files:
            way: Way = "cold" if rig.way(worker, "cold") else "command"
            if voucher.repeats(worker, rig.narrow(trial.edits, [killer], way), seen):
                return "stands"
        return voucher.alone(worker, trial, seen)

    def _is_carried(self, worker: Worker, trial: Trial, killer: str | None, reach: Reach) -> bool:
        """Whether a killer that never runs the statement fails after just the tests that do."""
        rig, tests = self.rig, self.coverage.carrying_to(reach, [killer or ""])
        is_cheap = tests and rig.costs.of(tests) * ROUNDS_WHEN_FLAKY < rig.whole_run_s
        if not (is_cheap and rig.way(worker, "warm")):
            return False
        return self.voucher.is_beyond_chance(worker, rig.narrow(trial.edits, tests, "warm"), killer)

    def _explain(self, worker: Worker, mutant: Mutant, trial: Trial, seen: Observation) -> Outcome:
        """The command failed and no test did. Was it the mutant's behaviour, or only its text?"""
        rig, file = self.rig, mutant.file
        if is_javascript(file):
            by_text = bool(rig.seen.sessions) and FAILED_APART not in seen.flags
        elif file in seen.sites and file not in seen.uncounted:
            by_text = not rig.run(worker, replace(trial, on_disk_only=True)).passed
        else:
            observed = bool(rig.seen.commands)
            by_text = observed and not (seen.ran(file) or self.runs_unseen(worker, file))
        if not by_text:
            return Outcome("killed", "exit-code", detail=f"The command exited {seen.exit.code}.")
        skipped_a_step = seen.sessions < rig.seen.sessions or seen.loads < rig.seen.loads
        return STOPPED_EARLY if skipped_a_step else CHECKER_ONLY
