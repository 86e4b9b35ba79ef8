"""Find, anywhere in a change, the check that carries on each old one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from msgspec.structs import replace

from hollow.gates.weakened.source import TOKEN
from hollow.gates.weakened.strength import Ancestors, standing
from hollow.languages.shapes import Check, Test

NEIGHBOURS = 60  # how many unrelated new checks are tried against a lost one
# Where a check is looked for first: in its own test, in that test in another file, then anywhere.
OWNERS: list[Callable[[Test], str]] = [
    lambda test: test.id,
    lambda test: test.id.removeprefix(test.file),
    lambda test: "",
]
WORKING = (None, "mocked")  # a mocked check is still held to what it was


@dataclass(slots=True, eq=False)
class Entry:
    test: Test
    check: Check
    partner: Entry | None = None


def entries(tests: Iterable[Test]) -> list[Entry]:
    return [Entry(test, check) for test in tests for check in test.shape().checks]


class Ledger:
    """Old checks are debts and new ones are offers. What is left unpaid is lost."""

    def __init__(self, debts: list[Entry], offers: list[Entry]) -> None:
        self.debts = [debt for debt in debts if debt.check.flaw in WORKING]
        self.offers = offers
        self._elements = [part for offer in offers for part in _elements(offer)]

    @property
    def unpaid(self) -> list[Entry]:
        return [debt for debt in self.debts if not debt.partner]

    def settle(self, renamed: Callable[[], set[str]]) -> None:
        """Pairs checks that say the same. `renamed` are names that the source gained or lost."""

        def anonymous(check: Check) -> Hashable:
            texts = (check.subject, check.expected)
            masked = (
                TOKEN.sub(lambda word: "·" if word[0] in renamed() else word[0], text)
                for text in texts
            )
            return (*masked, check.relation, check.slack)

        debts, offers = self.debts, self.offers + self._elements
        for owner in OWNERS:
            _pair(debts, offers, partial(_after_steps, owner))
        # After the same steps a second check adds nothing, so one offer can pay for both.
        _pair(debts, offers, partial(_after_steps, OWNERS[-1]), shared=True)
        ambient = [debt for debt in debts if debt.check.ambient]
        _pair(ambient, offers, lambda each: each.check.claim, shared=True)
        for owner in OWNERS:
            _pair(debts, offers, partial(_whenever, owner))
        for debt in self.unpaid:
            parts = _elements(debt)
            _pair(parts, offers if parts else [], lambda each: each.check.claim)
            if parts and all(part.partner for part in parts):
                debt.partner = parts[0].partner
            for part in () if debt.partner else parts:
                if part.partner:
                    part.partner.partner = None
        if self.unpaid and renamed():
            _pair(debts, offers, lambda each: anonymous(each.check))


def accept_stronger(debts: list[Entry], spare: list[Entry], ancestors: Ancestors) -> None:
    """One stronger check can stand for several weaker ones."""
    nearby = Nearby(spare)
    for debt in debts:
        stronger = (
            offer
            for offer in nearby.of(debt.check)
            if offer.check.claim != debt.check.claim and _can_pay(debt, offer)
            if standing(debt.check, offer.check, ancestors) == "as-strong"
            if not _element_differs(debt.check, offer.check)
        )
        debt.partner = debt.partner or next(stronger, None)


class Nearby:
    """New checks, looked up so that a large table does not take quadratic time."""

    def __init__(self, offers: list[Entry]) -> None:
        self._all = dict.fromkeys(offers)
        self._alike: dict[str, dict[Entry, None]] = defaultdict(dict)
        for offer in offers:
            for key in _keys(offer.check):
                self._alike[key][offer] = None

    def of(self, check: Check) -> Iterator[Entry]:
        """Those on the same subject or row, then the first of the rest."""
        for group in (*(self._alike[key] for key in _keys(check)), self._all):
            yield from islice(group, NEIGHBOURS)

    def remove(self, offer: Entry) -> None:
        for group in (*(self._alike[key] for key in _keys(offer.check)), self._all):
            group.pop(offer, None)


def _keys(check: Check) -> list[str]:
    return [check.subject, check.row] if check.row else [check.subject]


class Repeats:
    """What some tests check, and after which steps."""

    def __init__(self, tests: Iterable[Test]) -> None:
        working = (each for each in entries(tests) if not each.check.flaw)
        self._made = {(each.check.claim, each.check.history): each.test for each in working}

    def of(self, lost: list[Entry]) -> Test | None:
        """One of the tests, if between them they make all of these checks."""
        found = [self._made.get((each.check.claim, each.check.history)) for each in lost]
        return found[0] if all(found) else None


def _element_differs(old: Check, new: Check) -> bool:
    same = (part for part in new.parts if part.subject == old.subject)
    return old.relation == "equal" and any(part.expected != old.expected for part in same)


def _elements(entry: Entry) -> list[Entry]:
    return [
        Entry(entry.test, replace(part, flaw=entry.check.flaw, conditions=entry.check.conditions))
        for part in entry.check.parts
    ]


def _can_pay(debt: Entry, offer: Entry) -> bool:
    return offer.check.flaw in (None, debt.check.flaw)


def _whenever(owner: Callable[[Test], str], entry: Entry) -> Hashable:
    return owner(entry.test), entry.check.claim


def _after_steps(owner: Callable[[Test], str], entry: Entry) -> Hashable:
    return _whenever(owner, entry), entry.check.history


def _may_share(debt: Entry, offer: Entry) -> bool:
    """Two rows of a test that read alike may still differ in a way that a shape does not show."""
    return debt.check.ambient or debt.test.id != offer.test.id or debt.check.row == offer.check.row


def _pair(
    debts: list[Entry], offers: list[Entry], key: Callable[[Entry], Hashable], shared: bool = False
) -> None:
    if all(debt.partner for debt in debts):
        return
    waiting = defaultdict(list)
    for offer in sorted(offers, key=lambda offer: len(offer.check.conditions)):
        if shared or not offer.partner:
            waiting[key(offer)].append(offer)
    for debt in debts:
        alike = [] if debt.partner else waiting.get(key(debt), [])
        able = (offer for offer in alike if _can_pay(debt, offer))
        if payer := next((each for each in able if not shared or _may_share(debt, each)), None):
            debt.partner, payer.partner = payer, debt
            if not shared:
                alike.remove(payer)
