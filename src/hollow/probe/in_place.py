"""Detours for a suite that holds what no fork can share, such as a database or a thread.

The killer is listed once more for each of its mutants, and runs with that one swapped in. A mutant
may leave anything behind, so such a run is good for nothing else.
"""

from __future__ import annotations

from . import detours, swap
from .state import state

_under_way: list[tuple[str, str, str]] = []  # the mutant, its file, and where events go after it


def listed(tests: list[str]) -> list[str]:
    return [name for name in tests for _ in range(1 + len(state.plan.detours.get(name, ())))]


def take(test: str) -> None:
    if not (waiting := state.plan.detours.get(test)):
        return
    name, file, line, start, end, replacement, _ = waiting.pop(0)
    original = state.plan.unedited[file]
    source = original[:start] + replacement + original[end:]
    if file not in state.loaded or not swap.swap(file, line, source):
        swap.undo()
        name, source = "", original  # what is imported from the disk could not be taken out again
    detours.put_on_disk(file, source)
    _under_way.append((name, file, state.plan.events))
    state.plan.events, state.on_detour = "", True


def end(*, failed: bool) -> None:
    name, file, state.plan.events = _under_way.pop()
    swap.undo()
    detours.put_back(file)
    state.on_detour = False
    state.emit("detour", name, failed)
