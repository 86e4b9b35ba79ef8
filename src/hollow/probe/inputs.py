"""Which files and folders a baseline depends on, so that its answer is not reused past a change."""

from __future__ import annotations

import atexit
import os
import sys

from . import imports, outside
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

DEVICES = ("/dev/null", "/dev/tty", "/dev/fd", "/dev/std", "/dev/urandom", "/proc/", "/sys/")
PATH_LIBRARIES = ("glob", "os", "pathlib")
LISTS_FOR_CODE = ("_pytest", "unittest", "importlib", "_frozen_importlib_external")

_born = state.now()
_read: set[str] = set()
_listed: set[str] = set()
_missing: list[Any] = []


def install() -> None:
    atexit.register(report)
    if state.plan.instrument:
        _note_lookups()


def absolute(path: Any) -> str:
    return "/dev/fd" if isinstance(path, int) else os.path.abspath(os.fsdecode(path or "."))


def note_read(path: str) -> None:
    if state.is_offshoot and state.plan.record and path not in _read:
        state.emit("inputs", [path], [])  # a pool's worker ends with no clean-up
    _read.add(path)


def note_listing(path: Any) -> None:
    caller = sys._getframe(2)
    while caller.f_back and package_of(caller) in PATH_LIBRARIES:
        caller = caller.f_back
    if state.plan.record and package_of(caller) not in LISTS_FOR_CODE:
        _listed.add(absolute(path))
        outside.note_look(path, lists=True)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


class _Noting:
    """Not a function, so that a class which stores it does not get a method."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self.__name__ = self.__qualname__ = function.__name__
        self.__doc__ = function.__doc__

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        outside.note_look(path)
        try:
            answer = self.__wrapped__(path, *arguments, **options)
        except FileNotFoundError:
            _missing.append(path)
            raise
        if answer is False:
            _missing.append(path)
        return answer


def _note_lookups() -> None:
    """Asking whether a file exists raises no audit event, yet makes the answer an input."""
    sets = (
        os.supports_fd,
        os.supports_dir_fd,
        os.supports_follow_symlinks,
        os.supports_effective_ids,
    )
    for name in filter(vars(os).get, ("stat", "lstat", "statx", "access")):
        original = getattr(os, name)
        noting = _Noting(original)
        setattr(os, name, noting)
        for supported in sets:
            if original in supported:
                supported.add(noting)


def report() -> None:
    paths = {sys.executable, *sys.path, *imports.outside_modules.values()}
    state.emit("hits", state.tally.take())  # for their counts
    state.emit("lived", state.now() - _born)
    read = _read.union(map(absolute, [*paths, *_missing]))
    state.emit(
        "inputs", *([p for p in found if not p.startswith(DEVICES)] for found in (read, _listed))
    )
