"""Which paths outside the copy are written to, and which tests look at them.

One that only asks whether a file exists is misled by a run that writes it, so the lab matches them.
"""

from __future__ import annotations

import sys
from os import environ, fsdecode, getcwd  # held here, where mocks do not reach
from os.path import normpath

from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SYSTEM = ("/usr/", "/etc/", "/lib/", "/opt/", "/System/", "/Library/", "/private/etc/")
ANYWHERE = "*"  # what a program may write that the probe is not in

_installed = (*SYSTEM, sys.prefix, sys.base_prefix)
_programs = tuple(f"{folder}/" for folder in environ.get("PATH", "").split(":") if folder)
_told: set[tuple[str | None, str]] = set()


def is_installed(path: str) -> bool:
    return path.startswith(_installed) or "-packages/" in path


def note_write(path: str) -> None:
    state.emit("written", path)


def note_look(given: Any, *, lists: bool = False) -> None:
    plan = state.plan
    if not plan.record:
        return
    try:
        path = _absolute(fsdecode(given))
    except (TypeError, OSError):
        return  # a descriptor, or the call itself is about to fail
    if path.startswith(plan.lab) or "-packages/" in path:
        return
    _tell(path + "/" * lists)
    if state.test and _may_be_data(path):
        _tell(ANYWHERE)


def _absolute(path: str) -> str:
    """`abspath` would call a test's mock of `getcwd`. `normpath` keeps two slashes, not three."""
    return normpath(f"{'//' if path.startswith('/') else getcwd()}/{path}")


def _may_be_data(path: str) -> bool:
    plan = state.plan
    is_on_the_way = any(place.startswith(path) for place in (plan.lab, plan.root, *_installed))
    is_code = is_installed(path) or path.startswith((plan.root, *_programs)) or path[-3:] == ".py"
    return not (is_on_the_way or is_code)


def _tell(path: str) -> None:
    if (key := (state.test, path)) not in _told:
        _told.add(key)
        state.emit("looked", path)
