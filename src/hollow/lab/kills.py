"""See each short cut's kill hold in the suite's own order.

What a detour can show is shown at once. The dearer checks wait until the gate would otherwise pass.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Protocol

from hollow.lab import rechecks
from hollow.lab.crew import Turn
from hollow.lab.grouping import Suspect
from hollow.lab.judge import Judge
from hollow.lab.ordering import KilledApart
from hollow.lab.reading import Outcome
from hollow.lab.repeats import Answer, Repeats
from hollow.lab.resets import Resets
from hollow.lab.worker import Worker
from hollow.model import Mutant


class Clerk(Protocol):
    def gathering(self) -> AbstractContextManager[None]: ...

    def decide(self, mutant: Mutant, outcome: Outcome) -> None: ...

    def expect_kill(self, mutant: Mutant, kill: Outcome) -> None: ...

    def run_alone(self, mutant: Mutant) -> None: ...

    def screen_again(self, mutant: Mutant) -> None: ...


class Kills:
    """Called with the clerk's lock held."""

    def __init__(self, judge: Judge, clerk: Clerk) -> None:
        self.repeats = Repeats(judge, self._hear)
        self._judge = judge
        self._clerk = clerk
        self._resets = Resets(judge.rig)
        self._apart: list[KilledApart] = []  # waiting for their detours
        # Those that stand for now, each with the way to start its next check.
        self._unchecked: list[tuple[Mutant, Outcome, Callable[[], None]]] = []
        self._checks_all = False

    def take_apart(self, apart: KilledApart) -> None:
        def queue() -> None:
            self._apart.append(apart)

        self._check(apart.mutant, apart.kill, queue, now=not apart.in_company)

    def take_unrepeated(self, mutant: Mutant, kill: Outcome) -> None:
        reach = self._judge.coverage.of(mutant)
        if self._judge.rig.has_kept_order(mutant.edit, late=reach.can_be_swapped):
            self._clerk.decide(mutant, kill)
        else:
            is_suspect = not reach.in_function and self._resets.may_hide(mutant)
            dies = partial(rechecks.dies_in_order, self._judge, mutant, kill)
            self._recheck(mutant, kill, dies, now=is_suspect)

    def share_out(
        self, groups: Sequence[list[Suspect]], *, all_are_in: bool
    ) -> list[list[KilledApart]]:
        """Returns the waiting kills that each group's run is to carry."""
        kills, self._apart = (self._apart, []) if all_are_in else ([], self._apart)
        return self.repeats.start(kills, groups)

    def check_all(self) -> None:
        self._checks_all = True
        for unchecked in self._unchecked:
            self._check(*unchecked, now=True)

    def _hear(self, answers: dict[KilledApart, Answer]) -> None:
        with self._clerk.gathering():
            for apart, answer in answers.items():
                if answer == "doubtful":
                    self._clerk.run_alone(apart.mutant)
                elif answer == "stands":
                    self._take_repeated(apart)
                elif answer == "in company":
                    self.take_apart(apart._replace(in_company=True))
                elif apart.repeated:
                    self.take_unrepeated(apart.mutant, apart.kill)
                else:
                    self._clerk.screen_again(apart.mutant)

    def _take_repeated(self, apart: KilledApart) -> None:
        if earlier := rechecks.forerunners(self._judge, apart):
            dies = partial(rechecks.dies_after, earlier, self._judge, apart)
            self._recheck(apart.mutant, apart.kill, dies, now=False)
        else:
            self._clerk.decide(apart.mutant, apart.kill)

    def _recheck(
        self, mutant: Mutant, kill: Outcome, dies: Callable[[Worker], bool], *, now: bool
    ) -> None:
        def run(worker: Worker) -> None:
            if dies(worker):
                self._clerk.decide(mutant, kill)
            else:
                self._clerk.run_alone(mutant)

        start = partial(self._judge.rig.crew.submit, run, Turn.WHOLE_RUN)
        self._check(mutant, kill, start, now=now)

    def _check(
        self, mutant: Mutant, kill: Outcome, start: Callable[[], None], *, now: bool
    ) -> None:
        if now or self._checks_all:
            start()
            self._clerk.expect_kill(mutant, kill)
        else:
            self._unchecked.append((mutant, kill, start))
            self._clerk.decide(mutant, kill)
