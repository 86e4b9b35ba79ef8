"""What earlier runs found, kept as hints for the order in which tests are tried."""

import time

from msgspec import Struct

from hollow.change.reader import Change
from hollow.gates.mutate.scope import changed_tests
from hollow.lab import store
from hollow.lab.reach import Hints
from hollow.model import Report

STORED_AS = "hindsight"


class Findings(Struct):
    """All by mutant."""

    began: float = 0.0  # the run that saw the survivors
    asserted: dict[str, str] = {}  # the test that did
    raised: dict[str, str] = {}
    survivors: set[str] = set()


class Hindsight:
    def __init__(self, change: Change, *, may_read: bool) -> None:
        self._change = change
        self._began = time.time()
        self._may_read = may_read
        self._known = store.load(change.snapshot.root, STORED_AS, Findings) or Findings()

    def hints(self) -> Hints:
        known, tests = self._known, changed_tests(self._change)
        if not self._may_read:
            return Hints(tests)
        edited = [file for file in self._change.files if self._is_newer(file.path)]
        has_new_source = any(file.role.kind == "source" for file in edited)
        return Hints(
            tests,
            killers=known.asserted,
            last_resorts=known.raised,
            survivors=frozenset(() if has_new_source else known.survivors),
            edited_files=frozenset(file.path for file in edited),
        )

    def learn(self, report: Report) -> None:
        """A run of a part adds to what is known of the rest."""
        known = self._known if report.narrowed else Findings(self._began)
        for result in report.mutants:
            killers = {"assertion": known.asserted, "exception": known.raised}
            if result.killed_by and result.reason in killers:
                killers[result.reason][result.id] = result.killed_by
                known.survivors.discard(result.id)
            elif result.status == "survived" and not report.narrowed:
                known.survivors.add(result.id)
        store.save(self._change.snapshot.root, STORED_AS, known)

    def _is_newer(self, path: str) -> bool:
        file = self._change.snapshot.root / path
        return file.exists() and file.stat().st_mtime > self._known.began
