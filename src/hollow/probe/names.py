"""Give a test the same id in every process of a lab."""

from __future__ import annotations

import os
from contextlib import suppress

from . import wire
from .state import state

_aliases: dict[str, str] = {}


def portable(test_id: str) -> str:
    """A parameter may hold the copy's path, or be renamed by `agree_on`."""
    name = test_id.replace(state.plan.copy, state.plan.root)
    return _aliases.get(name, name)


def may_be_another(name: str) -> bool:
    """Collected apart from the rest, it may have parameters that the whole command never gives."""
    return state.forked != "warm" and state.plan.tests is not None and name in _aliases.values()


def agree_on(test_ids: list[str]) -> list[str]:
    """Where parameters hold a clock or an address, take the ids that were collected first.
    Returns those."""
    first: list[str] = []
    if state.plan.keep_going:
        return first  # these tests may be another version's
    names, path = [portable(test_id) for test_id in test_ids], f"{state.plan.lab}/ids"
    with suppress(OSError):
        if state.plan.record:
            state.write(draft := f"{state.desk}/ids", wire.pack(names))
            with suppress(FileExistsError):
                os.link(draft, path)
        first = wire.unpack(state.read(path))[0][0]
        if new := _by_function(names, first):
            gone = _by_function(first, names)
            for function, rows in new.items():
                if len(rows) == len(gone.get(function, ())):
                    _aliases.update(zip(rows, gone[function]))
    return first


def _by_function(names: list[str], but: list[str]) -> dict[str, list[str]]:
    known = set(but)
    found: dict[str, list[str]] = {}
    for name in names:
        if name not in known:
            found.setdefault(name.partition("[")[0], []).append(name)
    return found
