"""Each trial starts with an empty temp folder, where start-up may have made something."""

from __future__ import annotations

import os
from contextlib import suppress

from . import wire
from .state import state


def made() -> tuple[dict[str, int], list[str]]:
    """The mode of each folder, parents first, and the paths of all else."""
    folders, others = {}, []
    waiting = list(filter(os.path.isdir, [f"{state.desk}/tmp"]))
    while waiting:
        for entry in list(os.scandir(waiting.pop())):
            if wire.is_a_tools_own(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders[entry.path] = entry.stat().st_mode & 0o777
                waiting.append(entry.path)
            else:
                others.append(entry.path)
    return folders, others


def working_folder() -> str | None:
    """If it is one of them."""
    with suppress(OSError):
        if f"{(folder := os.getcwd())}/".startswith(f"{state.desk}/tmp/"):
            return folder
    return None


def make_again(folders: dict[str, int], working: str | None) -> None:
    for path, mode in folders.items():
        os.makedirs(path, mode, exist_ok=True)
    if working:
        os.makedirs(working, exist_ok=True)
        os.chdir(working)
