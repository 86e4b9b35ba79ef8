"""Notice a library that, as it is imported, reads a variable which the project has set for it.

Imported ahead of the project, it would read another value.
"""

from __future__ import annotations

import os
import sys

from . import imports, wire
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Environ: Any = type(os.environ)

INDIFFERENT = ("wsgiref.handlers",)  # it copies them all, and every web framework imports it

_read, _list = Environ.__getitem__, Environ.__iter__
_changed: set[str] = set()


def note_change(raw_name: bytes, *_: object) -> None:
    if state.has_tested or (name := os.fsdecode(raw_name)).startswith(("PYTEST_", wire.HASH_SEED)):
        return
    if state.plan.record:
        _changed.add(name)
        state.emit("variable", name)
        Environ.__getitem__, Environ.__iter__ = _watched_read, _watched_list
    elif state.forked == "cold" and state.plan.preload and name not in state.plan.variables:
        state.emit("refused")  # only the mutant sets it, and no library has been watched for it
        os._exit(1)


def _watched_read(environ: Any, name: str) -> Any:
    if state.has_tested or name in _changed:
        _note_look()
    return _read(environ, name)


def _watched_list(environ: Any) -> Any:
    _note_look()
    return _list(environ)


def _note_look() -> None:
    """The libraries before the outermost one that is being imported have had no such look."""
    if state.has_tested:
        Environ.__getitem__, Environ.__iter__ = _read, _list
        return
    importing, libraries = _importing(), list(imports.outside_modules)
    if importing and importing[0] in libraries and importing[0] not in INDIFFERENT:
        state.emit("preloadable", min(libraries.index(n) for n in importing if n in libraries))


def _importing() -> list[str]:
    """Innermost first."""
    names = []
    frame: Any = sys._getframe()
    while frame:
        if frame.f_code.co_name == "<module>":
            names.append(frame.f_globals.get("__name__"))
        frame = frame.f_back
    return names
