"""Move mutants through the workers until each has a verdict."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol

from hollow.lab import ordering, stalls
from hollow.lab.confirming import Confirmation
from hollow.lab.crew import Turn
from hollow.lab.grouping import Suspect, grouped, suspect_of, with_stand_ins
from hollow.lab.judge import Judge
from hollow.lab.kills import Kills
from hollow.lab.ordering import KilledApart, killer_of
from hollow.lab.reach import Reach
from hollow.lab.reading import SURVIVED, Outcome
from hollow.lab.screening import Found, Manner, Unnoticed
from hollow.lab.stalls import Stalled
from hollow.lab.worker import Worker
from hollow.model import Mutant

OUTWARD_SHARE = 0.1  # of the tests that reach a mutant
LEAST_WAIT_S = 1.0  # for one screen, before the whole runs start without it


class Client(Protocol):
    """Called one at a time."""

    def settle(self, mutant: Mutant, outcome: Outcome) -> Iterable[Mutant]:
        """Hears a verdict, and may answer with more mutants."""

    def expect_survivor(self, mutant: Mutant) -> None: ...

    def expect_kill(self, mutant: Mutant, kill: Outcome) -> Iterable[Mutant]:
        """Like `settle`, of a verdict that has yet to be confirmed."""

    @property
    def has_failed(self) -> bool:
        """Whether the verdicts so far fail the gate, whatever the others turn out to be."""


class Docket:
    def __init__(self, judge: Judge, client: Client, *, fail_fast: bool) -> None:
        self._judge = judge
        self._rig = judge.rig
        self._submit = judge.rig.crew.submit
        self._client = client
        self._fail_fast = fail_fast
        self._lock = threading.RLock()
        self._awaited: set[object] = set()  # work that may yet add to the next whole runs
        self._suspects: list[Suspect] = []
        self._held: list[tuple[Mutant, Outcome | KilledApart]] = []
        self._kills = Kills(judge, self)

    def add(self, mutants: Iterable[Mutant]) -> None:
        with self._lock:
            self._admit(mutants)
            self._release_suspects()

    def work_off(self) -> None:
        """No pass may rest on a kill that has not been seen in order, with no other mutant."""
        self._rig.crew.drain()
        if not self._client.has_failed:
            with self.gathering():
                self._kills.check_all()
            self._rig.crew.drain()

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """What the block adds to the next whole runs is shared out only at its end."""
        with self._lock:
            self._awaited.add(token := object())
            yield
            self._awaited.discard(token)
            self._release_suspects()

    def expect_kill(self, mutant: Mutant, kill: Outcome) -> None:
        self._admit(self._client.expect_kill(mutant, kill))

    def screen_again(self, mutant: Mutant) -> None:
        """For a kill that no detour can repeat."""
        self._await(partial(self._screen_in_full, mutant, Manner(defer=False)), Turn.QUICK_SCREEN)

    def _admit(self, mutants: Iterable[Mutant]) -> None:
        for mutant in mutants:
            reach = self._judge.coverage.of(mutant)
            if mutant in self._judge.seen_to_survive:
                self._admit(self._client.settle(mutant, SURVIVED))
            elif reach.kind == "nothing":
                self._suspect(mutant, reach, Unnoticed(set(), complete=True))
            elif reach.kind == "unknown" or not self._rig.short_cuts:
                self.run_alone(mutant)
            else:
                self._await(partial(self._screen, mutant), self._turn(mutant, reach))

    def _turn(self, mutant: Mutant, reach: Reach) -> int:
        """A kill that must be repeated alone comes before any long trial that it would wait for."""
        outward = sum(map(self._rig.seen.reached_outward, reach.tests))
        if len(reach.tests) * OUTWARD_SHARE < outward:
            return Turn.OUTWARD_SCREEN
        slow = reach.kind == "early" or self._judge.coverage.may_loop(mutant)
        return Turn.SLOW_SCREEN if slow else Turn.QUICK_SCREEN

    def _await(self, task: Callable[[Worker, Callable[[], None]], None], priority: int) -> None:
        """The whole runs wait for this task to end, or to call its second argument."""
        token = object()
        self._awaited.add(token)

        def release() -> None:
            with self._lock:
                self._awaited.discard(token)
                self._release_suspects()

        def run(worker: Worker) -> None:
            task(worker, release)
            release()

        self._submit(run, priority)

    def _screen(self, mutant: Mutant, worker: Worker, release: Callable[[], None]) -> None:
        reach = self._judge.coverage.of(mutant)
        with _after(max(LEAST_WAIT_S, self._rig.whole_run_s), release):
            found = self._judge.screen.in_haste(worker, mutant, reach)
        with self._lock:
            if isinstance(found, Stalled):
                self._await(partial(self._sleep_on, mutant, found), Turn.SLEEP)
            else:
                self._hear(mutant, found)

    def _sleep_on(
        self, mutant: Mutant, stalled: Stalled, worker: Worker, release: Callable[[], None]
    ) -> None:
        if kill := stalls.sleep_on(self._rig, worker, stalled, release):
            self._hear(mutant, ordering.stalled_apart(self._rig, mutant, kill, stalled.trial.way))
        else:
            self._screen_in_full(mutant, Manner(), worker, release)

    def _screen_in_full(
        self, mutant: Mutant, manner: Manner, worker: Worker, _: Callable[[], None]
    ) -> None:
        reach = self._judge.coverage.of(mutant)
        self._hear(mutant, self._judge.screen.likely(worker, mutant, reach, manner))

    def _hear(self, mutant: Mutant, found: Found) -> None:
        with self._lock:
            if isinstance(found, Unnoticed):
                self._suspect(mutant, self._judge.coverage.of(mutant), found)
            else:
                self._accept(mutant, found)

    def _accept(self, mutant: Mutant, found: Outcome | KilledApart | None) -> None:
        """Take a short cut's verdict, once the command is known to fail when its killer does."""
        with self._lock:
            counts = found and self._judge.exits.counts(killer_of(found))
            if found is None or counts is False:
                self.run_alone(mutant)
            elif isinstance(found, KilledApart) and counts:
                self._kills.take_apart(found)
            elif isinstance(found, Outcome) and found.status == "invalid":
                self.decide(mutant, found)
            elif isinstance(found, Outcome) and counts:
                self._kills.take_unrepeated(mutant, found)
            else:
                self._held.append((mutant, found))
                if len(self._held) == 1:
                    self._await(self._prove_failure_counts, Turn.URGENT)

    def _prove_failure_counts(self, worker: Worker, _: Callable[[], None]) -> None:
        self._judge.exits.find_out(worker, killer_of(self._held[0][1]))
        with self._lock:
            held, self._held = self._held, []
            for waiting in held:
                self._accept(*waiting)

    def run_alone(self, mutant: Mutant) -> None:
        self._submit(partial(self._by_command, mutant), Turn.WHOLE_RUN)

    def _by_command(self, mutant: Mutant, worker: Worker) -> None:
        reach = self._judge.coverage.of(mutant)
        self.decide(mutant, self._judge.by_command(worker, mutant, reach))

    def _suspect(self, mutant: Mutant, reach: Reach, screened: Unnoticed) -> None:
        content = self._rig.crew.project.sources[mutant.file].content
        self._suspects.append(suspect_of(mutant, reach, screened, content))
        self._client.expect_survivor(mutant)

    def _release_suspects(self) -> None:
        lull = not self._awaited
        if lull or self._fail_fast:
            suspects, self._suspects = self._suspects, []
            fewer = with_stand_ins(suspects) if self._rig.sees_every_use else suspects
            groups, priority = grouped(fewer), Turn.URGENT if self._fail_fast else Turn.WHOLE_RUN
            shares = self._kills.share_out(groups, all_are_in=lull)
            for group, carried in zip(groups, shares, strict=True):
                self._submit(partial(self._confirm, group, carried), priority)

    def _confirm(self, group: list[Suspect], kills: list[KilledApart], worker: Worker) -> None:
        if len(group) == 1 and not (kills or self._rig.runs_only_tests):
            self._by_command(group[0].mutant, worker)
            return
        kills = self._kills.repeats.board(group, kills)
        confirmation = Confirmation(self._judge, worker, group)
        seen = confirmation.run(kills)
        ruling = confirmation.ruling(seen)
        self._kills.repeats.hear_carried(kills, seen)
        with self._lock:
            for mutant, found in ruling.noticed:
                self._hear(mutant, found)
            self._acquit([one for one in ruling.survived if one not in ruling.unproven])
            if self._client.has_failed:
                self._acquit(ruling.unproven)
            elif ruling.unproven:
                ruling.again.append(ruling.unproven)
            for suspect in ruling.alone:
                self.run_alone(suspect.mutant)
            for part in ruling.again:
                self._submit(partial(self._confirm, part, []), Turn.WHOLE_RUN)
            self._release_suspects()

    def _acquit(self, suspects: list[Suspect]) -> None:
        for suspect in suspects:
            self.decide(suspect.mutant, SURVIVED)

    def decide(self, mutant: Mutant, outcome: Outcome) -> None:
        with self._lock:
            self._admit(self._client.settle(mutant, outcome))
            self._release_suspects()


@contextmanager
def _after(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    """Act if the block has not ended by then."""
    timer = threading.Timer(seconds, action)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
