"""Have pytest look up once what it would look up again for each test."""

from __future__ import annotations

from functools import lru_cache
from os.path import isabs
from types import FunctionType, MethodType
from typing import Any

import pluggy
from _pytest import compat, nodes, python


def locate_each_file_once() -> None:
    """To name it in the report."""
    locate = vars(python)["getfslineno"]
    paths: dict[str, Any] = {}

    def locate_quickly(test: Any) -> tuple[Any, int]:
        if not (function := _plain_function(test)):
            return locate(test)  # type: ignore[no-any-return]
        code = function.__code__
        if code.co_filename not in paths:
            paths[code.co_filename] = locate(test)[0]
        return paths[code.co_filename], code.co_firstlineno - 1

    vars(python)["getfslineno"] = locate_quickly
    if absolute := vars(nodes).get("absolutepath"):
        kept = lru_cache(maxsize=None)(absolute)
        vars(nodes)["absolutepath"] = lambda path: (kept if isabs(path) else absolute)(path)


def read_each_signature_once() -> None:
    """Only the parameters' names and kinds are used here, and which of them have a default."""
    read: Any = vars(compat).get("signature")
    known: dict[object, Any] = {}

    def read_quickly(target: Any) -> Any:
        if not (function := _plain_function(target)):
            return read(target)
        optional = len(function.__defaults__ or ()), *(function.__kwdefaults__ or ())
        if (key := (function.__code__, function is target, optional)) not in known:
            known[key] = read(target)
        return known[key]

    vars(compat)["signature"] = read_quickly


def choose_each_files_hooks_once(session: Any) -> None:
    """For after collection, when it is settled which conftests speak for a file."""
    if hasattr(pluggy, "HookCaller"):  # before that, a choice of hooks missed later plugins
        session.gethookproxy = lru_cache(maxsize=None)(session.gethookproxy)


def _plain_function(target: Any) -> FunctionType | None:
    """One that no decorator has told to pass for another."""
    function: Any = target.__func__ if type(target) is MethodType else target
    is_plain = type(function) is FunctionType and vars(function).keys() <= {"pytestmark"}
    return function if is_plain else None
