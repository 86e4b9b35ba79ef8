"""One examination of some tests, in labs that others opened and then, if need be, in its own."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from hollow.change.reader import Change
from hollow.change.sides import sides_of
from hollow.errors import HollowError
from hollow.gates.mutate.commands import PLACEHOLDER, Command
from hollow.gates.mutate.memory import Memory
from hollow.gates.mutate.scope import listings_of, target_path
from hollow.gates.request import Request, stamped, timed
from hollow.gates.verify import findings, labs
from hollow.gates.verify.base import ask_base, base_source
from hollow.gates.verify.bench import Bench
from hollow.gates.verify.labs import Attempt
from hollow.gates.verify.naming import Named, named
from hollow.gates.verify.score import Scoring, chosen_mutants, executed_parts, narrowed_to
from hollow.gates.verify.search import Search
from hollow.gates.verify.subjects import Subject, attach, changed_subjects, subjects_among
from hollow.gates.weakened.waivers import waived
from hollow.lab.dependencies import inputs_of
from hollow.lab.focus import Focus, Overlay
from hollow.lab.inputs import Inputs
from hollow.lab.judge import Judge
from hollow.lab.observation import Observation
from hollow.lab.process import Cancelled
from hollow.model import MutantResult, Report, SourceFile, bytes_of

DEFAULT_FLOOR = 60.0


class Question(Struct, frozen=True, kw_only=True):
    """What the command line asks. By default: does each test that changed detect something?"""

    tests: Sequence[str] = ()
    sources: Sequence[str] = ()
    function: str | None = None
    min_score: float | None = None
    cap: int | None = None
    regression: bool = False
    asks_base: bool = True  # of changed tests, though without `regression` it decides nothing

    @property
    def floor(self) -> float | None:
        return DEFAULT_FLOOR if self.min_score is None and self.sources else self.min_score


class Examination:
    def __init__(self, request: Request, change: Change, question: Question) -> None:
        self._request, self._change, self._question = request, change, question
        self._config, self._root = request.config, change.snapshot.root
        self._report = stamped(Report(gate=findings.GATE, verdict="pass", headline=""), change)
        self._subjects: list[Subject] = []
        self._borrowed: set[Subject] = set()  # seen by another gate's lab
        self._inputs: dict[Command, Inputs | None] = {}  # of the widest run of each
        if not question.tests:
            self._subjects, self._report.unjudged = changed_subjects(change)

    @property
    def has_tests(self) -> bool:
        return bool(self._subjects or self._question.tests)

    @cached_property
    def source_files(self) -> tuple[str, ...]:
        return labs.source_files(self._change)

    def read_ahead(self) -> None:
        """Do the reading now, while there is time for it."""
        for subject in self._subjects:
            _ = subject.words

    def borrow(self, judge: Judge, tried: Iterable[MutantResult]) -> None:
        """Learn what comes cheaply in a lab that runs the whole suite and watches the change."""
        bench, setting = Bench(judge), judge.rig.crew.project.setting
        for command, subjects in labs.by_command(self._subjects, self._config, self._root).items():
            if (command.running(), command.cwd) == (setting.command, setting.cwd):
                self._borrow(bench, command, subjects, tried)

    def _borrow(
        self, bench: Bench, command: Command, subjects: list[Subject], tried: Iterable[MutantResult]
    ) -> None:
        seen = _visible(bench.seen)
        with timed(self._report, "in the same lab"):
            running = attach(subjects, seen, seen.tests)
            _credit(running, tried)
            Search(bench, self._change, self._request.advance).glance(running)
            _drain(bench.judge)
        self._borrowed.update(subjects)
        self._inputs[command] = inputs_of(bench.judge, self._change.snapshot)

    def report(self, *, allow_empty: bool) -> Report:
        question = [self._question, self._change.snapshot.head, allow_empty]  # commits may waive
        memory = Memory(self._change, self._config, question)
        if earlier := memory.recall():
            return stamped(earlier, self._change)
        report = self._judged(allow_empty=allow_empty)
        inputs = list(self._inputs.values())
        memory.keep(report, inputs[0] if len(inputs) == 1 else None)
        return report

    def _judged(self, *, allow_empty: bool) -> Report:
        report = self._report
        waiting = [s for s in self._subjects if s not in self._borrowed or s.is_open]
        groups = labs.by_command(waiting, self._config, self._root)
        for command, subjects in groups.items():
            with labs.owning_up(command):
                self._examine_changed(command, subjects)
        if self._question.tests:
            self._examine_named()
        judged = [subject for subject in self._subjects if not subject.left_out]
        report.unjudged += [findings.left_out(s) for s in self._subjects if s.left_out]
        if judged:
            self._conclude(judged)
        else:
            doubt = labs.ASSUMED if any(isinstance(each, labs.Assumed) for each in groups) else ""
            findings.nothing_to_verify(report, self._subjects, doubt, allowed=allow_empty)
        return report

    def _examine_named(self) -> None:
        config, words = self._config, self._question.tests
        is_own = PLACEHOLDER in (config.settings.test_cmd or "")
        names = [named(word, self._change, config.cwd, runner_may_know=is_own) for word in words]
        files = [file for name in names for file in name.files]
        commands = {labs.command_for(config, self._root, file) for file in files or [""]}
        command = commands.pop()
        if commands:
            cause = "The named tests need more than one test command."
            raise HollowError("usage", cause, "Verify each language's or folder's by themselves.")
        with labs.owning_up(command):
            self._examine_names(command, names, as_typed=is_own)

    def _examine_names(self, command: Command, names: list[Named], *, as_typed: bool) -> None:
        files = [file for name in names for file in name.files]
        patterns = [(file, name.pattern(file)) for name in names for file in name.files]
        attempt = Attempt(
            command.running(self._spelling(name, command, as_typed=as_typed) for name in names),
            labs.patterns_by_file(patterns) if all(name.path for name in names) else {},
        )
        try:
            with self._lab(command, [attempt], files) as judge:
                seen = _visible(judge.rig.seen)
                ids = list(dict.fromkeys(each for name in names for each in name.ids_in(seen)))
                self._subjects = subjects_among(ids, seen, self._change)
                self._examine(judge, command, attach(self._subjects, seen, ids))
        except HollowError as error:
            raise names[0].unknown() if error.code == "no-test-ran" else error from None

    def _spelling(self, name: Named, command: Command, *, as_typed: bool) -> str:
        if as_typed and (command.cwd == self._config.cwd or not name.path):
            return name.word
        return labs.spelling(command, self._root, name.path)

    def _examine_changed(self, command: Command, subjects: list[Subject]) -> None:
        tests = labs.patterns_by_file((subject.file, subject.pattern) for subject in subjects)
        attempts = labs.ever_wider(command, self._root, tests)
        try:
            with self._lab(command, attempts, list(tests)) as judge:
                seen = _visible(judge.rig.seen)
                self._examine(judge, command, attach(subjects, seen, seen.tests))
        except HollowError as error:
            if error.code != "no-test-ran" or not self._borrowed.isdisjoint(subjects):
                raise
            for subject in subjects:
                subject.left_out = "is skipped, or not run by the test command"

    def _lab(
        self, command: Command, attempts: list[Attempt], test_files: list[str]
    ) -> AbstractContextManager[Judge]:
        self._request.advance("baseline", 0, 0)
        sources = self._watched(test_files)
        focus = Focus(source_files=tuple(set(self.source_files) - set(test_files)))
        return labs.green_lab(self._change, self._config, command.cwd, attempts, sources, focus)

    def _watched(self, test_files: list[str]) -> list[SourceFile]:
        change, question = self._change, self._question
        paths = [target_path(change, self._config.cwd, name) for name in question.sources]
        if question.function and not paths:
            name = bytes_of(question.function.rpartition(".")[2])
            paths = [path for path in self.source_files if name in change.content(path)]
        elif not paths:
            paths = labs.nearest(self.source_files, test_files, change, change.content)
        sources = [change.whole(path) for path in dict.fromkeys(paths)]
        return narrowed_to(question.function, sources) if question.function else sources

    def _examine(self, judge: Judge, command: Command, subjects: list[Subject]) -> None:
        report, question, advance = self._report, self._question, self._request.advance
        bench, sources = Bench(judge), judge.rig.crew.project.sources
        report.runner = judge.rig.runner
        report.timings["baseline"] = round(bench.seen.exit.seconds, 3)
        with timed(report, "trying mutants"):
            base, whole = self._base_source(subjects), question.sources or question.function
            if question.regression or (question.asks_base and not question.tests):
                ask_base(bench, base, subjects, patient=question.regression)
            if question.floor is not None and subjects:
                self._score(bench, subjects)
            Search(bench, self._change, advance).exhaust(
                subjects, question.cap, {} if whole else base
            )
            _drain(judge)
        if command not in self._inputs:
            self._inputs[command] = inputs_of(judge, self._change.snapshot)
        if len(sources) >= labs.MOST_WATCHED and not whole:
            for subject in subjects:
                subject.doubt = subject.doubt or "the project is too large to watch all its code"

    def _score(self, bench: Bench, subjects: list[Subject]) -> None:
        report, question = self._report, self._question
        sources = list(bench.judge.rig.crew.project.sources.values())
        if not (question.sources or question.function):
            sources = executed_parts(sources, bench.seen, [r for s in subjects for r in s.rows])
        settings = replace(self._config.settings, max=question.cap)
        scoring = Scoring(bench, subjects, self._request.advance)
        scoring.queue(chosen_mutants(report, sources, settings))
        _drain(bench.judge)
        report.mutants += scoring.results()
        _credit(subjects, report.mutants)

    def _base_source(self, subjects: list[Subject]) -> Overlay:
        return base_source(self._change, self.source_files, {each.file for each in subjects})

    def _conclude(self, judged: list[Subject]) -> None:
        report, question, change = self._report, self._question, self._change
        each = not question.sources
        # Under a floor one idle test is forgiven, but not a score that rests on types alone.
        strict = each or not any(subject.is_credited for subject in judged)
        found = [f for subject in judged for f in findings.about(subject, each_must_detect=strict)]
        objections = [finding for finding in found if finding.level != "info"]
        if objections and change.base:
            tests = {subject.id: subject.test for subject in judged if subject.test}
            objections = waived(objections, change, sides_of(change), tests, {})[: len(objections)]
        report.findings = objections + [finding for finding in found if finding.level == "info"]
        if question.regression:
            report.findings += findings.no_regression(judged)
        if question.floor is None:
            report.mutants = list(
                {s.evidence.id: s.evidence for s in judged if s.evidence}.values()
            )
        report.listings = listings_of(map(change.whole, {each.file for each in report.mutants}))
        findings.conclude(
            report, judged, question.floor, each_must_detect=each, regression=question.regression
        )


def _credit(subjects: list[Subject], results: Iterable[MutantResult]) -> None:
    owners = {row: subject for subject in subjects for row in subject.rows}
    for result in results:
        subject = owners.get(result.killed_by or "")
        detected = (result.status, result.reason) == ("killed", "assertion")
        if subject and detected and subject.values(result.operator):
            subject.evidence = subject.evidence or result


def _drain(judge: Judge) -> None:
    judge.rig.crew.drain()
    if judge.rig.crew.project.cancel.is_set():
        raise Cancelled


def _visible(seen: Observation) -> Observation:
    if not seen.tests:
        raise HollowError(
            "unseen-tests",
            "The test command passed, but hollow saw no test run in it.",
            "Give --test-cmd a command that runs the tests here, with a runner that hollow knows.",
        )
    return seen
