"""End every process that a run started, and remove its folder."""

import os
import shutil
import stat
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from hollow.probe.wire import TRACKER


def marker(lab: Path) -> str:
    """The environment variable that a run's processes inherit; its value is their desk."""
    return "HOLLOW_LAB_" + lab.name.rpartition("-")[2].upper()


def end_processes(lab: Path, under: Path, spared: Collection[int] = ()) -> None:
    """Finds those that left their process group too: by environment, or else by folder."""
    for _ in range(10):  # a process may fork while it is being found
        strays = [pid for pid in psutil.pids() if pid not in spared and _is_ours(pid, lab, under)]
        if not strays:
            return
        for pid in strays:
            with suppress(psutil.Error):
                psutil.Process(pid).kill()


def _is_ours(pid: int, lab: Path, under: Path) -> bool:
    try:
        process = psutil.Process(pid)
        is_marked = Path(process.environ().get(marker(lab), "")).is_relative_to(under)
        # With a terminal, it is a person who is looking around the copy.
        if is_marked or (Path(process.cwd()).is_relative_to(under) and process.terminal() is None):
            return TRACKER not in " ".join(process.cmdline())
        return False
    except psutil.Error, OSError:
        return False


def remove(path: str | Path) -> None:
    """Remove anything, without following a link, even where a test took permissions away."""
    try:
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
            return
        shutil.rmtree(path)
    except FileNotFoundError:
        return
    except PermissionError:
        os.chmod(path, 0o700)
        for entry in os.scandir(path):
            remove(entry.path)
        os.rmdir(path)


def clear(lab: Path) -> None:
    end_processes(lab, lab, spared={os.getpid()})
    with suppress(OSError):
        for entry in sorted(lab.iterdir(), key=lambda entry: entry.name == "lock"):
            remove(entry)
        lab.rmdir()


if __name__ == "__main__":
    clear(Path(sys.argv[1]))
