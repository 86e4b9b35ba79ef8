"""Find out why each survivor survived. Nothing here can change a verdict."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import inf
from typing import NamedTuple

from msgspec.structs import asdict, replace

from hollow import languages
from hollow.change.roles import language_of
from hollow.gates.mutate.allowance import Allowance
from hollow.gates.mutate.witnesses import (
    Difference,
    differences,
    literal_witness,
    never_differed,
    short_name,
    where,
)
from hollow.lab.crew import Turn
from hollow.lab.judge import Judge
from hollow.lab.observation import Shown
from hollow.lab.reach import Reach
from hollow.lab.trial import Trial, Way
from hollow.lab.worker import Worker
from hollow.languages.protocol import Watch
from hollow.model import Mutant, SourceFile, Witness
from hollow.probe import values

TEST_SECONDS = 0.03  # of tests for one survivor, if the allowance is ample
LEAST_TESTS = 5  # even if it is not, as long as they take under `LEAST_TESTS_S`
LEAST_TESTS_S = 0.1
COST_OF_TESTS = 8  # times their own seconds: three runs, slowed by recording


class Diagnosis(NamedTuple):
    reason: str
    witness: Witness


def _unknown(why: str) -> Diagnosis:
    return Diagnosis("unknown", Witness(summary=f"No witness: {why}.", observed=False))


def _out_of_time(mutant: Mutant) -> Diagnosis:
    return _unknown(f"out of time; `--only {mutant.id}` will look for one")


class Diagnostician:
    def __init__(self, judge: Judge, sources: Mapping[str, SourceFile], *, thorough: bool) -> None:
        """`thorough` looks for every witness, however long the run has taken."""
        self._judge = judge
        self._rig = judge.rig
        self._sources = sources
        self._thorough = thorough
        self._found: dict[Mutant, Diagnosis | None] = {}
        self._began = time.monotonic() - judge.rig.seen.exit.seconds
        self._allowance = Allowance(judge.rig.crew.jobs, tiny_suite=judge.rig.is_tiny)

    @property
    def added_s(self) -> float:
        """What witnesses added to the run, had every core been needed for other work."""
        return self._allowance.spent_s / self._rig.crew.jobs

    def examine(
        self, mutant: Mutant, may_survive: Callable[[Mutant], bool] = lambda _: True
    ) -> None:
        """Queued behind all other work, so that it fills cores that would be idle.

        The allowance grows with the run, so one that was out of time may be asked for again.
        """
        reach = self._judge.coverage.of(mutant)
        is_wanted = mutant not in self._found or self._found[mutant] == _out_of_time(mutant)
        if is_wanted and reach.kind not in ("nothing", "unknown"):
            self._found[mutant] = None
            priority = Turn.SPARE_TIME + (reach.kind == "early")
            self._rig.crew.submit(partial(self._examine, mutant, reach, may_survive), priority)

    def of(self, mutant: Mutant) -> Diagnosis:
        if self._judge.coverage.of(mutant).kind == "nothing" and not self._judge.tripped.get(
            mutant.file
        ):
            return Diagnosis("not-covered", self._nearest_miss(mutant))
        return self._found.get(mutant) or _unknown("hollow cannot see into this test command")

    def _examine(
        self, mutant: Mutant, reach: Reach, may_survive: Callable[[Mutant], bool], worker: Worker
    ) -> None:
        if not may_survive(mutant):
            del self._found[mutant]
            return
        started = time.monotonic()
        try:
            self._found[mutant] = self._compare(worker, mutant, reach)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            self._found[mutant] = _unknown(f"hollow failed to record one ({type(error).__name__})")
        seconds = time.monotonic() - started
        self._allowance.spent_s += seconds

    def _left_s(self) -> float:
        return inf if self._thorough else self._allowance.left_s(time.monotonic() - self._began)

    def _compare(self, worker: Worker, mutant: Mutant, reach: Reach) -> Diagnosis:
        language = languages.load(language_of(mutant.file))
        watches = language.watch(self._sources[mutant.file], mutant)
        if watches is None:
            return _unknown("hollow cannot record values in this code")
        watch = watches[0]
        if watch.constants:  # the baseline saw the line run, and a literal has only one value
            values.learn_environment()
            was, now = (Shown(*values.show(value, watch.label)) for value in watch.constants)
            return Diagnosis("not-asserted", literal_witness(watch, was, now))
        is_promised = self._allowance.is_promised(self._rig.seen.exit.seconds)
        if not is_promised and self._left_s() <= 0:
            return _out_of_time(mutant)
        trial = self._trial(worker, mutant, reach, watch)
        if not is_promised and 2 * self._least_seconds(trial) > self._left_s():
            return _out_of_time(mutant)
        no_edit = replace(mutant.edit, end=mutant.edit.start, replacement=b"")
        unedited = replace(trial, edits=(no_edit,), witness=asdict(watch))
        clean = self._rig.run(worker, unedited)
        edited = replace(trial, edits=(mutant.edit,), witness=asdict(watches[1]))
        mutated = self._rig.run(worker, edited)
        if clean.passed and mutated.failures and self._judge.exits.failure_counts is False:
            killer = short_name(mutated.failures[0].test)
            return _unknown(f"{killer} fails on it, but the test command passes all the same")
        if not (clean.passed and mutated.passed):
            return _unknown("its tests do not pass apart from the others")
        function = mutant.scope
        found = list(differences(clean, mutated, watch, function))
        if found and (clean.calls or watch.function):
            # What also differs between two clean runs is a clock or a counter, not the mutant.
            for repeat in _repeats(unedited, found[0]):
                again = self._rig.run(worker, repeat)
                noise = {each.place for each in differences(clean, again, watch, function)}
                if found[0].place not in noise:
                    break
            found = [difference for difference in found if difference.place not in noise]
            if not found and (clean.values != again.values or not clean.values):
                return _unknown("its values differ from one run to the next")
        if found:
            return Diagnosis("not-asserted", found[0].witness)
        test = next(iter(clean.calls), None) or next(iter(reach.tests), None)
        if watch.has_effects:
            summary = f"{where(test)}, `{watch.focus}` ran, and no test checks its effect."
            return Diagnosis("not-asserted", Witness(summary=summary, test=test))
        if not (clean.values or clean.calls) or (
            "too-many-values" in clean.flags and not watch.missing
        ):
            return _unknown("none of the values that could be recorded changed")
        return Diagnosis(
            "never-differed", never_differed(clean, watch, len(clean.tests), len(reach.tests))
        )

    def _trial(self, worker: Worker, mutant: Mutant, reach: Reach, watch: Watch) -> Trial:
        rig = self._rig
        if not rig.can_narrow:
            return rig.whole([])
        likely = self._judge.coverage.likely_killers(mutant, reach)
        warm = watch.function and reach.tests and rig.way(worker, "warm")
        way: Way = "warm" if warm else "cold" if rig.way(worker, "cold") else "command"
        if not reach.tests:
            return rig.narrow([], likely[:1], way)  # only the import matters
        tests: list[str] = []
        seconds, covering = 0.0, set(reach.tests)
        waiting = list(self._found.values()).count(None)
        ample_s = min(TEST_SECONDS, self._left_s() / waiting / COST_OF_TESTS)
        for name in (name for name in likely if name in covering):
            seconds += rig.costs.of([name], beside=tests[0] if tests else name)
            affordable = seconds < (LEAST_TESTS_S if len(tests) < LEAST_TESTS else ample_s)
            if tests and not affordable:
                break
            tests.append(name)
        trial = rig.narrow([], [name for name in reach.tests if name in tests], way)
        return self._judge.primer.primed(worker, trial, reach)

    def _least_seconds(self, trial: Trial) -> float:
        rig = self._rig
        start_up_s = rig.start_up_s if trial.way == "command" else 0
        tests = list(rig.seen.tests if trial.tests is None else trial.tests)
        return start_up_s + rig.costs.of(tests, beside=tests[0] if trial.primed else "")

    def _nearest_miss(self, mutant: Mutant) -> Witness:
        coverage, source = self._judge.coverage, self._sources[mutant.file]
        if not self._rig.seen.ran(mutant.file):
            return Witness(summary=f"No test ran it: nothing imports {mutant.file}.")
        for fork in languages.load(language_of(mutant.file)).forks_above(source, mutant.line):
            if tests := coverage.at_line(mutant.file, fork.first_line_inside):
                story = f"got to line {fork.first_line_inside}, but always left before this line"
            elif fork.not_taken and (tests := coverage.at_line(mutant.file, fork.line)):
                story = f"reached `{fork.header}` on line {fork.line}, but {fork.not_taken}"
            else:
                continue
            test = next(iter(coverage.ranked(mutant, filter(None, tests))), tests[0])
            return Witness(summary=f"No test ran it. {short_name(test)} {story}.", test=test)
        test = next(iter(coverage.ranked(mutant, coverage.near(mutant))), None)
        nearest = f" The nearest test is {short_name(test)}." if test else ""
        cause = f": nothing calls {mutant.scope}" if mutant.scope else ""
        return Witness(summary=f"No test ran it{cause}.{nearest}", test=test)


def _repeats(trial: Trial, difference: Difference) -> Iterator[Trial]:
    """First only as far as the test that showed the difference, since that mostly settles it."""
    if trial.tests and (test := difference.witness.test) in trial.tests[:-1]:
        yield replace(trial, tests=trial.tests[: trial.tests.index(test) + 1])
    yield trial
