"""Take the selected mutants through the lab, picking more where a verdict calls for it.

What a statement goes on to depends only on the verdicts of what it asked for itself. So the
choice is the same whatever the timing, and however the statements are shared among shards.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from threading import Event

from hollow.config import Settings
from hollow.errors import HollowError
from hollow.gates.mutate.selection import Selection, Statement
from hollow.gates.mutate.verdict import falls_short
from hollow.gates.request import Advance
from hollow.lab.docket import Docket
from hollow.lab.judge import FLAKY, Judge
from hollow.lab.proof import Unproven
from hollow.lab.reading import SURVIVED, Outcome
from hollow.languages.marks import wrecking_edit
from hollow.model import Mutant, Shard

PENDING = Outcome("pending")


class Trials:
    def __init__(
        self,
        selection: Selection,
        settings: Settings,
        advance: Advance,
        *,
        second_chances: bool,
        shard: Shard | None = None,
    ) -> None:
        self._selection = selection
        self._settings = settings
        self._advance = advance
        self._second_chances = second_chances
        self._is_a_part = shard is not None  # of a score that others will add to
        self._seconded: set[Statement] = set()
        self._spares: dict[Statement, Iterator[Mutant]] = {}
        self._likely: dict[Mutant, Outcome] = {}  # kills that have yet to be confirmed
        self._done = 0
        self._cancel = Event()
        self._files: Collection[str] = ()  # of the judge at work
        self._on_survivor: Callable[[Mutant], None] = lambda mutant: None
        self.statements = set(
            selection.share(shard.index, shard.count) if shard else selection.statements
        )
        own = [m for m in selection.picks if selection.statement_of(m) in self.statements]
        self._askers = {mutant: [selection.statement_of(mutant)] for mutant in own}
        self.outcomes = dict.fromkeys(own, PENDING)

    def run(self, judges: Mapping[str, Judge], on_survivor: Callable[[Mutant], None]) -> None:
        """`judges` are by file. One after another, until none has a mutant waiting."""
        self._on_survivor = on_survivor
        self._is_a_part |= self._settings.min_score is not None and len({*judges.values()}) > 1
        self._advance("mutants", 0, len(self.outcomes))
        used: dict[Judge, None] = {}
        while waiting := [m for m, outcome in self.outcomes.items() if outcome is PENDING]:
            judge = judges[waiting[0].file]
            used[judge] = None
            self._cancel = judge.rig.crew.project.cancel
            self._files = judge.rig.crew.project.sources
            docket = Docket(judge, self, fail_fast=self._settings.fail_fast)
            docket.add([mutant for mutant in waiting if mutant.file in self._files])
            docket.work_off()
            if self._cancel.is_set():
                return
        for judge in used:
            self._close(judge)

    def settle(self, mutant: Mutant, outcome: Outcome) -> Iterable[Mutant]:
        self._done += self._is_unheard(mutant)
        self._likely.pop(mutant, None)
        self.outcomes[mutant] = outcome = self._as_counted(outcome)
        if outcome.status == "survived":
            self._on_survivor(mutant)
            if self._settings.fail_fast and self._settings.min_score is None:
                self._cancel.set()
        return self._go_on(mutant)

    def expect_kill(self, mutant: Mutant, kill: Outcome) -> Iterable[Mutant]:
        self._done += self._is_unheard(mutant)
        self._likely[mutant], self.outcomes[mutant] = kill, PENDING
        return self._go_on(mutant)

    def expect_survivor(self, mutant: Mutant) -> None:
        self._done -= self._likely.pop(mutant, None) is not None
        self._on_survivor(mutant)

    def may_survive(self, mutant: Mutant) -> bool:
        return (self._likely.get(mutant) or self.outcomes[mutant]).status in ("pending", "survived")

    def only_exceptions(self, statement: Statement) -> bool:
        """Whether every valid mutant that it picked died, and by an exception."""
        known = (self._likely.get(m) or self.outcomes[m] for m in statement.picked)
        outcomes = [outcome for outcome in known if outcome.status != "invalid"]
        return bool(outcomes) and all(outcome.reason == "exception" for outcome in outcomes)

    @property
    def has_failed(self) -> bool:
        statuses = (outcome.status for outcome in self.outcomes.values())
        return not self._is_a_part and falls_short(statuses, self._settings.min_score)

    def _is_unheard(self, mutant: Mutant) -> bool:
        return self.outcomes[mutant] is PENDING and mutant not in self._likely

    def _go_on(self, mutant: Mutant) -> list[Mutant]:
        """Returns the new mutants that the judge at work can try. `run` sees to the others."""
        new = []
        for statement in list(self._askers[mutant]):
            heard = mutant
            while more := self._follow_up(statement, heard):
                self._askers.setdefault(more, []).append(statement)
                if more not in self.outcomes:
                    self.outcomes[more] = PENDING
                    new.append(more)
                heard = more  # another statement may have had it tried already
        self._advance("mutants", self._done, len(self.outcomes))
        return [more for more in new if more.file in self._files]

    def _follow_up(self, statement: Statement, heard: Mutant) -> Mutant | None:
        is_seconded = statement in self._seconded
        if self.outcomes[heard].status == "invalid":
            return statement.pick() or (None if is_seconded else self._spare(statement))
        if self._second_chances and not is_seconded and self.only_exceptions(statement):
            if more := statement.pick():
                self._seconded.add(statement)
            return more
        return None

    def _spare(self, statement: Statement) -> Mutant | None:
        return next(self._spares.setdefault(statement, self._selection.spares(statement)), None)

    def _as_counted(self, outcome: Outcome) -> Outcome:
        uncounted = self._settings.kills == "assertion" and outcome.reason != "assertion"
        if outcome.status != "killed" or not uncounted:
            return outcome
        if outcome.reason == "exit-code":
            detail = "The command failed, and hollow cannot see whether an assertion did."
            return Outcome("undetermined", "runner", detail=detail)
        detail = f"It died by {outcome.reason} alone, and only assertions count."
        return Outcome("survived", "not-asserted", detail=detail)

    def _close(self, judge: Judge) -> None:
        """The checks that are worth making only once every verdict is in."""
        rig, voucher, worker = judge.rig, judge.voucher, judge.rig.crew.worker(0)
        own = {m: found for m, found in self.outcomes.items() if m.file in rig.crew.project.sources}
        # A survivor's run was green too, but a mutant can mend a test, so no pass may rest on that.
        if not (self.has_failed and SURVIVED in own.values()):
            judge.proof.demand(worker)
        if not voucher.old_twins_hold():
            raise Unproven
        is_owed = voucher.leans_on_old_twin or (voucher.leans_on_baseline and not self.has_failed)
        if is_owed and not rig.twin(worker, rig.whole([])):
            # A mutant has left something broken outside the copy, and later ones died of that.
            voucher.saw_flakiness = True
            killed = [m for m, outcome in own.items() if outcome.status == "killed"]
            self.outcomes |= dict.fromkeys(killed, FLAKY)
        statuses = {outcome.status for outcome in own.values()}
        if not rig.seen.commands and statuses == {"survived"}:
            edits = map(wrecking_edit, rig.crew.project.sources.values())
            if rig.run(worker, rig.whole(edits)).passed:
                raise HollowError(
                    "no-test-ran",
                    "No test ran the change: the command passes even when the changed files are "
                    "syntax errors.",
                    "Give --test-cmd a command that tests the files in the folder where it runs.",
                )
