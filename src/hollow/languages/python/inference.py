"""What the enclosing function shows about a value's type. A guess, used to choose good edits."""

import re
from functools import lru_cache

import libcst as cst

from hollow.languages import limits
from hollow.languages.python.names import dotted, last_name, targets_of
from hollow.languages.python.outline import Outline, Statement
from hollow.languages.python.roles import called_with
from hollow.languages.python.syntax import Site

_SEQUENCE_TYPE = r"(?:\w+\.)?(?:str|bytes|bytearray|[lL]ist|[tT]uple)\b"
_SEQUENCE_BINDING = re.compile(
    rf"""([\w.]+)\s*(?::\s*{_SEQUENCE_TYPE}|\+?=\s*(?:[a-zA-Z]{{0,2}}"|\[|{_SEQUENCE_TYPE}\())"""
)
_KEY = re.compile(r"[(,]\s*key\s*=\s*(?:\w+\.)*(\w+)\s*[,)]")
_NONE_CHECK = re.compile(r"\b(\w+)\s+is\s+(?:not\s+)?None\b")
_ORDERERS = ("sorted", "sort", "min", "max", "nsmallest", "nlargest")
_SEQUENCE_CALLS = frozenset(
    "str repr bytes list tuple sorted chr join format strip lstrip rstrip lower upper split "
    "splitlines encode decode".split()
)


def declaration(name: str, statement: Statement) -> str:
    """The annotation and default of the enclosing function's parameter of this name."""
    if statement.owner and isinstance(function := statement.owner.node, cst.FunctionDef):
        lists = function.params
        for parameter in (*lists.posonly_params, *lists.params, *lists.kwonly_params):
            if parameter.name.value == name:
                return statement.owner.root.of(parameter).code.removeprefix(name)
    return ""


@lru_cache(maxsize=2 * limits.CHAIN.most)  # asked again for each link of a chain
def is_sequence(node: cst.BaseExpression, statement: Statement) -> bool:
    """Whether this is text, a list or a tuple, for which `-` only raises TypeError."""
    match node:
        case cst.BinaryOperation(left, cst.Add() | cst.Multiply(), right):
            return is_sequence(right, statement) or is_sequence(left, statement)
        case cst.BinaryOperation(left, cst.Modulo()):
            return is_sequence(left, statement)
        case cst.IfExp(body=body, orelse=other):
            return is_sequence(body, statement) or is_sequence(other, statement)
        case cst.Subscript(slice=[cst.SubscriptElement(cst.Slice())]):
            return True
        case cst.Call(function):
            return last_name(function) in _SEQUENCE_CALLS
        case cst.Name() | cst.Attribute():
            return statement.owner is not None and dotted(node) in _sequences(statement.owner)
    return isinstance(node, cst.BaseString | cst.BaseList | cst.Tuple)


@lru_cache(maxsize=8)
def _sequences(function: Statement) -> set[str]:
    bindings = (_SEQUENCE_BINDING.match(inner.bare) for inner in function.descendants())
    return {found[1] for found in (*_SEQUENCE_BINDING.finditer(function.bare), *bindings) if found}


def is_sort_key(result: Site, statement: Statement) -> bool:
    """Whether this is what a `key=` function returns, so that only its order matters."""
    match result.above, statement.owner:
        case cst.Lambda(), _:
            return result.parent is not None and called_with(result.parent) in _ORDERERS
        case cst.Return(), Statement(name=name):
            return name in _key_functions(statement.outline)
    return False


@lru_cache(maxsize=8)
def _key_functions(outline: Outline) -> set[str]:
    calls = (s.bare for s in outline.statements if any(f"{f}(" in s.bare for f in _ORDERERS))
    return {name for call in calls for name in _KEY.findall(call)}


def is_optional_setting(statement: Statement) -> bool:
    """`MAX_DEPTH = 100`, in a file that also works with `MAX_DEPTH` set to None."""
    names = [last_name(target) for target in targets_of(statement.node)]
    return any(name.isupper() and name in _checked_for_none(statement.outline) for name in names)


@lru_cache(maxsize=8)
def _checked_for_none(outline: Outline) -> set[str]:
    return set(_NONE_CHECK.findall(outline.bare))
