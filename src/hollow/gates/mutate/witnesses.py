"""Put what two runs recorded, one with the mutant and one without, into a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hollow.change.roles import is_javascript
from hollow.lab.observation import Call, Observation, Shown
from hollow.languages.protocol import Watch
from hollow.model import Witness

SAMPLES = 3
SAMPLES_LENGTH = 100
VALUE_LENGTH = 60
ARGUMENT_LENGTH = 30
LEAD_IN = 15  # characters shown before the first that differs
_OPENING = re.compile(r"""\w*([(\[{])(?:(?:[^,'"(\[{]|'[^'\\]*')+, )*""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Difference(NamedTuple):
    place: tuple[object, ...]  # the same for the same difference in another pair of runs
    witness: Witness


def short_name(test: str | None) -> str:
    if test is None:
        return "The import"
    if is_javascript(test.partition("::")[0]):
        return f'"{test.rpartition("::")[2].rpartition(" > ")[2]}"'
    path, bracket, parameters = test.partition("[")
    return re.split(r"::|\.", path)[-1] + _cut(bracket + parameters, ARGUMENT_LENGTH)


def where(test: str | None) -> str:
    return f"In {short_name(test)}" if test else "Before any test"


def differences(
    clean: Observation, mutated: Observation, watch: Watch, function: str
) -> Iterator[Difference]:
    """The most telling first: a result, then a change of state, then a value inside."""
    # A later call may differ only because an earlier one did, so compare calls with equal input.
    calls = [
        (test, index, ours, theirs)
        for test, recorded in clean.calls.items()
        for index, (ours, theirs) in enumerate(
            zip(recorded, mutated.calls.get(test, ()), strict=False)
        )
        if ours.arguments == theirs.arguments
    ]
    for test, index, ours, theirs in calls:
        if ours.results != theirs.results:
            yield Difference((test, index), _result_witness(test, function, ours, theirs))
    for test, index, ours, theirs in calls:
        for path, was in ours.state.items():
            if (now := theirs.state.get(path, was)) != was:
                call = _spelled(function, ours)
                said = f"{call} left {path.lstrip('*=')} = {_instead(now, was)}"
                yield Difference((test, index, path), _witness(test, said, was, now, call))
    for test, values in clean.values.items():
        pairs = zip(values, mutated.values.get(test, ()), strict=False)
        for index, ((was, _), (now, _)) in enumerate(pairs):
            if was != now:
                yield Difference((test, index, None), value_witness(test, watch, was, now))


def value_witness(test: str | None, watch: Watch, was: Shown, now: Shown) -> Witness:
    return _witness(test, f"{_change(watch, was, now)}, and no test looked", was, now)


def literal_witness(watch: Watch, was: Shown, now: Shown) -> Witness:
    """For a constant or a default, which has its value before any test runs."""
    said = f"{_change(watch, was, now)}, and no test {watch.missing or 'looked'}"
    return _witness(None, said, was, now)


def _change(watch: Watch, was: Shown, now: Shown) -> str:
    lost = _lost_item(was.text, now.text)
    change = f"lacked {_cut(lost)}" if lost else f"was {_instead(now, was)}"
    return f"`{watch.subject}` {change}"


def _lost_item(was: str, now: str) -> str | None:
    """What a long list or table has lost, if that is all that happened to it."""
    if (
        len(was) <= ARGUMENT_LENGTH
        or was[0] not in _CLOSERS
        or was[0] + was[-1] != now[0] + now[-1]
    ):
        return None
    before, after = was[1:-1].split(", "), now[1:-1].removesuffix(",").split(", ")
    start, count = _alike(before, after), len(before) - len(after)
    lost = ", ".join(before[start : start + count])
    is_all = count > 0 and before[start + count :] == after[start:]
    return lost if is_all and _is_whole(lost) else None


def _is_whole(item: str) -> bool:
    """Not a piece of a text, or of what was left out for its length."""
    pairs = all(item.count(opener) == item.count(closer) for opener, closer in _CLOSERS.items())
    return pairs and item.count("'") % 2 == 0 and item != "..."


def _alike(ours: Sequence[str], theirs: Sequence[str]) -> int:
    """How many items or characters two begin with in common."""
    pairs = zip(ours, theirs, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def never_differed(clean: Observation, watch: Watch, tried: int, covering: int) -> Witness:
    recorded = [value for values in clean.values.values() for value in values]
    # A class is shown by its name, and `A = A` says nothing.
    inputs = [
        {name: _brief(text) for name, text in seen.items() if name != text} for _, seen in recorded
    ]
    if any(inputs):
        said = f"`{watch.focus}` only saw {_cases(inputs)}"
    elif recorded:
        values = _some([_brief(shown.text) for shown, _ in recorded], ", ")
        values = values.lower() if watch.as_condition else values  # its truth, not its value
        said = f"`{watch.subject}` was {values} with the edit and without"
    else:
        said = f"`{watch.focus}` ran, yet no result, exception or argument changed"
    who = "no test" if tried >= covering else f"none of the {tried} tests observed (of {covering})"
    ending = f"{who} {watch.missing or 'has an input on which the edit matters'}"
    return Witness(summary=f"{said}; {ending}.", test=next(iter(clean.tests), None))


def _cases(inputs: list[dict[str, str]]) -> str:
    """A name that always had the same value is said once, at the end."""
    texts: dict[str, list[str]] = {}
    for seen in inputs:
        for name, text in seen.items():
            texts.setdefault(name, []).append(text)
    varying = [n for n, had in texts.items() if len(had) < len(inputs) or len(set(had)) > 1]
    steady = ", ".join(f"{name} = {had[0]}" for name, had in texts.items() if name not in varying)
    if len(varying) == 1:
        cases = f"{varying[0]} = {_some(texts[varying[0]], ', ')}"
    else:
        rows = [", ".join(f"{n} = {seen[n]}" for n in varying if n in seen) for seen in inputs]
        cases = _some(rows, "; ")
    return ", with ".join(filter(None, [cases, steady]))


def _result_witness(test: str | None, function: str, ours: Call, theirs: Call) -> Witness:
    nothing = ("returned", Shown("None", 0, True))
    pairs = zip([*ours.results, nothing], [*theirs.results, nothing], strict=False)
    (verb, was), (new_verb, now) = next((a, b) for a, b in pairs if a != b or a is nothing)
    call = _spelled(function, ours)
    if verb == new_verb:
        said = f"{call} {verb} {_instead(now, was)}"
    else:
        said = f"{call} {new_verb} {_cut(now.text)}, where it had {verb} {_cut(was.text)}"
    witness = _witness(test, said, was, now, call)
    values = [was, *(shown for _, shown in ours.arguments)]
    if verb == "returned" and "." not in function and all(shown.literal for shown in values):
        operator = "is" if was.text in ("True", "False", "None") else "=="
        assertion = f"assert {_spelled(function, ours, whole=True)} {operator} {was.text}"
        witness.assertion = assertion if len(assertion) <= 4 * VALUE_LENGTH else None
    return witness


def _witness(
    test: str | None, said: str, was: Shown, now: Shown, call: str | None = None
) -> Witness:
    original, mutated = _excerpts(was, now)
    summary = f"{where(test)}, {said}{'' if said.endswith('...') else '.'}"
    return Witness(summary=summary, test=test, call=call, original=original, mutated=mutated)


def _instead(now: Shown, was: Shown) -> str:
    original, mutated = _excerpts(was, now)
    if original != mutated and "..., ..." not in original + mutated:
        return f"{mutated} instead of {original}"
    if kind := re.match(r"\w+(?=\()", was.text):
        return f"a different {kind[0]}"  # they part deeper than values are shown
    return "another value"


def _excerpts(was: Shown, now: Shown) -> tuple[str, str]:
    """Long values are shown from just before where they part."""
    if max(len(was.text), len(now.text)) <= VALUE_LENGTH or was.text == now.text:
        return _cut(was.text), _cut(now.text)
    start = max(0, _alike(was.text, now.text) - LEAD_IN)
    if word := re.search(r"\w+$", was.text[max(0, start - LEAD_IN) : start]):
        start -= len(word[0])
    original, mutated = (_cut("..." * bool(start) + shown.text[start:]) for shown in (was, now))
    return original, mutated


def _spelled(function: str, call: Call, *, whole: bool = False) -> str:
    parts = []
    for name, shown in call.arguments:
        text = shown.text if whole else _brief(shown.text)
        if name not in ("self", "cls") and not (name[0] == "*" and text in ("()", "{}")):
            parts.append(f"{name[1:]}={text}" if name[0] == "=" else "*" * name.count("*") + text)
    return f"{function.removesuffix('.__init__')}({', '.join(parts)})"


def _cut(text: str, length: int = VALUE_LENGTH) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _brief(text: str) -> str:
    """A long object or list keeps its first whole parts, and its closing bracket."""
    if len(text) > ARGUMENT_LENGTH and (opening := _OPENING.match(text[:ARGUMENT_LENGTH])):
        return f"{opening[0]}...{_CLOSERS[opening[1]]}"
    return _cut(text, ARGUMENT_LENGTH)


def _some(texts: list[str], separator: str) -> str:
    distinct = list(dict.fromkeys(filter(None, texts)))
    shown = distinct[:SAMPLES]
    while len(shown) > 1 and len(separator.join(shown)) > SAMPLES_LENGTH:
        shown.pop()
    more = f" and {len(distinct) - len(shown)} more" if distinct != shown else ""
    return separator.join(shown) + more
