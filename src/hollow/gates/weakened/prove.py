"""`--prove`: try the base's tests and the present ones on the same mutants of unchanged code."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import accumulate, chain, islice, zip_longest
from pathlib import PurePosixPath

from msgspec.structs import replace

from hollow.change.reader import Change, read_change
from hollow.change.roles import TEST_FOLDERS, language_of
from hollow.change.sides import Sides, sides_of
from hollow.errors import HollowError, some_of
from hollow.gates.mutate.commands import Command
from hollow.gates.mutate.results import describe
from hollow.gates.mutate.scope import listings_of
from hollow.gates.mutate.verdict import refuse, summarised
from hollow.gates.request import Request
from hollow.gates.verify import labs
from hollow.gates.verify.base import reverted
from hollow.gates.verify.bench import Bench
from hollow.gates.verify.findings import edit_of
from hollow.gates.verify.leads import Finder
from hollow.gates.verify.subjects import Subject, attach
from hollow.gates.weakened import gate
from hollow.gates.weakened.kinds import counted, finding
from hollow.lab.docket import Docket
from hollow.lab.focus import Focus
from hollow.lab.lab import Lab
from hollow.lab.reach import Hints
from hollow.lab.reading import Outcome
from hollow.lab.worker import Worker
from hollow.languages.shapes import Suites, Test, holds_tests, languages_of
from hollow.model import Finding, Mutant, MutantResult, Report, SourceFile, Witness

DEFAULT_CAP = 300
IMPORT_TIME = 8  # mutants of code that runs at import, since each needs a cold start


def prove(request: Request, *, strict: bool) -> Report:
    change = read_change(request.config, outputs=request.outputs)
    proof = Proof(request, change)
    try:
        proof.run()
    except HollowError as error:  # what reading finds still stands
        proof.trouble = error
    report = gate.judge(change, strict=strict, proved=list(proof.findings()))
    report.mutants = proof.results
    report.listings = listings_of(map(change.whole, {each.file for each in proof.results}))
    report.summary = summarised(report)
    if proof.trouble and report.verdict == "pass":
        refuse(report, proof.trouble)
    else:
        report.notes.append(proof.account())
    return report


class Proof:
    def __init__(self, request: Request, change: Change) -> None:
        self._request, self._change, self._config = request, change, request.config
        self._sides = sides_of(change)
        self._killers: dict[Mutant, tuple[Subject, str]] = {}  # at the base: the test, and its row
        self._outcomes: dict[Mutant, Outcome] = {}  # now
        self._lost: dict[Subject, list[MutantResult]] = defaultdict(list)
        self._tried = 0
        self._capped = False
        self.results: list[MutantResult] = []
        self.trouble: HollowError | None = None

    def run(self) -> None:
        read = self._sides.before.read
        subjects = [Subject(t.id, t.file, t, read) for t in _in_doubt(self._change, self._sides)]
        groups = labs.by_command(subjects, self._config, self._change.snapshot.root)
        for command, own in groups.items():
            self._killers, self._outcomes = {}, {}
            with labs.owning_up(command):
                self._try_before(command, own)
            if self._killers:
                self._try_now(command)

    def findings(self) -> Iterator[Finding]:
        for subject, lost in self._lost.items():
            message = (
                f"At the base, {subject.id} killed {counted(len(lost), 'mutant')} that no test "
                f"kills now, such as {edit_of(lost[0])}."
            )
            found = finding("kill-lost", message, subject.file, subject=subject.id)
            if self._is_as_written(subject) and all(r.file in self._sides.touched for r in lost):
                hint = "The test is the same: check that the new code makes the edit harmless."
                found = replace(found, level="review", hint=hint)
            yield found

    def _is_as_written(self, subject: Subject) -> bool:
        suites = Suites(self._change, language_of(subject.file), self._sides)
        new = suites.new.get(subject.id)
        same = new is not None and new.collected and not new.shape().offs
        return same and new not in suites.added_or_changed()

    def account(self) -> str:
        if self.trouble:
            return f"--prove could not judge. {self.trouble.message}\n{self.trouble.hint}"
        if not self._tried:
            return "--prove had nothing to try: no changed or deleted test ran unchanged code."
        more = " There are more, and --max 0 tries all." if self._capped else ""
        return (
            f"--prove tried {counted(self._tried, 'mutant')} of unchanged code. The base's tests "
            f"killed {len(self.results)}, and those were tried again.{more}"
        )

    def _try_before(self, command: Command, subjects: list[Subject]) -> None:
        change, before = self._change, self._sides.before
        files = dict.fromkeys((subject.file for subject in subjects), "")
        kept = [path for path in labs.source_files(change) if path in before.paths]
        watched = labs.nearest(kept, files, change, before.read)
        sources = {path: _whole(path, before.read(path)) for path in watched}
        focus = Focus(overlay=reverted(change, lambda file: True), source_files=tuple(kept))
        attempts = labs.ever_wider(command, change.snapshot.root, files)
        self._request.advance("baseline of the base", 0, 0)
        try:
            with labs.green_lab(
                change, self._config, command.cwd, attempts, list(sources.values()), focus
            ) as judge:
                bench = Bench(judge)
                running = attach(subjects, bench.seen, bench.seen.tests)
                owners = {row: subject for subject in running for row in subject.rows}
                pairs = self._chosen(bench, Finder(judge.rig.baseline, sources, {}), running)
                self._tried += len(pairs)
                for old, new in pairs.items():
                    judge.rig.crew.submit(partial(self._try_one, bench, owners, old, new))
                judge.rig.crew.drain()
        except HollowError as error:
            if error.code != "no-test-ran":  # skipped tests killed nothing
                raise HollowError(error.code, f"At the base: {error.message}", error.hint) from None

    def _chosen(
        self, bench: Bench, finder: Finder, subjects: list[Subject]
    ) -> dict[Mutant, Mutant]:
        """Mutants of the base, each test's likeliest in turn, with their present counterparts."""
        queues = [
            chain(
                finder.mutants(leads.executed),
                islice(finder.mutants(leads.named), IMPORT_TIME),
            )
            for leads in map(finder.leads, subjects)
        ]
        cap = self._config.flags.get("max", DEFAULT_CAP)
        shifts = cache(
            lambda file: _shifts(self._sides.before.read(file), self._change.content(file))
        )
        pairs: dict[Mutant, Mutant] = {}
        at_import = 0
        for old in filter(None, chain.from_iterable(zip_longest(*queues))):
            content = self._sides.before.read(old.file)
            if old not in pairs and (new := _moved(old, content, shifts(old.file))):
                if cap and len(pairs) == cap:
                    self._capped = True
                    break
                at_import += (is_early := bench.reach(old).kind == "early")
                if cap and is_early and at_import > IMPORT_TIME:
                    self._capped = True
                else:
                    pairs[old] = new
        return pairs

    def _try_one(
        self, bench: Bench, owners: Mapping[str, Subject], old: Mutant, new: Mutant, worker: Worker
    ) -> None:
        reaching = [name for name in bench.judge.coverage.of(old).tests if name in owners]
        tests = reaching or [name for name in bench.seen.tests if name in owners]
        sighting = bench.sight(worker, old, tests)
        if sighting.reason in ("assertion", "exception") and (row := sighting.test or "") in owners:
            self._killers[new] = owners[row], row

    def _try_now(self, command: Command) -> None:
        mutants = sorted(self._killers, key=lambda m: (m.file, m.edit.start, m.id))
        lines = defaultdict[str, set[int]](set)
        for mutant in mutants:
            lines[mutant.file].add(mutant.line)
        change, settings = self._change, replace(self._config.settings, kills="any")
        sources = {p: SourceFile(p, change.content(p), frozenset(lines[p])) for p in lines}
        self._request.advance("baseline", 0, 0)
        with Lab(change, command.running(), command.cwd, list(sources.values()), settings) as lab:
            lab.start_baseline()
            lab.warm_up(len(mutants))
            judge = lab.judge(Hints(killers={m.id: self._killers[m][1] for m in mutants}))
            docket = Docket(judge, self, fail_fast=False)
            docket.add(mutants)
            docket.work_off()
        self.results += [self._result(mutant, sources[mutant.file]) for mutant in mutants]
        if unknown := [r for r in self.results if r.status in ("undetermined", "pending")]:
            cause = f"Some mutants got no verdict:{some_of(list(map(edit_of, unknown)))}"
            raise HollowError("undetermined", cause, "Make the tests pass reliably.")

    def _result(self, mutant: Mutant, source: SourceFile) -> MutantResult:
        result, outcome = describe(mutant, source), self._outcomes.get(mutant, Outcome("pending"))
        result.status, result.reason = outcome.status, outcome.reason
        result.killed_by = outcome.killed_by
        if outcome.status == "survived":
            subject, row = self._killers[mutant]
            result.reason = outcome.reason or "unknown"
            result.witness = Witness(summary=f"At the base, {row} killed it.", test=row)
            self._lost[subject].append(result)
        return result

    def settle(self, mutant: Mutant, outcome: Outcome) -> Iterable[Mutant]:
        self._outcomes[mutant] = outcome
        self._request.advance("mutants", len(self._outcomes), len(self._killers))
        return ()

    def expect_kill(self, mutant: Mutant, kill: Outcome) -> Iterable[Mutant]:
        return ()

    @property
    def has_failed(self) -> bool:
        return False  # each mutant decides the fate of a test

    def expect_survivor(self, mutant: Mutant) -> None:
        pass


def _in_doubt(change: Change, sides: Sides) -> list[Test]:
    """The base's tests that may now notice less: those that differ, then those that a changed
    helper, conftest or data file may reach."""
    data = {
        PurePosixPath(*path.parts[: path.parts.index(folder) + 1])
        for path in map(PurePosixPath, sides.before.paths.intersection(sides.touched))
        if change.roles.of(str(path)).kind == "other"
        for folder in TEST_FOLDERS.intersection(path.parts[:-1])
    }
    readers = [
        path
        for path in sorted(sides.before.paths)
        if not data.isdisjoint(PurePosixPath(path).parents) and holds_tests(change.roles, path)
    ]
    differing: list[Test] = []
    others: list[Test] = []
    for language in languages_of([*sides.touched, *readers]):
        suites = Suites(change, language, sides)
        with_tests = {test.file for test in chain(suites.old.values(), suites.new.values())}
        support = any(
            path not in with_tests and change.roles.of(path).kind in ("test", "config")
            for path in sides.touched
        )
        for test in suites.old.values():
            if (new := suites.new.get(test.id)) is None or new.fingerprint != test.fingerprint:
                differing.append(test)
            elif support:
                others.append(test)
        own = (path for path in readers if change.roles.of(path).language == language)
        others += [test for path in own for test in suites.before.tests(path)]
    return list({test.id: test for test in differing + others if test.collected}.values())


def _whole(path: str, content: bytes) -> SourceFile:
    return SourceFile(path, content, frozenset(range(1, content.count(b"\n") + 2)))


def _shifts(before: bytes, after: bytes) -> dict[int, tuple[int, int]]:
    """For each line that the change keeps, how many lines and how many bytes it moves."""
    old, new = before.split(b"\n"), after.split(b"\n")
    if before == after:
        return dict.fromkeys(range(1, len(old) + 1), (0, 0))
    starts = [[0, *accumulate(len(row) + 1 for row in rows)] for rows in (old, new)]
    return {
        first + step + 1: (second - first, starts[1][second] - starts[0][first])
        for first, second, size in SequenceMatcher(None, old, new).get_matching_blocks()
        for step in range(size)
    }


def _moved(mutant: Mutant, before: bytes, shifts: dict[int, tuple[int, int]]) -> Mutant | None:
    """The same mutant in the present file. None if the change touches its statement."""
    edit = mutant.edit
    first, last = (before.count(b"\n", 0, at) + 1 for at in (mutant.statement, edit.end))
    shift, *others = {shifts.get(line) for line in range(min(first, mutant.line), last + 1)}
    if others or shift is None:
        return None
    lines, size = shift
    moved = replace(edit, start=edit.start + size, end=edit.end + size)
    return replace(mutant, edit=moved, line=mutant.line + lines, statement=mutant.statement + size)
