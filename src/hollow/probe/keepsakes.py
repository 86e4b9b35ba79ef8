"""Put back the files that a forked detour overwrote or removed, since the next one needs them."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from . import wire
from .state import state

_noted: list[str] = []


def keep(path: str) -> None:
    """In the fork, just before the change."""
    is_noted = any(f"{path}/".startswith(f"{other}/") for other in _noted)
    if is_noted or "/__pycache__" in path or not _is_the_tests_own(path):
        return
    _noted.append(path)
    if os.path.exists(path):
        place = f"{state.desk}/kept/{len(_noted):06}"
        os.makedirs(place)
        _copy(path, f"{place}/content")
        state.write(f"{place}/path", wire.pack(path))


def put_back() -> None:
    """In the suite's process, once the fork has ended. The earliest version goes last."""
    folder = f"{state.desk}/kept"
    if not os.path.isdir(folder):
        return
    for name in sorted(os.listdir(folder), reverse=True):
        with suppress(OSError):
            [path], _ = wire.unpack(state.read(f"{folder}/{name}/path"))
            if _is_the_tests_own(path):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                _copy(f"{folder}/{name}/content", path)
    shutil.rmtree(folder, ignore_errors=True)


def _is_the_tests_own(path: str) -> bool:
    """Not by way of a link, which a mutant may have pointed anywhere."""
    is_inside = path.startswith((f"{state.plan.copy}/", f"{state.desk}/tmp/"))
    return is_inside and os.path.realpath(path) == path


def _copy(source: str, destination: str) -> None:
    if os.path.isdir(source):
        shutil.copytree(source, destination, symlinks=True, dirs_exist_ok=True)
    elif os.path.isfile(source):
        shutil.copy2(source, destination)
