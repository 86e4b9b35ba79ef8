"""The calls that declare a test, a group of tests or a hook, with their modifiers."""

from typing import Literal, NamedTuple

from hollow.languages import terms
from hollow.languages.terms import Term, literal

Kind = Literal["test", "group", "before", "after"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("it", "test", "specify", "xit", "xtest", "xspecify", "fit"), "test"),
    **dict.fromkeys(
        ("describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"), "group"
    ),
    **dict.fromkeys(("before", "beforeEach", "beforeAll", "setup"), "before"),
    **dict.fromkeys(("after", "afterEach", "afterAll", "teardown"), "after"),
}
_FLAGS = {"skip": "skipped", "todo": "skipped", "fixme": "skipped", "only": "only"}
_FLAGS |= dict.fromkeys(("failing", "fails", "expectFailure"), "xfailed")
_NEUTRAL = ("concurrent", "sequential", "serial", "shuffle", "parallel")


class Registration(NamedTuple):
    kind: Kind
    flags: tuple[tuple[str, Term], ...] = ()  # skipped, xfailed or only, and when
    table: Term | None = None
    spreads: bool = True  # whether a row that is an array gives several arguments

    def flagged(self, word: str, when: Term) -> Registration:
        if word not in _FLAGS or terms.truth(when) is False:
            return self
        return self._replace(flags=(*self.flags, (_FLAGS[word], when)))


def registration_of(function: Term) -> Registration | None:
    """What calling this declares."""
    owner = function.owner
    if function.kind in ("name", "runner") and function.text in _KINDS and not function.origin:
        word = {"x": "skip", "f": "only"}.get(function.text[0], "")
        return Registration(_KINDS[function.text]).flagged(word, literal(True))
    if function.kind == "choice":
        test, *options = function.parts
        one, other = map(registration_of, options)
        if one and other and len(one.flags) != len(other.flags):
            flagged, when = (one, test) if one.flags else (other, terms.negation(test))
            return flagged._replace(flags=tuple((flag, when) for flag, _ in flagged.flags))
        return one or other
    if function.kind == "attribute" and owner and (base := registration_of(owner)):
        if function.name in _KINDS:
            return base._replace(kind=_KINDS[function.name])
        known = function.name in _FLAGS or function.name in _NEUTRAL
        return base.flagged(function.name, literal(True)) if known else None
    if function.kind == "call" and owner and owner.owner and function.parts:
        base, first = registration_of(owner.owner), function.parts[0]
        if base and function.name in ("each", "for"):
            return base._replace(table=first, spreads=function.name == "each")
        if base and function.name in ("skipIf", "runIf"):
            return base.flagged(
                "skip", first if function.name == "skipIf" else terms.negation(first)
            )
        return base if function.name == "extend" else None
    return None
