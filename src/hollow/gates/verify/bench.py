"""Run chosen tests on wrong code, and believe a failure only beside its clean twin."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from hollow.gates.verify.subjects import file_of
from hollow.lab.focus import Overlay
from hollow.lab.judge import Judge
from hollow.lab.observation import Observation
from hollow.lab.reach import reached_by
from hollow.lab.reading import Outcome
from hollow.lab.trial import Trial, Way
from hollow.lab.worker import Worker
from hollow.model import Mutant

RUNAWAY_GRACE_S = 0.3  # a hang earns a test nothing, so it is not worth waiting out
HURRIED_SLOWDOWN = 2
UNTIL_AN_ASSERTION = 10**9


class Sighting(NamedTuple):
    """What some tests made of a mutant."""

    kind: Literal["detected", "crashed", "missed", "invalid", "unclear", "put-off"]
    test: str | None = None
    reason: str | None = None


class Bench:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.seen = judge.rig.seen
        self.reach = cache(judge.coverage.of)
        self._rig = judge.rig
        self._twins: dict[tuple[Way, tuple[str, ...] | None], bool] = {}

    def sight(
        self, worker: Worker, mutant: Mutant, tests: Sequence[str], *, patient: bool = True
    ) -> Sighting:
        """Unless `patient`, a mutant that keeps the tests waiting is put off."""
        return self._sight(worker, mutant, tests, warm=not self._is_early(mutant), patient=patient)

    def screen(
        self, worker: Worker, mutant: Mutant, tests: Sequence[str], *, patient: bool = True
    ) -> Sighting:
        """Quicker for code that also runs at import, where only a detection need be exact."""
        sighting = self._sight(worker, mutant, tests, warm=True, patient=patient)
        in_doubt = sighting.kind == "detected" and self._is_early(mutant) and self._rig.forks
        return self.sight(worker, mutant, tests) if in_doubt else sighting

    def _is_early(self, mutant: Mutant) -> bool:
        return self.reach(mutant).kind in ("early", "unknown")

    def _sight(
        self, worker: Worker, mutant: Mutant, tests: Sequence[str], *, warm: bool, patient: bool
    ) -> Sighting:
        reached = set(self.reach(mutant).tests).intersection(tests)
        for clean in self._trials(worker, tests, warm=warm):
            trial = replace(clean, edits=(mutant.edit,))
            seen = self._rig.run(worker, trial if patient else _impatient(trial))
            if not patient and is_stalled(seen) and _read(seen, tests).kind != "detected":
                return Sighting("put-off")
            if mutant.file in seen.broke - self.seen.broke:
                return Sighting("invalid", reason="import")
            if seen.flags & {"refused", "missing"} and not seen.failures:
                continue
            sighting = _read(seen, tests)
            if sighting.kind == "missed":
                bypassed = reached and not (seen.exit.runaway or reached_by(mutant, seen))
                if bypassed and clean.tests is not None:
                    continue  # only after other tests do these get there
                return sighting
            if not seen.tests and not seen.flags & {"refused", "missing"}:
                return sighting  # it crashed as the tests were loaded, so order is not to blame
            if self._twin_passes(worker, clean, tests):
                steady = sighting.kind != "detected" or self._repeats(worker, trial, seen, sighting)
                return sighting if steady else Sighting("unclear")
        return Sighting("unclear")

    def overlaid(
        self,
        worker: Worker,
        files: Overlay,
        tests: Sequence[str],
        *,
        vouched: bool = True,
        patient: bool = True,
    ) -> Observation | None:
        """The tests' run with other files in place. None if they fail as they are, too."""
        for clean in self._trials(worker, tests, warm=False):
            trial = replace(clean, overlay=files, instrument=False, patience=0)
            seen = self._rig.run(worker, trial if patient else _impatient(trial))
            if "refused" in seen.flags:
                continue
            gave_up = not patient and is_stalled(seen) and not seen.failures
            believed = not vouched or gave_up or _read(seen, tests).kind == "missed"
            if believed or self._twin_passes(worker, clean, tests):
                return seen
        return None

    def _trials(self, worker: Worker, tests: Sequence[str], *, warm: bool) -> Iterator[Trial]:
        """Ways to run the tests, quickest first, less those in which they are known to fail."""
        rig = self._rig
        narrowed = rig.can_narrow and self.seen.test_files.keys() >= set(tests)
        ways: list[Way] = ["warm", "cold"] if warm else ["cold"]
        for company in self._companies(tests) if narrowed else ():
            for way in ways:
                if self._twins.get((way, company), True) and rig.way(worker, way):
                    yield self._hurried(rig.narrow([], company, way), tests)
            if self._twins.get(("command", company), True) and not self._fails_forked(company):
                yield self._hurried(rig.narrow([], company, "command"), tests)
        if self._twins.get(("command", None), True):
            yield self._hurried(rig.whole([]), tests)

    def _fails_forked(self, company: tuple[str, ...]) -> bool:
        """Then it more likely needs other tests than a new process."""
        return self._twins.get(("cold", company)) is False

    def _companies(self, tests: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """The tests alone, then after the earlier ones of their files."""
        yield tuple(tests)
        order, files = list(self.seen.tests), {file_of(name, self.seen) for name in tests}
        earlier = order[: max(map(order.index, tests)) + 1]
        neighbours = tuple(name for name in earlier if self.seen.test_files.get(name) in files)
        if neighbours != tuple(tests):
            yield neighbours

    def _hurried(self, trial: Trial, tests: Sequence[str]) -> Trial:
        seconds = self._rig.costs.of(trial.tests or self.seen.tests)
        if trial.way != "warm":
            whole_s = self.seen.exit.seconds
            seconds += whole_s if self.seen.parallel else max(0, whole_s - self._rig.test_seconds)
        limits = trial.limits._replace(if_runaway=RUNAWAY_GRACE_S + HURRIED_SLOWDOWN * seconds)
        alone = trial.tests == tuple(tests)
        return replace(trial, limits=limits, patience=UNTIL_AN_ASSERTION if alone else 0)

    def _twin_passes(self, worker: Worker, clean: Trial, tests: Sequence[str]) -> bool:
        key = clean.way, clean.tests
        is_baseline = clean.tests in (None, tuple(self.seen.tests)) and clean.way != "warm"
        if is_baseline and self._rig.runs_only_tests and not _reached_outward(self.seen):
            return True
        if key not in self._twins:
            seen = self._rig.run(worker, clean)
            if seen.overlapped and not seen.passed and _reached_outward(seen):
                with self._rig.crew.alone():
                    seen = self._rig.run(worker, clean)
                    self._rig.crew.serial |= seen.passed
            self._twins[key] = seen.passed and _read(seen, tests).kind == "missed"
        return self._twins[key]

    def _repeats(self, worker: Worker, trial: Trial, seen: Observation, found: Sighting) -> bool:
        """A test that looks beyond its copy may have failed by luck, or by another's doing."""
        rig, test = self._rig, found.test or ""
        if self.judge.voucher.is_self_contained(Outcome("killed", "assertion", test), seen):
            return True
        with rig.crew.alone():
            again = _read(rig.run(worker, trial), [test]).kind == "detected"
            return again and rig.run(worker, replace(trial, edits=())).passed


def is_stalled(seen: Observation) -> bool:
    """Whether it ran out of time with no sign of an endless loop."""
    return seen.exit.ending == "timeout" and not seen.exit.runaway


def _impatient(trial: Trial) -> Trial:
    """With no more time than an endless loop gets."""
    seconds = min(trial.limits.seconds, trial.limits.if_runaway)
    return replace(trial, limits=trial.limits._replace(seconds=seconds))


def _reached_outward(seen: Observation) -> bool:
    return any(map(seen.reached_outward, [None, *seen.tests]))


def _read(seen: Observation, tests: Sequence[str]) -> Sighting:
    own = [failure for failure in seen.failures if failure.test in tests]
    if check := next((failure for failure in own if failure.kind == "assertion"), None):
        return Sighting("detected", check.test, "assertion")
    if own:
        return Sighting("crashed", own[0].test, own[0].kind)
    if all(name in seen.tests and seen.tests[name].outcome for name in tests):
        return Sighting("missed")
    if seen.exit.ending != "exited":
        return Sighting("crashed", seen.interrupted_test, seen.exit.ending)
    return Sighting("crashed", seen.interrupted_test, "exception" if seen.failures else "crash")
