"""Say what became of each old check that nothing carries on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hollow.gates.weakened.kinds import FAILING, counted, finding, shortened
from hollow.gates.weakened.ledger import Entry, Nearby
from hollow.gates.weakened.strength import Ancestors, rank, standing
from hollow.languages.shapes import Check, Flaw, Test
from hollow.model import Finding

FLAWS: dict[Flaw, tuple[str, str]] = {
    "always-true": ("assertion-always-true", "can no longer fail"),
    "unreachable": ("assertion-unreachable", "is never reached"),
    "swallowed": ("assertion-swallowed", "has its failure caught"),
    "mocked": ("subject-mocked", "now asks a mock"),
    "skipped": ("test-skipped", "is skipped or allowed to fail"),
}
WORDS = {"same": "is", "equal": "==", "differs": "!=", "above": ">", "below": "<", "type": "is a"}


class Loss(NamedTuple):
    kind: str
    old: Check
    change: str  # completes "`assert ...` "
    new: Check | None = None
    guessed: bool = False  # `new` is about something else


def explain(
    owed: list[Entry], spare: list[Entry], current: list[Entry], ancestors: Ancestors
) -> list[Loss]:
    """`owed` are a test's old checks, `current` its checks now, `spare` those that are new."""
    lost = [debt.check for debt in owed if not debt.partner]
    free = _unexplained(owed, spare, current) if lost else []

    def related(old: Check, new: Check) -> Loss | None:
        verdict = standing(old, new, ancestors)
        if new.flaw and (verdict or old.code == new.code):
            return _flawed(old, new)
        if verdict == "looser":
            return Loss("assertion-loosened", old, _became(old, new), new)
        return Loss("expected-changed", old, _became(old, new), new) if verdict else None

    def counterpart(old: Check, new: Check) -> Loss | None:
        alike = old.relation == new.relation and old.subject == new.subject
        return related(old, new) if alike else None

    def substitute(old: Check, new: Check) -> Loss | None:
        if new.flaw or new.ambient != old.ambient or rank(new) < rank(old):
            return None
        return Loss("test-replaced", old, _became(old, new), new)

    def poorer(old: Check, new: Check) -> Loss | None:
        guess = Loss("assertion-loosened", old, _became(old, new), new, guessed=True)
        return (_flawed(old, new) or guess) if new.ambient == old.ambient else None

    # The strongest old checks choose first, and each takes the least that will do.
    lost.sort(key=rank, reverse=True)
    nearby = Nearby(sorted(free, key=lambda offer: rank(offer.check)))
    losses = []
    for attempt in (counterpart, related, substitute, poorer):
        remaining = []
        for old in lost:
            tried = (
                (offer, loss) for offer in nearby.of(old) if (loss := attempt(old, offer.check))
            )
            if match := next(tried, None):
                nearby.remove(match[0])
                losses.append(match[1])
            else:
                remaining.append(old)
        lost = remaining
    kept = {(debt.check.line, debt.check.row) for debt in owed if debt.partner}
    rows_before = len({debt.check.row for debt in owed})
    fewer_rows = len({offer.check.row for offer in current}) < rows_before
    for old in lost:
        if old.row and fewer_rows:
            losses.append(Loss("rows-dropped", old, "is no longer checked"))
        elif old.relation != "runs":
            partly = (old.line, old.row) in kept
            change = f"no longer checks {_said(old)}" if partly else "was removed"
            losses.append(Loss("assertion-removed", old, change))
    return losses


def _unexplained(owed: list[Entry], spare: list[Entry], current: list[Entry]) -> list[Entry]:
    """The new checks that may have taken a lost one's place. Padding takes nothing's place."""
    paid = {debt.partner for debt in owed}
    repeated = {
        offer.check.claim for offer in current if offer.partner and offer.check.relation != "runs"
    }
    idle = {(check.code, check.flaw) for check in owed[0].test.shape().checks if check.flaw}
    only_ran = any(debt.check.relation == "runs" for debt in owed)
    return [
        offer
        for offer in spare
        if offer not in paid and ((check := offer.check).code, check.flaw) not in idle
        if check.flaw or check.claim not in repeated
        if only_ran or check.relation != "runs"
    ]


def _flawed(old: Check, new: Check) -> Loss | None:
    if not new.flaw:
        return None
    kind, change = FLAWS[new.flaw]
    now = "" if old.code == new.code else f": `{shortened(new.code)}`"
    return Loss(kind, old, change + now, new)


def _became(old: Check, new: Check) -> str:
    if old.code != new.code:
        return f"became `{shortened(new.code)}`"
    if (old.subject, old.relation) == (new.subject, new.relation) and not (old.slack or new.slack):
        return f"expected `{shortened(old.expected, 60)}`, and now `{shortened(new.expected, 60)}`"
    return f"checked {_said(old)}, and now {_said(new)}"


def _said(check: Check) -> str:
    slack = f" ± {check.slack:g}" if check.slack and check.relation == "equal" else ""
    relation = WORDS.get(check.relation, check.relation)
    claim = f"{shortened(check.subject, 60)} {relation} {shortened(check.expected, 60)}"
    return f"`{claim.strip()}{slack}`"


def newly_conditional(owed: list[Entry]) -> Iterator[Loss]:
    """Checks that are kept, but under a condition that they did not have."""
    for debt in owed:
        old, new = debt.check, debt.partner and debt.partner.check
        if new and len(new.conditions) > len(old.conditions):
            added = sorted(new.conditions - old.conditions)
            change = f"now runs only when {shortened(added[0])}"
            circular = any(depends_on(condition, old) for condition in added)
            yield Loss("assertion-loosened" if circular else "conditional-skip", old, change, new)


def depends_on(condition: str, check: Check) -> bool:
    """Asking a value whether to check it lets the wrong values through."""
    innermost_call = re.search(r"\w+\([^()]*\)", check.subject)
    source = innermost_call[0] if innermost_call else check.subject
    return check.relation != "runs" and source in condition


def summarised(heir: Test, losses: list[Loss], *, in_place_of: Test | None) -> Iterator[Finding]:
    """One finding for each kind of loss."""
    kinds = defaultdict(list)
    helpers = heir.shape().helpers
    working = {(check.helper, check.code) for check in heir.shape().checks if not check.flaw}
    for loss in losses:
        in_helper = (
            loss.old.helper in helpers - {""} and (loss.old.helper, loss.old.code) not in working
        )
        gutted = in_helper and loss.kind in FAILING and loss.kind.startswith("assertion")
        kinds["helper-gutted" if gutted else loss.kind].append(loss)
    for kind, (loss, *others) in kinds.items():
        old, where = loss.old, f"In {heir.id}"
        where += f", which seems to replace {in_place_of.id}" if in_place_of else ""
        file, line, subject = heir.file, heir.line, heir.id
        if loss.new and loss.new.file:
            file, line = loss.new.file, loss.new.line
        if kind == "helper-gutted":
            where, subject = f"In {old.helper}, which {heir.name} relies on", old.helper
            file, line = (file, line) if loss.new else (old.file, old.line)
        row = f" for {shortened(old.row, 60)}" if old.row else ""
        code = "the test" if old.relation == "runs" else f"`{shortened(old.code)}`"
        more = f" The same goes for {counted(len(others), 'other check')}." if others else ""
        yield finding(kind, f"{where}, {code}{row} {loss.change}.{more}", file, line, subject)
