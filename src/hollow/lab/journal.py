"""Which folders of a copy were written to, so that restoring it need not look at every file."""

import sys
from collections.abc import Collection
from contextlib import suppress

lazy from inotify_simple import INotify
lazy from inotify_simple import flags as on

IN_MOVE_SELF = 0x800


class Journal:
    """Uses Linux's inotify. Elsewhere, or past its limits, every folder counts as touched."""

    def __init__(self, root: str, folders: Collection[str]) -> None:
        self._root = root
        self._folders = folders
        self._by_watch: dict[int, str] = {}
        self._inotify = None
        if sys.platform == "linux":
            with suppress(OSError):
                self._inotify = INotify()
        for folder in folders:
            self.watch(folder)

    def watch(self, folder: str) -> None:
        if self._inotify is None:
            return
        changes = on.CLOSE_WRITE | on.MODIFY | on.ATTRIB | on.CREATE | on.DELETE
        changes |= on.MOVED_FROM | on.MOVED_TO | on.DELETE_SELF | on.MOVE_SELF
        try:
            self._by_watch[self._inotify.add_watch(f"{self._root}/{folder}", changes)] = folder
        except OSError:
            self.close()

    def touched(self) -> list[str]:
        """Since the last call, parents first."""
        watches: set[int] = set()
        folder_moved = False
        while self._inotify and (events := self._inotify.read(timeout=0)):
            watches.update(event.wd for event in events)
            folder_moved |= any(event.mask & IN_MOVE_SELF for event in events)
        # An overflow has the watch -1. A moved folder takes its children's watches with it.
        if self._inotify is None or folder_moved or not watches <= self._by_watch.keys():
            return list(self._folders)
        return sorted({self._by_watch[watch] for watch in watches})

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None
