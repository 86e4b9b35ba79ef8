"""Try a mutant against its likeliest killers alone, by the quickest short cut that holds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from hollow.lab import stalls
from hollow.lab.lineup import Lineup
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart, stalled_apart
from hollow.lab.priming import Primer
from hollow.lab.reach import FEW_TESTS, Coverage, Reach, reached_by
from hollow.lab.reading import BROKE_IMPORT, REFUSED, Outcome, read
from hollow.lab.rig import Rig
from hollow.lab.stalls import Stalled
from hollow.lab.trial import Trial, Way
from hollow.lab.vouching import Answer, Voucher, up_to
from hollow.lab.worker import Worker
from hollow.model import Mutant

QUICK_TEST_S = 0.02


class Unnoticed(NamedTuple):
    """The tests that were tried passed."""

    reached: set[str | None]  # who must reach it in any run that is to confirm it
    complete: bool  # every test that reaches it was tried
    diverts: frozenset[str] = frozenset()  # sites that it leads tests to, or away from
    unsure: frozenset[str] = frozenset()  # of `reached`, any one will do


Found = Outcome | KilledApart | Unnoticed | None  # None when no short cut can tell


class Manner(NamedTuple):
    trim: bool = True  # to a few files, where each must be collected anew
    defer: bool = True  # a kill may be left for the caller to repeat in the suite's order
    may_give_up: bool = False  # by raising Stalled


class Screen:
    def __init__(self, rig: Rig, coverage: Coverage, voucher: Voucher, primer: Primer) -> None:
        self._rig = rig
        self._coverage = coverage
        self._voucher = voucher
        self._primer = primer
        self._lineup = Lineup(rig, coverage)
        self._tiny = rig.is_tiny

    def in_haste(self, worker: Worker, mutant: Mutant, reach: Reach) -> Found | Stalled:
        """Past a test that stalls, look for one that fails at once."""
        try:
            return self.likely(worker, mutant, reach, Manner(may_give_up=True))
        except Stalled as stalled:
            first = last = stalled
        tests: Sequence[str] = first.trial.tests or ()
        for _ in range(first.retries):
            tests = last.worth_trying(tests)
            try:
                found = self.against(worker, mutant, reach, tests, Manner(may_give_up=True))
            except Stalled as stalled:
                last = stalled
                continue
            if isinstance(found, Outcome | KilledApart):
                return found
            break
        if first.is_for_sleep and not self._rig.assertions_only:
            return first
        return self.likely(worker, mutant, reach, Manner())

    def likely(self, worker: Worker, mutant: Mutant, reach: Reach, manner: Manner) -> Found:
        found = self.against(worker, mutant, reach, self._lineup.first(mutant, reach), manner)
        if not isinstance(found, Unnoticed) or found.complete:
            return found
        if reach.kind == "tests" and self._rig.can_afford(reach.tests):
            return self.against(worker, mutant, reach, reach.tests, manner._replace(trim=False))
        last = self._coverage.fit_to_try(reach, self._coverage.hints.last_resorts.get(mutant.id))
        late = self.against(worker, mutant, reach, last, manner)
        return late if isinstance(late, Outcome | KilledApart) else found

    def against(
        self, worker: Worker, mutant: Mutant, reach: Reach, tests: Sequence[str], manner: Manner
    ) -> Found:
        rig = self._rig
        ways: list[Way] = (
            ["cold", "command"] if reach.kind == "early" else ["warm", "cold", "command"]
        )
        for way in (way for way in ways if tests and rig.way(worker, way)):
            chosen = self._lineup.trimmed(tests, reach, way) if manner.trim else tests
            trial = rig.narrow([mutant.edit], chosen, way)
            trial = replace(trial, may_give_up=manner.may_give_up)
            if way == "warm" and manner.defer and rig.can_fork_in_mid_suite:
                trial = self.clearing_killers(self._primer.primed(worker, trial, reach))
            seen = stalls.run(rig, worker, trial)
            if seen.flags & {"refused", "missing", "stale"} and not (seen.failures or seen.broke):
                continue
            outcome = read(seen, mutant.file, rig.seen)
            if outcome is None or "renamed-failure" in seen.flags:
                return None
            if outcome.status == "survived":
                return self._unnoticed(mutant, reach, seen)
            if outcome.status == "invalid":
                return outcome if outcome in (BROKE_IMPORT, REFUSED) or way == "command" else None
            if rig.assertions_only and outcome.reason != "assertion":
                return None
            if sharers := self._lineup.skipped_sharers(reach, trial, seen, outcome.killed_by):
                return self.against(worker, mutant, reach, sharers, manner._replace(trim=False))
            found = self._believed(worker, mutant, reach, trial, seen, outcome, defer=manner.defer)
            if found != "unclear":
                return found
            if retries := self._lineup.unshuffled(chosen, outcome.killed_by, reach):
                for retry in retries:
                    again = self.against(worker, mutant, reach, retry, manner._replace(trim=False))
                    if isinstance(again, Outcome):
                        break
                return again
        return None

    def clearing_killers(self, trial: Trial) -> Trial:
        """Let a warm fork be its own twin."""
        can_rerun = trial.way == "warm" and self._rig.can_fork_in_mid_suite
        quick = self._rerunnable.intersection(trial.tests or ()) if can_rerun else ()
        return replace(trial, reruns=tuple(quick))

    @cached_property
    def _rerunnable(self) -> set[str]:
        """A rerun may be stopped at any point. For a slow test, a shared twin is cheaper."""
        seen, costs = self._rig.seen, self._rig.costs
        inside = (name for name in seen.tests if not seen.reached_outward(name))
        return {name for name in inside if costs.of([name]) < QUICK_TEST_S}

    def _believed(
        self,
        worker: Worker,
        mutant: Mutant,
        reach: Reach,
        trial: Trial,
        seen: Observation,
        kill: Outcome,
        *,
        defer: bool,
    ) -> Outcome | KilledApart | Literal["unclear"] | None:
        """Where it is unclear, a slower way may yet tell."""
        rig, voucher, way = self._rig, self._voucher, trial.way
        can_swap = way == "warm" or (reach.can_be_swapped and reach.in_function)
        deferred = defer and can_swap and rig.repeats_in_order
        repeater = self._repeater(mutant, reach, seen, kill) if deferred else None
        if deferred and not repeater and reach.kind == "tests" and seen.failures:
            return None  # it found a cache full, which a test that was left out may change
        if not repeater and rig.repeats_in_order and self._lineup.is_shuffled(seen, kill.killed_by):
            return "unclear"
        is_contained = voucher.is_self_contained(kill, seen, to_be_repeated=True)
        if repeater and way == "warm" and is_contained:
            passes = seen.cleared >= {kill.killed_by, repeater} or voucher.by_twin(
                worker, up_to(kill.killed_by, trial, seen), from_anyone=True
            )
            return KilledApart(mutant, kill, repeated=False, test=repeater) if passes else "unclear"
        if rig.lacks_files(way):
            return "unclear"
        is_stall = deferred and rig.can_fork_in_mid_suite and seen.exit.ending == "timeout"
        answer = self._vouch(worker, trial, seen, kill, reach, from_anyone=is_stall)
        if answer != "stands":
            return answer if answer == "unclear" else None
        if repeater:
            return KilledApart(mutant, kill, repeated=True, test=repeater)
        return stalled_apart(rig, mutant, kill, way) if is_stall else kill

    def _repeater(
        self, mutant: Mutant, reach: Reach, seen: Observation, kill: Outcome
    ) -> str | None:
        """The test that can repeat a kill in the suite's order."""
        killer, lent = kill.killed_by, self._rig.baseline.lent
        if not seen.failures or killer not in reach.tests:
            return None
        if killer not in lent:
            return killer
        # Out of order, it may have filled a cache that it otherwise finds full.
        first = killer if self._rig.assertions_only else seen.failures[0].test
        ran_it = first in reached_by(mutant, seen) & set(reach.tests)
        if len(reach.tests) <= FEW_TESTS:
            return first if ran_it else None
        return first if ran_it and first not in lent else killer

    def _unnoticed(self, mutant: Mutant, reach: Reach, seen: Observation) -> Unnoticed | None:
        baseline = self._rig.seen
        untried = {name for name in reach.tests if name not in seen.tests}
        if not untried <= baseline.test_files.keys():
            return None
        in_full = self._tiny and self._rig.runs_only_tests
        complete = in_full or (reach.kind == "tests" and not untried)
        by_its_workers = baseline.parallel and self._rig.is_plain_pytest
        loaded_again = baseline.loads > len(baseline.sites) and not by_its_workers
        other_steps = reach.kind != "tests" and loaded_again
        if not complete and (self._tiny or other_steps):
            return None  # a run of its own is cheap, or no short cut has run what might kill it
        # Where it was tried, it may have changed who reaches it.
        gone = seen.tests.keys() - reached_by(mutant, seen)
        diverts = set(seen.early - baseline.early)
        for name, run in seen.tests.items():
            diverts |= run.hits.keys() ^ baseline.tests.get(name, run).hits.keys()
        # A test that ran out of order may have filled a cache that it otherwise finds full.
        unsure = self._rig.baseline.lent & seen.tests.keys()
        reached = reached_by(mutant, baseline) - gone
        return Unnoticed(reached, complete, frozenset(diverts), frozenset(unsure))

    def _vouch(
        self,
        worker: Worker,
        trial: Trial,
        seen: Observation,
        kill: Outcome,
        reach: Reach,
        *,
        from_anyone: bool,
    ) -> Answer:
        short = up_to(kill.killed_by, trial, seen)
        if reach.is_stranger(kill.killed_by) or not self._voucher.is_self_contained(kill, seen):
            return self._voucher.alone(worker, short, seen)
        if not self._voucher.fails_again(worker, short, seen):
            return "passes"
        twin = (
            short if self._rig.repeats_in_order else self._rig.up_to_killer(trial, kill.killed_by)
        )
        return (
            "stands" if self._voucher.by_twin(worker, twin, from_anyone=from_anyone) else "unclear"
        )
