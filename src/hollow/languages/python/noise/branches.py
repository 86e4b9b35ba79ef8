"""Code that a test run cannot reach, or is not meant to."""

import operator
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import libcst as cst

from hollow.languages.python.names import is_name, last_name, resolved, targets_of
from hollow.languages.python.outline import Outline, Statement
from hollow.languages.python.syntax import Site

_NO_COVER = re.compile(r"#\s*pragma[:\s]?\s*no\s*cover", re.I)
_IMPORT_ERROR = re.compile(r"\b(Import|ModuleNotFound)Error\b")
_SETS_FLAG = re.compile(r"pass|(\w+\s*=\s*)+(True|False|None)")
_OWN_FLAG = re.compile(r"TYPE_CHECKING\s*(:\s*bool\s*)?=\s*False")  # it saves importing typing
_RELEASE = re.compile(
    r"if (?:not )?(?:([A-Z]+)_(?:(?:GE|GTE?|LE|LTE?)_)?\d[\d_]*"
    r"|(\w+)\.(?:__version__|__version_info__|VERSION)(?:\[:?\d\])? [<>]=? [^a-z]+):"
)

Facts = dict[str, Any]  # a dotted name's value, or a call's result, during a test run
_TYPE_CHECKING: Facts = {
    f"{module}TYPE_CHECKING": False for module in ("", "typing.", "typing_extensions.")
}
_IMPORTED: Facts = {"__name__": "a module"}
_PLATFORM: Facts = {
    "sys.platform": sys.platform,
    "os.name": os.name,
    "platform.system": platform.system(),
    "platform.python_implementation": platform.python_implementation(),
    "sys.implementation.name": sys.implementation.name,
}
# Flags that projects define in one module and import in the others.
_FLAGS = {
    "WIN": os.name == "nt",
    "WINDOWS": os.name == "nt",
    "MACOS": sys.platform == "darwin",
    "LINUX": sys.platform == "linux",
    "PYPY": sys.implementation.name == "pypy",
    "PY2": False,
}
_MENTION = re.compile(
    r"platform|\bos\.name|version_info|implementation|(?:\b|_)(?:WIN|MACOS|LINUX|PY)|__name__"
    r"|TYPE_CHECKING|\bis_(?:win|macos|linux|pypy)"
)
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    cst.Equal: operator.eq,
    cst.NotEqual: operator.ne,
    cst.LessThan: operator.lt,
    cst.LessThanEqual: operator.le,
    cst.GreaterThan: operator.gt,
    cst.GreaterThanEqual: operator.ge,
    cst.In: lambda item, items: item in items,
    cst.NotIn: lambda item, items: item not in items,
}


def pragmas(statement: Statement) -> Iterator[int]:
    """The lines of the statement that say `# pragma: no cover`."""
    return (line for line, comment in statement.comments if _NO_COVER.search(comment))


@lru_cache(maxsize=1)
def no_cover_line(statement: Statement) -> int | None:
    """The line of the pragma that excludes this statement from coverage."""
    steps = (statement.decorated, *statement.ancestors())
    marked = (header for step in steps for header in (step, *step.decorators()))
    return next((line for header in marked for line in pragmas(header)), None)


def is_for_type_checkers(statement: Statement) -> bool:
    return bool(_OWN_FLAG.fullmatch(statement.bare)) or _is_settled(statement, _TYPE_CHECKING)


def is_for_scripts(statement: Statement) -> bool:
    return any("__main__" in header.code for header in _settling(statement, _IMPORTED))


def is_for_another_platform(statement: Statement) -> bool:
    if _mentions_facts(statement) and targets_of(statement.node):
        value = getattr(statement.node, "value", None)
        if _is_check(value, statement):
            return True
    return _is_settled(statement, _platform(statement))


def is_import_fallback(statement: Statement) -> bool:
    """A handler that does real work is judged, and so is one around more than imports."""
    handler = statement if statement.keyword == "except" else statement.parent
    if not (handler and handler.keyword == "except" and _IMPORT_ERROR.search(handler.bare)):
        return False
    *_, attempt = handler.earlier_clauses()
    steps = (*attempt.body, *handler.body)
    return all(step.keyword == "import" or _SETS_FLAG.fullmatch(step.bare) for step in steps)


def refuses_dependency(statement: Statement) -> bool:
    """A lone `raise` in a branch that a library's version chooses, or the check before it."""
    branch = statement if statement.keyword else statement.parent
    if not (branch and branch.keyword in ("if", "else")):
        return False
    *_, check = branch, *branch.earlier_clauses()
    clauses = [check, *islice(check.later_clauses(), 2)]
    if check.keyword != "if" or any(clause.keyword != "else" for clause in clauses[1:]):
        return False
    refusals = [c.body[0] for c in clauses if c.body and c.body[0].bare.startswith("raise")]
    return bool(refusals) and statement in (check, *refusals) and _asks_release(check)


def _asks_release(check: Statement) -> bool:
    """`if DJANGO_50:` or `if numpy.__version__ < "2":`, in a file that imports that library."""
    found = _RELEASE.fullmatch(check.bare)
    if found is None:
        return False
    imports = (s.bare for s in check.outline.body if s.keyword == "import")
    library = re.compile(rf"(?:import|from)\s+(?:\w+\s+as\s+)?{found[1] or found[2]}\b", re.I)
    return any(library.match(code.removeprefix("lazy").lstrip()) for code in imports)


def checks_platform(site: Site, _operator: str, statement: Statement) -> bool:
    if not _mentions_facts(statement):
        return False
    for step in (site, *site.ancestors()):
        if isinstance(step.above, cst.IfExp) and step.above.test is not step.node:
            taken = _truth(step.above.test, statement, _platform(statement))
            if taken is not None and taken != (step.above.body is step.node):
                return True
        if _is_check(step.node, statement):
            return True
    return False


@lru_cache(maxsize=1)
def _mentions_facts(statement: Statement) -> bool:
    return bool(_MENTION.search(statement.bare))


def _platform(statement: Statement) -> Facts:
    """This machine, and the project's Python, which need not be the one that runs hollow."""
    version = statement.outline.python_version or sys.version_info[:3]
    return _PLATFORM | {
        "sys.version_info": version,
        "sys.version_info.major": version[0],
        "sys.version_info.minor": version[1],
    }


def _is_check(node: cst.CSTNode | None, statement: Statement) -> bool:
    return isinstance(_value(node, statement, _platform(statement)), bool)


def _is_settled(statement: Statement, facts: Facts) -> bool:
    return next(_settling(statement, facts), None) is not None


def _settling(statement: Statement, facts: Facts) -> Iterator[Statement]:
    """Headers that the facts decide, and which are the statement or keep it from running."""
    tests = _tests(statement.outline)
    if not tests:
        return

    def outcome(header: Statement) -> bool | None:
        return _truth(tests[header], header, facts) if header in tests else None

    if outcome(statement) is not None:
        yield statement
    for step in (statement, *statement.ancestors()):
        if outcome(step) is False:
            yield step
        yield from (clause for clause in step.earlier_clauses() if outcome(clause))
        for header in tests:
            earlier = header.siblings is step.siblings and header.index < step.index
            if earlier and header.keyword == "if" and header.leaves and outcome(header):
                yield header


@lru_cache(maxsize=8)
def _tests(outline: Outline) -> dict[Statement, cst.BaseExpression]:
    """The conditions that are worth evaluating."""
    return {
        header: header.node.test
        for header in outline.statements
        if header.keyword in ("if", "elif")
        and _MENTION.search(header.bare)
        and isinstance(header.node, cst.If)
    }


def _truth(node: cst.CSTNode, statement: Statement, facts: Facts) -> bool | None:
    value = _value(node, statement, facts)
    return value if isinstance(value, bool) else None


def _value(node: cst.CSTNode | None, statement: Statement, facts: Facts) -> Any:
    """What the facts make of an expression; None when they do not decide it."""

    def known(inner: cst.CSTNode | None) -> Any:
        return _value(inner, statement, facts)

    match node:
        case cst.UnaryOperation(cst.Not(), inner):
            truth = _truth(inner, statement, facts)
            return None if truth is None else not truth
        case cst.BooleanOperation(left, joint, right):
            sides = {_truth(side, statement, facts) for side in (left, right)}
            decisive = isinstance(joint, cst.Or)
            return decisive if decisive in sides else None if None in sides else not decisive
        case cst.Comparison(left, [cst.ComparisonTarget(test, right)]):
            a, b = known(left), known(right)
            if (a is None and b is None) or type(test) not in _COMPARISONS:
                return None
            pair = (_literal(left) if a is None else a, _literal(right) if b is None else b)
            return None if None in pair else _attempt(_COMPARISONS[type(test)], *pair)
        case cst.Call(cst.Attribute(text, cst.Name("startswith" | "lower" as method)), arguments):
            literals = [_literal(argument.value) for argument in arguments]
            return _attempt(getattr(str, method), known(text), *literals)
        case cst.Subscript(items, [cst.SubscriptElement(cst.Index(index))]):
            return _attempt(operator.getitem, known(items), _literal(index))
        case cst.Subscript(items, [cst.SubscriptElement(cst.Slice(low, high))]):
            return _attempt(operator.getitem, known(items), slice(_literal(low), _literal(high)))
        case cst.Name() | cst.Attribute() | cst.Call(args=[]):
            if (name := resolved(node, statement)) in facts or is_name(node, *facts):
                return facts.get(name, facts.get(last_name(node)))
            if "sys.platform" in facts and re.match(r"_?(is_|[A-Z]{2})", last_name(node)):
                return _FLAGS.get(re.sub("^_?(IS_|ON_)?", "", last_name(node).upper()))
    return None


def _literal(node: cst.CSTNode | None) -> Any:
    match node:
        case cst.SimpleString() | cst.Integer():
            return node.evaluated_value
        case cst.Tuple(elements) | cst.List(elements) | cst.Set(elements):
            items = tuple(_literal(element.value) for element in elements)
            return None if None in items else items
    return None


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except TypeError, IndexError:
        return None
