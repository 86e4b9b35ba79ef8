"""Compare the tests on the two sides of a change, in any language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from hollow.change.sides import Sides
from hollow.gates.weakened.kinds import counted, finding, shortened
from hollow.gates.weakened.ledger import (
    NEIGHBOURS,
    Entry,
    Ledger,
    Repeats,
    accept_stronger,
    entries,
)
from hollow.gates.weakened.losses import Loss, depends_on, explain, newly_conditional, summarised
from hollow.gates.weakened.source import SourceChange, names_in
from hollow.gates.weakened.strength import rank
from hollow.languages.shapes import Check, Off, Suites, Test
from hollow.model import Finding

STATES = {
    "skipped": "is skipped",
    "xfailed": "is allowed to fail",
    "uncollected": "is no longer collected",
}


class Comparison:
    def __init__(self, suites: Suites, sides: Sides, sources: list[str]) -> None:
        """`sources` are the source files that the change touched."""
        self._suites, self._sides = suites, sides
        self._source = SourceChange(suites, sides, sources)
        old, new = suites.old, suites.new
        same = {
            key for key in old.keys() & new.keys() if old[key].fingerprint == new[key].fingerprint
        }
        self._untouched = [test for key, test in new.items() if key in same and test.collected]
        self._old = [test for key, test in old.items() if key not in same and _runs(test)]
        self._new = [test for key, test in new.items() if key not in same]
        # Old tests whose heir has neither their name nor their checks, by each finding's message.
        self.supplanted: dict[str, Test] = {}
        self._arrivals = [
            test for test in self._new if test.id not in old or not old[test.id].collected
        ]

    def findings(self) -> list[Finding]:
        kept, ancestors = self._suites.new, self._suites.after.ancestors
        stopped = {test.id for test in self._old if test.id in kept and not _runs(kept[test.id])}
        switched = [(test, kept[test.id]) for test in self._old if test.id in stopped]
        going = [test for test in self._old if test.id not in stopped]
        ledger = Ledger(entries(going), entries(filter(_runs, self._new if going else ())))
        ledger.settle(lambda: self._source.renamed)
        debts, offers = _by_test(ledger.debts), _by_test(ledger.offers)
        own = _by_test([debt for debt in ledger.debts if not debt.check.ambient])
        spare = _by_test([offer for offer in ledger.offers if not offer.partner])
        heirs = {test.id: self._heir(test, own[test.id], spare) for test in going}

        def candidates(test: Test) -> list[Entry]:
            """What is new in the test's heir, and in the tests that took its other checks."""
            relatives = [
                heirs[test.id],
                *(debt.partner and debt.partner.test for debt in own[test.id]),
            ]
            return [
                offer
                for key in dict.fromkeys(each.id for each in relatives if each)
                for offer in spare[key]
            ]

        fresh = [offer for test in self._arrivals for offer in spare[test.id]]
        for test in going:
            accept_stronger(debts[test.id], candidates(test), ancestors)
        accept_stronger(ledger.unpaid, fresh, ancestors)

        deleted, found = [], list[Finding]()
        for test in going:
            heir, owed = heirs[test.id], debts[test.id]
            if heir and _runs(heir):
                switched.append((test, heir))
                is_guess = heir.name != test.name and not any(d.partner for d in own[test.id])
                losses = explain(owed, candidates(test), offers[heir.id], ancestors)
                losses = [self._in_context(loss, test, heir, is_guess=is_guess) for loss in losses]
                losses += newly_conditional(owed)
                for each in summarised(heir, losses, in_place_of=test if is_guess else None):
                    found.append(each)
                    if is_guess and each.subject == heir.id:
                        self.supplanted[each.message] = test
            elif all(debt.partner for debt in own[test.id]):
                continue
            elif heir:
                switched.append((test, heir))
            else:
                deleted.append([debt for debt in own[test.id] if not debt.partner])
        return [*self._deletions(deleted), *_switches(switched), *self._once_a_helper(found)]

    def _heir(self, test: Test, debts: list[Entry], spare: dict[str, list[Entry]]) -> Test | None:
        """The test that an old one has become."""
        paid = all(debt.partner for debt in debts)
        if namesake := self._suites.new.get(test.id):
            others = () if paid else self._arrivals_by[test.name]
            return next((each for each in others if _shadows(test, each)), namesake)
        takers = Counter(debt.partner.test.id for debt in debts if debt.partner)
        for key, _ in takers.most_common():
            if paid or key not in self._suites.old:
                return self._suites.new[key]
        keys = [test.name, *(debt.check.subject for debt in debts), test.file]
        likely = {other.id: other for key in keys for other in self._arrivals_by[key][:NEIGHBOURS]}
        # A test that only carries on the checks of others has no room for this one's.
        free = (
            each
            for each in likely.values()
            if each.name == test.name
            or not _runs(each)
            or any(not offer.check.ambient for offer in spare[each.id])
        )
        best = max(free, key=lambda other: _likeness(test, other), default=None)
        return best if best and any(_likeness(test, best)) else None

    @cached_property
    def _arrivals_by(self) -> dict[str, list[Test]]:
        """By name, by file and by the subjects of their checks."""
        found = defaultdict(list)
        for test in self._arrivals:
            for key in {test.name, test.file, *(check.subject for check in test.shape().checks)}:
                found[key].append(test)
        return found

    def _in_context(self, loss: Loss, test: Test, heir: Test, *, is_guess: bool) -> Loss:
        """A check that has no counterpart may have a milder explanation."""
        if loss.kind not in ("assertion-removed", "rows-dropped") and not loss.guessed:
            return loss
        if loss.new and names_in(loss.new.subject) & self._source.renamed:
            return loss
        if gone := self._source.gone(names_in(f"{loss.old.subject} {loss.old.expected}")):
            return Loss("deleted-with-code", loss.old, f"went with `{gone}`")
        if is_guess and any(rank(new) >= rank(loss.old) for new in _working(heir)):
            return Loss("test-replaced", loss.old, f"of {test.name} is gone")
        return loss

    def _once_a_helper(self, found: list[Finding]) -> Iterable[Finding]:
        """Many tests can lose the same check of a helper that they share."""

        def key(each: Finding) -> object:
            is_own = each.message in self.supplanted  # it is waived by its old test's name
            return each.message if is_own else (each.kind, each.file, each.line, each.subject)

        return {key(each): each for each in found}.values()

    def _deletions(self, deleted: list[list[Entry]]) -> Iterator[Finding]:
        """Takes the lost checks of each test that has no heir."""
        plain = defaultdict(list)
        files = {debts[0].test.file for debts in deleted}
        beside = Repeats(test for test in self._untouched if test.file in files and _runs(test))
        for debts in deleted:
            test = debts[0].test
            if gone := self._source.gone(test.shape().uses):
                message = f"{test.id} was deleted along with `{gone}`."
                yield finding("deleted-with-code", message, test.file, test.line, test.id)
            elif twin := beside.of(debts):
                message = f"{test.id} was deleted, but {twin.name} seems to check the same."
                yield finding("test-replaced", message, test.file, test.line, test.id)
            else:
                plain[test.file].append(test)
        for file, lost in plain.items():
            if file not in self._sides.after.paths and len(lost) > 1:
                names = shortened(", ".join(test.name for test in lost), 200)
                message = f"{file} is gone, and with it {counted(len(lost), 'test')}: {names}."
                yield finding("test-deleted", message, file, None, file)
                continue
            for test in lost:
                yield finding("test-deleted", f"{test.id} was deleted.", file, test.line, test.id)


def _runs(test: Test) -> bool:
    return test.collected and not test.shape().disabled


def _working(test: Test) -> list[Check]:
    return [check for check in test.shape().checks if not check.flaw and not check.ambient]


def _shadows(old: Test, new: Test) -> bool:
    """Whether the old test is still there, hidden by a later one of its name."""
    alike = (old.file, old.name) == (new.file, new.name) and not new.collected
    return alike and old.shape().syntax == new.shape().syntax


def _likeness(old: Test, new: Test) -> tuple[bool, bool, bool, float]:
    """The signs that a test became another, strongest first."""
    before = _working(old)
    after = [check for check in new.shape().checks if not check.ambient]
    copied = {check.claim for check in before} <= {check.claim for check in after}
    if not _runs(new):
        return copied, False, False, 0
    related = not {check.subject for check in before}.isdisjoint(check.subject for check in after)
    subjects = (names_in(" ".join(check.subject for check in each)) for each in (before, after))
    titles = (set(re.split(r"[_ ]", test.name.lower())) - {"test"} for test in (old, new))
    shared = _overlap(*subjects) + _overlap(*titles) if old.file == new.file else 0
    return copied, old.name == new.name, related, shared if shared > 0.5 else 0


def _overlap(first: Set[str], second: Set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def _by_test(found: list[Entry]) -> dict[str, list[Entry]]:
    grouped = defaultdict(list)
    for entry in found:
        grouped[entry.test.id].append(entry)
    return grouped


def _new_off(old: Test, new: Test) -> Off | None:
    before = {off.condition for off in old.shape().offs}
    added = (off for off in new.shape().offs if off.condition not in before)
    return new.shape().disabled or next(added, None)


def _switches(switched: list[tuple[Test, Test]]) -> Iterator[Finding]:
    """One finding for each cause, however many tests it stops."""
    by_cause = defaultdict(list)
    for test, heir in switched:
        if off := _new_off(test, heir):
            by_cause[off].append(test)
    for off, tests in by_cause.items():
        first, others = tests[0].id, len(tests) - 1
        when = f" when {shortened(off.condition)}" if off.condition else ""
        more = (
            f" So {'is' if others == 1 else 'are'} {counted(others, 'other test')}."
            if others
            else ""
        )
        message = f"{first} {STATES[off.kind]}{when}: {off.cause}.{more}"
        circular = any(depends_on(off.condition, check) for check in _working(tests[0]))
        kind = "conditional-skip" if off.condition and not circular else f"test-{off.kind}"
        yield finding(kind, message, off.file, off.line, None if others else first)
