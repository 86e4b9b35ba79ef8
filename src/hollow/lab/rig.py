"""Builds trials to the baseline's measure: their limits, and the quickest way that is open."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import psutil
from msgspec.structs import replace

from hollow.lab.baseline import Baseline
from hollow.lab.costs import Costs
from hollow.lab.crew import Crew
from hollow.lab.observation import Observation
from hollow.lab.process import Limits
from hollow.lab.setting import is_plain_pytest, simple_words
from hollow.lab.trial import MEMORY_HEADROOM, SERVE, Trial, Way
from hollow.lab.worker import Worker
from hollow.model import Edit

LEAST_LIMIT_S = 5  # a mutant that adds a few seconds is slower, not dead
SLOWDOWN = 4
RUNAWAY_FACTOR = 10
MIN_RUNAWAY_HITS = 100_000
PATIENCE = 16
MINDS_COVERAGE = "minds-coverage"
STRIKES = 3  # failed twins after which a short cut is given up
CHECKERS = re.compile(r"\b(mypy|pyright|pyrefly|ty check|ruff|flake8|pylint|black)\b")
# A suite this small runs whole and in its own order, so that no trial can depend on order.
TINY_SUITE_TESTS = 60
TINY_SUITE_S = 0.25
# What a fork made after collection would miss of a whole run, or clean up for later ones.
BEFORE_THE_TESTS = {"source-read", "wrote-early", "outward", "outward-for-all", "own-loop"}


class Rig:
    keeps_order = False  # whether a narrow trial runs its tests in the suite's own order
    seconds_a_file = 0.07  # what a narrow trial pays for each test file

    def __init__(
        self,
        crew: Crew,
        baseline: Baseline,
        *,
        timeout_s: float,
        short_cuts: bool,
        forks_warm: bool,
        assertions_only: bool,
    ) -> None:
        self.assertions_only = assertions_only  # so a trial goes on, however many tests crash
        self.crew = crew
        self.baseline = baseline
        self.seen = seen = baseline.seen
        command = crew.project.setting.command
        self.is_plain_pytest = plain = is_plain_pytest(command)
        self.runs_only_tests = self._runs_only_tests()  # nothing else decides how it ends
        # Or at least the command has no step but the one that runs the tests.
        arguments = " ".join(simple_words(command)[1:])
        is_its_process = "" != arguments == seen.session_command
        self.is_lone_runner = plain or self.runs_only_tests or is_its_process
        self.costs = Costs(seen)
        self.test_seconds = self.costs.of(seen.tests)
        self.start_up_s = max(0, seen.exit.seconds - self.test_seconds)
        self.most_hits_of_all = self.most_hits(seen.tests)
        self.can_narrow = baseline.instrumented and seen.sessions == 1 and bool(seen.test_files)
        self.short_cuts = short_cuts and self.can_narrow
        # A fork would skip a checker that stops some mutants before the tests.
        checks = not plain and CHECKERS.search(
            " ".join([command, *seen.commands.values(), seen.output])
        )
        self.forks = self.short_cuts and not checks
        self._sheds_coverage = plain and MINDS_COVERAGE not in seen.flags
        self._forks_warm = forks_warm
        self.upper_limit_s = max(timeout_s, 3 * seen.exit.seconds + 1)
        self._limit_s = min(LEAST_LIMIT_S + SLOWDOWN * seen.exit.seconds, self.upper_limit_s)
        share = psutil.virtual_memory().total // (crew.jobs + 1)
        self._memory = 2 * seen.exit.peak_memory + min(MEMORY_HEADROOM, share)
        self._patience = 0 if seen.failures else 10**9 if assertions_only else PATIENCE
        self.skips_collection = not seen.flags & BEFORE_THE_TESTS
        self.has_finished_a_test = False  # in a trial that started where the baseline did
        self._twins: Counter[tuple[Way, bool]] = Counter()
        self._forked_cold: set[Worker] = set()  # a twin that passed
        self._asked: set[Worker] = set()  # to start servers

    @property
    def runner(self) -> str:
        return "fast" if self.forks else "command"

    @property
    def ends_as_its_runner(self) -> bool:
        """Whether the command surely fails when its test runner does."""
        return self.runs_only_tests

    @property
    def whole_run_s(self) -> float:
        return self.seen.exit.seconds

    @property
    def is_tiny(self) -> bool:
        is_small = len(self.seen.tests) <= TINY_SUITE_TESTS and self.test_seconds < TINY_SUITE_S
        return is_small and not self.seen.parallel  # one process is not how such a suite runs

    @property
    def sees_every_use(self) -> bool:
        """Whether the changed files matter only where our counters run."""
        unwatched = self.seen.flags & {"spawned", "source-read", "source-read-by-test"}
        return self.runs_only_tests and self.seen.framework == "pytest" and not unwatched

    @property
    def repeats_in_order(self) -> bool:
        """Whether kills are found out of the suite's order, and so need to be."""
        return not (self.is_tiny or self.keeps_order)

    @property
    def can_fork_in_mid_suite(self) -> bool:
        """Such a fork must not share a server or a database with the tests after it."""
        return self.repeats_in_order and "outward-for-all" not in self.seen.flags

    def lacks_files(self, way: Way) -> bool:
        """Whether start-up made some, since cleared away, which only a mutant may need."""
        flags = self.seen.flags
        if self.is_lone_runner:
            return way == "warm" and "wrote-early" in flags
        return way != "command" and bool(flags & {"wrote", "wrote-early"})  # in any of its steps

    def whole(self, edits: Iterable[Edit]) -> Trial:
        return self._trial(edits, list(self.seen.tests), self.seen.exit.seconds)

    def narrow(self, edits: Iterable[Edit], tests: Sequence[str], way: Way) -> Trial:
        start_up_s = 0 if way == "warm" else self.start_up_s
        files = tuple(sorted({self.seen.test_files[name] for name in tests}))
        return replace(
            self._trial(
                edits, tests, min(start_up_s + self.costs.of(tests), self.seen.exit.seconds)
            ),
            way=way,
            tests=tuple(tests),
            files=None if way == "warm" or "" in files or self.is_tiny else files,
        )

    def way(self, worker: Worker, wanted: Way) -> bool:
        """Whether this short cut is open to a worker, starting its servers if need be."""
        if not self._is_trusted(wanted):
            return False
        if wanted == "command":
            return self.test_seconds > self.seen.exit.seconds / 2
        if not self.forks or (wanted == "warm" and not self._forks_warm):
            return False
        # Only the baseline can tell which process to fork at its start, where pytest has no hook.
        # Nor has one that ran its tests in several processes left a warm server.
        missed = self.seen.framework != "pytest" if wanted == "cold" else self.seen.parallel
        untried = not worker.offered_servers or (missed and worker not in self._asked)
        if untried and not worker.serves(wanted):
            self._asked.add(worker)
            at_start = self.seen.session_command if self.seen.framework != "pytest" else None
            self.run(
                worker, replace(SERVE, limits=Limits(self.upper_limit_s), fork_at_start=at_start)
            )
        return worker.serves(wanted)

    def quickest_wholes(
        self, worker: Worker, edits: Sequence[Edit], *, after_collection: bool
    ) -> Iterator[Trial]:
        """A fork that runs every test is the whole command, less its start-up. Each of these is
        for when the one before it refuses the edits."""
        ways: list[Way] = []
        if self.is_plain_pytest and not self.seen.parallel:
            ways = ["warm", "cold"] if after_collection and self.skips_collection else ["cold"]
        whole = self.whole(edits)
        yield from (replace(whole, way=way) for way in ways if self.way(worker, way))
        yield whole

    def in_order(
        self, worker: Worker, edit: Edit, killer: str | None, *, late: bool
    ) -> Iterator[Trial]:
        """Trials in which this test comes after all that it follows in the whole command."""
        if late:  # otherwise a fork's preloaded libraries may be why it died
            yield from self.quickest_wholes(worker, [edit], after_collection=True)
        yield self.whole([edit])

    def has_kept_order(self, edit: Edit, *, late: bool) -> bool:
        """Whether the narrow trial that killed it was as good as one of those. An edit that is not
        `late` may change which tests there are."""
        return self.is_tiny and late

    def most_hits(self, tests: Iterable[str]) -> int:
        hits = (self.seen.tests[name].most_hits for name in tests)
        return max([self.seen.most_loose_hits, *hits])

    def run(self, worker: Worker, trial: Trial) -> Observation:
        sheds = self._sheds_coverage
        seen = self.crew.run(worker, replace(trial, sheds_coverage=sheds))
        if sheds and MINDS_COVERAGE in seen.flags:  # only the mutant made it look
            self._sheds_coverage = False
            return self.run(worker, trial)
        if "tight-loop" in seen.flags and not trial.breaks_loops:
            limits = trial.limits._replace(seconds=trial.limits.looping_s)
            seen = self.crew.run(worker, replace(trial, instrument=False, limits=limits))
            seen.exit = seen.exit._replace(runaway=True)
        self.seen.written_outside |= seen.written_outside
        self._twins[trial.way, True] += bool(seen.cleared)
        if trial.terse and trial.way in ("cold", "command"):
            self.has_finished_a_test |= any(r.outcome == "passed" for r in seen.tests.values())
        return seen

    def run_first_accepted(
        self, worker: Worker, trials: Iterable[Trial]
    ) -> tuple[Trial, Observation]:
        for trial in trials:
            if "refused" not in (seen := self.run(worker, trial)).flags:
                break
        return trial, seen

    def twin(self, worker: Worker, trial: Trial) -> Observation | None:
        """The same trial without its edits. None unless it passes in good time."""
        seen = self.run(worker, replace(trial, edits=()))
        in_time = seen.exit.seconds < trial.limits.seconds / 2
        good = seen.passed and in_time and "missing" not in seen.flags
        if trial.tests is not None:
            self._twins[trial.way, good] += 1
        if good and trial.way == "cold":
            self._forked_cold.add(worker)
        return seen if good else None

    def can_afford(self, tests: Iterable[str]) -> bool:
        """Whether to try all these, once the likeliest have passed, before a run of everything."""
        return False

    def up_to_killer(self, trial: Trial, killer: str | None) -> Trial:
        """As much of a trial in the suite's own order as its twin must run."""
        return trial

    def shares_twin(self, runner: Worker, worker: Worker, way: Way) -> bool:
        """Whether a twin that one worker ran speaks for another's kill."""
        is_sound = way == "command" or (way == "cold" and worker in self._forked_cold)
        return is_sound or runner is worker

    def _is_trusted(self, way: Way) -> bool:
        return self.short_cuts and self._twins[way, False] < STRIKES + self._twins[way, True]

    def _runs_only_tests(self) -> bool:
        seen = self.seen
        return (
            self.is_plain_pytest and seen.framework == "pytest" and "may-forgive" not in seen.flags
        )

    def _trial(self, edits: Iterable[Edit], tests: Sequence[str], expected_s: float) -> Trial:
        # As much slack as the whole command has, so that all ways agree on what is merely slow.
        limit_s = self._limit_s - self.seen.exit.seconds + expected_s
        return Trial(
            edits=tuple(edits),
            limits=Limits(limit_s, LEAST_LIMIT_S + 2 * expected_s, self._memory),
            expected_s=expected_s,
            terse=True,
            patience=self._patience,
            runaway_hits=max(MIN_RUNAWAY_HITS, RUNAWAY_FACTOR * self.most_hits(tests)),
            instrument=self.baseline.instrumented,
            lift_coverage_floor=True,
            preload=self.seen.libraries[: self.seen.preloadable],
            variables=tuple(self.seen.variables),
        )
