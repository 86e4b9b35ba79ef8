"""Which paths outside the copy each test touches.

One that only asks whether a file exists is misled by a run that writes it, so the lab matches them.
"""

from __future__ import annotations

from .state import state

_told: set[tuple[str | None, str]] = set()


def note_write(path: str) -> None:
    state.emit("outside", path, True)


def note_look(path: str) -> None:
    """A folder that is listed ends in a slash."""
    if not state.plan.record or path.startswith(state.plan.lab) or "-packages/" in path:
        return
    if path.startswith("/") and (key := (state.test, path)) not in _told:
        _told.add(key)
        state.emit("outside", path, False)
