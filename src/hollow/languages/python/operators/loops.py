"""Which edits are likely to make a loop endless. Such a mutant only shows that tests time out.

A loop is a `while`, or a `__next__`, which its caller repeats until it raises `StopIteration`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from hollow.languages.python.names import dotted, last_name, targets_of
from hollow.languages.python.operators.rewrite import Rewrite
from hollow.languages.python.outline import Statement
from hollow.languages.python.syntax import Site

_ITERATORS = ("__next__", "__anext__")
_FOR_EVER = re.compile(r"while\W+(?:True|1)\W+")
_STOPS = re.compile(r"raise\s+Stop(?:Async)?Iteration\b")
_PATH = re.compile(r"(?<![\w.])[^\W\d][\w.]*")
_REVERSALS = ("invert-comparison", "negate-condition", "negate-guard-subclause")
_CONSUMERS = frozenset("next anext __next__ __anext__ pop popleft popitem heappop".split())


class _Loop(NamedTuple):
    only_exit: Statement | None
    guards: dict[Statement, bool]  # of that exit
    watched: set[str]  # the names that decide when it ends


def may_hang(operator: str, edit: Rewrite, statement: Statement) -> bool:
    if statement.keyword == "while" and _prolongs(operator, edit, statement):
        return True
    if _STOPS.match(statement.bare):
        return operator == "remove-raise"
    if edit.code == "continue" and _skips_progress(statement):
        return True
    return any(
        _blocks_exit(operator, edit, statement, loop) or _stalls(operator, edit, statement, loop)
        for loop in _loops_around(statement)
    )


def is_step(statement: Statement) -> bool:
    return any(_is_progress(statement, loop) for loop in _loops_around(statement))


def advances_iterator(value: Site, statement: Statement) -> bool:
    return statement.owner is not None and statement.owner.name in _ITERATORS and _consumes(value)


def _loops_around(statement: Statement) -> Iterator[_Loop]:
    for header in statement.ancestors():
        if header.keyword == "while" or header.name in _ITERATORS:
            yield _loop(header)
        if header.name:
            break


@lru_cache(maxsize=64)
def _loop(header: Statement) -> _Loop:
    if header.keyword == "def":
        exits = [inner for inner in header.descendants() if _STOPS.match(inner.bare)]
    elif _FOR_EVER.fullmatch(header.bare):
        exits = [inner for inner in header.descendants() if _leaves(inner, header)]
        exits = [inner for inner in exits if not inner.bare.startswith("raise")] or exits
    else:
        return _Loop(None, {}, set(_PATH.findall(header.bare)))
    guards = (guard.bare for inner in exits for guard in _guards(inner))
    watched = set(_PATH.findall(" ".join(guards)))
    if len(exits) == 1:
        return _Loop(exits[0], _guards(exits[0]), watched)
    return _Loop(None, {}, watched)


def _leaves(statement: Statement, loop: Statement) -> bool:
    if statement.bare == "break":
        return _innermost_loop(statement) is loop
    return statement.is_exit and statement.bare != "continue" and statement.owner is loop.owner


def _innermost_loop(statement: Statement) -> Statement | None:
    return next((s for s in statement.ancestors() if s.keyword in ("for", "while")), None)


def _guards(statement: Statement) -> dict[Statement, bool]:
    """The conditions on the way to a statement from its loop, with the truth that each needs."""
    needs = {}
    for step in (statement, *statement.ancestors()):
        if step.keyword in ("while", "def"):
            break
        if step.keyword in ("if", "elif"):
            needs[step] = True
        passed = list(step.earlier_clauses())
        if step.previous and step.previous.leaves and step.keyword not in ("elif", "else"):
            passed.append(step.previous)
        needs |= {header: False for header in passed if header.keyword in ("if", "elif")}
    return needs


def _prolongs(operator: str, edit: Rewrite, header: Statement) -> bool:
    """An edit of a loop's own condition after which it may always hold."""
    match edit.site.node, operator:
        case cst.Comparison(_, [cst.ComparisonTarget(cst.GreaterThan(), bound)]), "boundary":
            # A length or a quotient stays at 0, where a countdown goes past it.
            counts_down = any("-=" in inner.bare for inner in header.body)
            return edit.site.of(bound).code == "0" and not counts_down
    return operator in _REVERSALS or _fixes(operator, edit, True)


def _blocks_exit(operator: str, edit: Rewrite, statement: Statement, loop: _Loop) -> bool:
    if statement is loop.only_exit:
        return operator in ("remove-statement", "remove-raise", "break-continue")
    return statement in loop.guards and _fixes(operator, edit, not loop.guards[statement])


def _fixes(operator: str, edit: Rewrite, truth: bool) -> bool:
    """Whether the edit may leave a condition with this truth for ever."""
    match operator, edit.site.node:
        case "remove-guard", _:
            return edit.code.strip("() \r\n") == str(truth)
        case "logic-swap", cst.BooleanOperation(operator=joint):
            return isinstance(joint, cst.And) == truth
        case "string-change" | "array-literal-shrink", _:  # the awaited value never comes
            awaits = (cst.NotEqual, cst.NotIn) if truth else (cst.Equal, cst.In)
            tests = (outer.node for outer in edit.site.ancestors())
            return any(
                isinstance(test, cst.ComparisonTarget) and isinstance(test.operator, awaits)
                for test in tests
            )
    return False


def _stalls(operator: str, edit: Rewrite, statement: Statement, loop: _Loop) -> bool:
    """Whether the edit removes or reverses a step towards the loop's end."""
    if operator in ("null-value", "null-return"):
        is_skipped = _consumes(edit.site) and edit.site.code not in edit.code
        return is_skipped and loop.watched.isdisjoint(_targets(statement))
    if not _is_progress(statement, loop):
        return False
    is_whole = statement.root in (edit.site, edit.site.parent)
    return is_whole and operator in ("remove-statement", "arithmetic-swap", "bool-flip")


def _consumes(value: Site) -> bool:
    return isinstance(value.node, cst.Call | cst.Await) and last_name(value.node) in _CONSUMERS


def _targets(statement: Statement) -> set[str]:
    return set(map(dotted, targets_of(statement.node)))


def _is_progress(statement: Statement, loop: _Loop) -> bool:
    if statement.keyword:
        return False
    match statement.node:
        case cst.Expr(cst.Call(cst.Attribute(receiver, method))):
            name = dotted(receiver)
            grows = method.value in ("append", "appendleft", "extend", "add", "put")
            return not grows and any(f"{path}.".startswith(f"{name}.") for path in loop.watched)
    return not loop.watched.isdisjoint(_targets(statement))


def _skips_progress(jump: Statement) -> bool:
    """Whether a `continue` here would start the same round again."""
    header = _innermost_loop(jump)
    if header is None or header.keyword != "while" or ":=" in header.bare:
        return False
    first = _first_step(header)
    return first is None or first.start > jump.start


@lru_cache(maxsize=64)
def _first_step(header: Statement) -> Statement | None:
    return next((inner for inner in header.body if _is_progress(inner, _loop(header))), None)
