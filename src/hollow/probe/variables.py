"""Notice a library that, as it is imported, reads a variable which the project has set for it.

Imported ahead of the project, it would read another value.
"""

from __future__ import annotations

import os
import sys

from . import imports
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Environ: Any = type(os.environ)

_read, _list = Environ.__getitem__, Environ.__iter__
_imported_before: dict[str, int] = {}  # how many libraries were, when each variable was set


def note_change(name: bytes, *_: object) -> None:
    if state.plan.record and not (state.has_tested or name.startswith(b"PYTEST_")):
        _imported_before.setdefault(os.fsdecode(name), len(imports.outside_modules))
        Environ.__getitem__, Environ.__iter__ = _watched_read, _watched_list


def _watched_read(environ: Any, name: str) -> Any:
    _note_look(_imported_before.get(name))
    return _read(environ, name)


def _watched_list(environ: Any) -> Any:
    _note_look(min(_imported_before.values()))
    return _list(environ)


def _note_look(count: int | None) -> None:
    if state.has_tested:
        Environ.__getitem__, Environ.__iter__ = _read, _list
    elif count is not None and _importing() in list(imports.outside_modules)[count:]:
        state.emit("preloadable", count)


def _importing() -> object:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame and frame.f_globals.get("__name__")
