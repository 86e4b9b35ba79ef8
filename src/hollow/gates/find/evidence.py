"""What coverage files and the last `mutate` run show about each edge, unless they are stale."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from hollow.config import Config
from hollow.errors import HollowError
from hollow.gates.find.coverage import Measured, read_coverage
from hollow.gates.find.paths import by_project_file
from hollow.gates.find.scope import Scope, working_tree
from hollow.lab import store
from hollow.model import MutantResult, Report

Level = Literal["unknown", "not-run", "ran", "asserted"]

# Copying or unpacking a project writes its files a moment apart, in any order.
SAME_MOMENT_SECONDS = 2


class Seen(NamedTuple):
    level: Level
    tested: bool = False  # as far as the evidence can tell: coverage cannot see assertions


class FileEvidence(NamedTuple):
    measured: list[Measured]
    mutants: dict[int, list[MutantResult]]  # by line

    def about(self, lines: range) -> Seen:
        mutants = [each for line in lines for each in self.mutants.get(line, ())]
        reached = [each for each in mutants if each.reason != "not-covered"]
        if reached:
            all_killed = all(each.status == "killed" for each in reached)
            asserted = all_killed and any(each.reason == "assertion" for each in reached)
            return Seen("asserted", tested=True) if asserted else Seen("ran")
        if mutants:
            return Seen("not-run")
        if any(not each.ran.isdisjoint(lines) for each in self.measured):
            return Seen("ran", tested=True)
        if any(each.missed is None or not each.missed.isdisjoint(lines) for each in self.measured):
            return Seen("not-run" if lines else "unknown")
        return Seen("unknown")


class Evidence:
    def __init__(self, config: Config, scope: Scope, coverage: Sequence[Path]) -> None:
        self._root = scope.root
        self._coverage = {
            file: by_project_file(
                read_coverage(file),
                scope.root,
                scope.files,
                [file.resolve().parent, config.cwd, scope.root],
            )
            for file in coverage
        }
        self._run = store.last_report(scope.root)
        self._tests_changed = bool(self._run and _tests_changed(self._run, config, scope.root))
        self._mutants: dict[str, dict[int, list[MutantResult]]] = defaultdict(dict)
        for each in self._run.mutants if self._run else ():
            if each.status in ("killed", "survived"):
                self._mutants[each.file].setdefault(each.line, []).append(each)
        self._stale: dict[str, list[str]] = defaultdict(list)
        self._matched: set[Path] = set()
        self.used_coverage = self.used_mutants = False

    def of(self, path: str, text: str, line_comment: str) -> FileEvidence:
        measured = []
        for file, records in self._coverage.items():
            if found := records.get(path):
                self._matched.add(file)
                age = (self._root / path).stat().st_mtime - file.stat().st_mtime
                if any(_is_stale(each, text, line_comment, age) for each in found):
                    self._stale[str(file)].append(path)
                else:
                    measured += found
        mutants = self._mutants.get(path, {})
        if mutants and self._run:
            listing = self._run.listings.get(path)
            if self._tests_changed or not listing or _rows(listing.text) != _rows(text):
                self._stale["The last `hollow mutate` run"].append(path)
                mutants = {}
        self.used_coverage |= bool(measured)
        self.used_mutants |= bool(mutants)
        return FileEvidence(measured, mutants)

    def complaints(self) -> list[str]:
        """Why evidence was set aside."""
        stale = [
            f"{source} is stale for {paths[0]}{f' and {len(paths) - 1} more' * (len(paths) > 1)}: "
            "the code or its tests changed since. Run it again."
            for source, paths in self._stale.items()
        ]
        unmatched = (file for file in self._coverage if file not in self._matched)
        return [*stale, *(f"{file} matches none of the files read." for file in unmatched)]


def _rows(text: str) -> list[str]:
    return [row.strip("\ufeff\r") for row in text.split("\n")]


def _is_stale(measured: Measured, text: str, line_comment: str, age: float) -> bool:
    """`age` is how long after the coverage file the source was written."""
    rows = _rows(text)
    lines = measured.ran | (measured.missed or set())
    if age > SAME_MOMENT_SECONDS or max(lines, default=0) > len(rows):
        return True
    # Some tools list every line, code or not. The others show by a blank line that the code moved.
    lists_every_line = measured.missed is not None and len(lines) == max(lines, default=0)
    if (lists_every_line and age <= 0) or not text.strip():
        return False
    recorded = (rows[line - 1].strip() for line in lines if line > 0)
    return any(not row or row.startswith(line_comment) for row in recorded)


def _tests_changed(run: Report, config: Config, root: Path) -> bool:
    try:
        change = working_tree(config, run.head or "HEAD")
        finished = store.last_report_time(root)
    except HollowError, OSError:
        return True
    if any(file.deleted and file.role.kind == "test" for file in change.files):
        return True
    tests = (root / path for path in change.snapshot.files if change.roles.of(path).kind == "test")
    return any(test.exists() and test.stat().st_mtime > finished for test in tests)
