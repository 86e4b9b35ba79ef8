"""Symbolic values: what an expression stands for, written in a normal form."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from msgspec import UNSET

MAX_TEXT = 4000  # a longer text is cut to its start and a digest
MAX_ROWS = 1000  # of a range that is spelled out

OPPOSITES = {"==": "!=", "is": "is not", "in": "not in", "<": ">=", ">": "<="}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "is": operator.eq,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
}


@dataclass(slots=True, eq=False)
class Term:
    """`kind` is an operator, or one of: literal, list, tuple, set, dict, name, package, module,
    attribute, call, function, class, self, generator, other."""

    kind: str
    text: str
    parts: Sequence[Term] = ()  # operands, elements, or a dict's pairs; a call's arguments
    real: bool = True  # whether it may depend on the code under test
    value: Any = UNSET
    name: str = ""  # of an attribute, or of what a call calls
    owner: Term | None = None  # of an attribute, or what a call calls
    keywords: dict[str, Term] = field(default_factory=dict)
    origin: Any = None  # the definition of a function, class or module
    since: int | None = None  # how often the test had acted when it was given a name

    def __post_init__(self) -> None:
        if len(self.text) > MAX_TEXT:
            digest = blake2b(self.text.encode(errors="replace"), digest_size=8).hexdigest()
            self.text = f"{self.text[:80]}…{digest}"

    @property
    def known(self) -> bool:
        return not self.real and self.value is not UNSET

    @property
    def rows(self) -> Sequence[Term] | None:
        """What a loop over it yields, where that is written out."""
        if self.kind == "dict":
            return [pair.parts[0] for pair in self.parts]
        if self.known and isinstance(self.value, str):
            return [literal(character) for character in self.value]
        return self.parts if self.kind in ("list", "tuple", "set") else None

    def argument(self, position: int, *names: str) -> Term | None:
        named = next((self.keywords[name] for name in names if name in self.keywords), None)
        return named or (self.parts[position] if position < len(self.parts) else None)


def literal(value: Any) -> Term:
    if isinstance(value, list | tuple):
        return collection(type(value).__name__, [literal(each) for each in value])
    whole = isinstance(value, float) and value.is_integer()
    text = hex(value) if isinstance(value, int) and value.bit_length() > 4000 else repr(value)
    return Term("literal", text.removesuffix(".0") if whole else text, real=False, value=value)


def named(text: str) -> Term:
    return Term("name", text, name=text.rpartition(".")[2])


def other(text: str, *parts: Term) -> Term:
    return Term("other", text, real=not parts or any(part.real for part in parts))


def collection(kind: str, parts: Sequence[Term]) -> Term:
    items = [": ".join(texts(pair.parts)) for pair in parts] if kind == "dict" else texts(parts)
    brackets = {"list": "[]", "tuple": "()"}.get(kind, "{}")
    text = brackets[0] + ", ".join(sorted(items) if brackets == "{}" else items) + brackets[1]
    term = Term(kind, text, parts, any(part.real for part in parts))
    if all(part.known for part in parts):
        build = {"list": list, "tuple": tuple, "set": set, "dict": dict}[kind]
        term.value = attempt(build, [part.value for part in parts])
    return term


def attribute(owner: Term, name: str) -> Term:
    return Term("attribute", f"{owner.text}.{name}", real=owner.real, name=name, owner=owner)


def call(callee: Term, arguments: Sequence[Term], keywords: dict[str, Term] | None = None) -> Term:
    keywords = keywords or {}
    texts = [each.text for each in arguments]
    texts += [f"{name}={keywords[name].text}" for name in sorted(keywords)]
    real = callee.real or any(each.real for each in (*arguments, *keywords.values()))
    text = f"{callee.text}({', '.join(texts)})"
    return Term("call", text, arguments, real, name=callee.name, owner=callee, keywords=keywords)


def element(whole: Term, key: Term) -> Term:
    if whole.name == "readouterr" and key.text in ("0", "1"):
        return attribute(whole, ("out", "err")[int(key.text)])
    if whole.kind == "dict" and not key.real:
        found = [pair.parts[1] for pair in whole.parts if pair.parts[0].text == key.text]
        if found and not (whole.real and whole.value is not UNSET):
            return found[-1]
    elif whole.kind in ("list", "tuple") and key.known:
        picked = attempt(operator.getitem, whole.parts, key.value)
        if picked is not UNSET and not (whole.real and whole.value is not UNSET):
            return picked if isinstance(picked, Term) else collection(whole.kind, picked)
    result = other(f"{whole.text}[{key.text}]", whole, key)
    if key.text.startswith("slice"):
        result.name, result.owner = "slice", whole
    return result


def any_row(table: Term) -> tuple[Term, tuple[Term, ...]]:
    """What stands for the rows of a table that is not written out, and which of them are taken."""
    whole = table.owner if table.name == "slice" and table.owner else table
    row = other(f"each({whole.text})")
    return row, () if whole is table else (operation("in", row, table),)


def operation(symbol: str, *parts: Term) -> Term:
    """A comparison, `and`, `or` or `not`."""
    inner = f"not {parts[0].text}" if symbol == "not" else f" {symbol} ".join(texts(parts))
    return Term(symbol, f"({inner})", parts, any(part.real for part in parts))


def negation(term: Term) -> Term:
    if term.kind == "not":
        return term.parts[0]
    if term.kind in OPPOSITES:
        return operation(OPPOSITES[term.kind], *term.parts)
    if term.kind in ("and", "or"):
        return operation("or" if term.kind == "and" else "and", *map(negation, term.parts))
    return operation("not", term)


def forget(container: Term) -> None:
    """From here on its content is whatever the test, or the code under test, made it."""
    container.kind, container.parts, container.real = "other", (), True


def texts(terms: Iterable[Term]) -> list[str]:
    return [term.text for term in terms]


def attempt(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """An operation on literals, or UNSET where Python would refuse it."""
    try:
        return function(*arguments, **keywords)
    except TypeError, ValueError, LookupError, ArithmeticError, AttributeError:
        return UNSET


def truth(term: Term) -> bool | None:
    """Whether it holds, where that does not depend on anything that the test does."""
    if term.known:
        return bool(term.value)
    if term.kind == "not":
        inner = truth(term.parts[0])
        return None if inner is None else not inner
    if term.kind in ("and", "or"):
        decisive = term.kind == "or"
        truths = [truth(part) for part in term.parts]
        opposed = {negation(part).text for part in term.parts} & set(texts(term.parts))
        if decisive in truths or opposed:
            return decisive
        return None if None in truths else not decisive
    if term.kind in COMPARISONS:
        return _compared(term.kind, *term.parts)
    if term.kind in ("function", "class", "generator") or _is_exception(term):
        return True
    if term.kind == "call" and term.name == "isinstance" and texts(term.parts[1:]) == ["object"]:
        return True
    return True if term.kind in ("tuple", "list") and term.parts else None


def _compared(symbol: str, left: Term, right: Term) -> bool | None:
    compare = COMPARISONS[symbol]
    if left.known and right.known:
        answer = attempt(compare, left.value, right.value)
        return None if answer is UNSET else bool(answer)
    if symbol in ("==", "!=") and "mock.ANY" in (left.text, right.text):
        return symbol == "=="
    if symbol in ("is", "is not") and right.text == "None" and truth(left):
        return symbol == "is not"
    if symbol in ("in", "not in") and left.text == "''":
        return symbol == "in"
    if right.known and (extremes := _extremes(left)) and symbol[0] in "<>":
        answers = {attempt(compare, extreme, right.value) for extreme in extremes}
        return answers.pop() if answers in ({True}, {False}) else None
    return None


def _extremes(term: Term) -> tuple[Any, Any] | None:
    """The least and the most that a value can be."""
    if term.name in ("len", "abs", "call_count", "count", "length") and term.owner:
        return (
            (0, float("inf"))
            if term.kind == "call" or term.name in ("call_count", "length")
            else None
        )
    if term.text.startswith("sys.version_info"):
        return (3, 3) if term.text.endswith(("[0]", ".major")) else ((3, 6, 0), (3, 99))
    return None


def _is_exception(term: Term) -> bool:
    return term.kind == "name" and term.name.endswith(("Error", "Exception"))
