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

_read = type(os.environ).__getitem__
_imported_before: dict[str, int] = {}  # how many libraries were, when each variable was set


def note_change(name: bytes, *_: object) -> None:
    if state.plan.record and not state.has_tested:
        _imported_before.setdefault(os.fsdecode(name), len(imports.outside_modules))
        type(os.environ).__getitem__ = _watched_read  # type: ignore[method-assign]


def _watched_read(environ: Any, name: str) -> Any:
    if state.has_tested:
        type(os.environ).__getitem__ = _read  # type: ignore[method-assign]
    count = _imported_before.get(name)
    if count is not None and _importing() in list(imports.outside_modules)[count:]:
        state.emit("preloadable", count)
    return _read(environ, name)


def _importing() -> object:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame and frame.f_globals.get("__name__")
