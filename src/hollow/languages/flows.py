"""Where request data goes inside a function, and which checks it has passed, in any language."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from hollow.languages.edges import UNKNOWN_TEXT, Flow, Pack

Flows = frozenset[Flow]
Checks = frozenset[tuple[str, str]]  # an origin, and a check that it passed

CLEAN: Flows = frozenset()
MAX_FLOWS = 16  # branches multiply them
MAX_PREFIX = 80


class Known[E](Struct, frozen=True, kw_only=True):
    """What is known at one point of a function. A language says how to read its expressions."""

    pack: Pack
    values: dict[str, Flows] = {}  # by variable
    checks: Checks = frozenset()

    def flows(self, node: E) -> Flows:
        raise NotImplementedError

    def text(self, node: E) -> str | None:
        """A string literal's value."""
        raise NotImplementedError

    def _passed(self, test: E, outcome: bool) -> Checks:
        raise NotImplementedError

    def given(self, test: E, outcome: bool) -> Self:
        """Where a condition had this outcome."""
        return self.passing(self._passed(test, outcome))

    def passing(self, passed: Checks) -> Self:
        if not passed:
            return self
        facts = replace(self, checks=self.checks | passed)
        values = {name: facts._checked(flows) for name, flows in self.values.items()}
        return replace(facts, values=values)

    def merged(self, other: Self) -> Self:
        """Where two branches meet."""
        if other is self:
            return self
        values = {
            name: few(self.values.get(name, CLEAN) | other.values.get(name, CLEAN))
            for name in self.values.keys() | other.values.keys()
        }
        return replace(self, values=values, checks=self.checks & other.checks)

    def _member(self, flows: Flows, spelled: str) -> Flows:
        origins = ((flow, (flow.origin + spelled)[:MAX_PREFIX]) for flow in flows)
        return self._checked(flow._replace(origin=origin) for flow, origin in origins)

    def _any(self, nodes: Iterable[E]) -> Flows:
        return CLEAN.union(*map(self.flows, nodes))

    def _joined(self, parts: Sequence[E], separator: str = "", before: str = "") -> Flows:
        flows = set()
        for part in parts:
            for flow in self.flows(part):
                flows.add(flow._replace(prefix=(before + flow.prefix)[:MAX_PREFIX]))
            before = (before + (self.text(part) or UNKNOWN_TEXT) + separator)[:MAX_PREFIX]
        return frozenset(flows)

    def _checked(self, flows: Iterable[Flow]) -> Flows:
        return frozenset(
            flow._replace(steps=flow.steps | {c for o, c in self.checks if o == flow.origin})
            for flow in flows
        )

    def _answers(self, questions: Iterable[tuple[E, str, bool]], outcome: bool) -> Checks:
        """Each question is a value, what is asked of it, and the outcome that means yes."""
        return frozenset(
            (flow.origin, check if held == outcome else f"!{check}")
            for subject, check, held in questions
            for flow in self.flows(subject)
        )

    def _passed_together(self, parts: Sequence[E], needs_all: bool, outcome: bool) -> Checks:
        each = [self._passed(part, outcome) for part in parts]
        if needs_all == outcome:
            return frozenset().union(*each)
        # One of them decided, so only data that they all ask about has been checked.
        common = set.intersection(*({origin for origin, _ in one} for one in each))
        return frozenset(pair for one in each for pair in one if pair[0] in common)


def meet[K: Known[Any]](*branches: K | None) -> K | None:
    """None stands for a branch that never reaches its end."""
    reached = [each for each in branches if each]
    return reduce(lambda one, other: one.merged(other), reached) if reached else None


def stepped(flows: Flows, name: str) -> Flows:
    return flows and frozenset(flow._replace(steps=flow.steps | {name}) for flow in flows)


def few(flows: Flows) -> Flows:
    """Those with the fewest steps, which are the least likely to be guarded."""
    if len(flows) <= MAX_FLOWS:
        return flows
    return frozenset(sorted(flows, key=lambda f: (len(f.steps), f.origin, f.prefix))[:MAX_FLOWS])
