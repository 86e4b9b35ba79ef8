"""Compile each regular expression once: fork servers keep them, and all share the slow ones.

Compiling one can cost more than the tests that use it, and no test can tell who did.
"""

from __future__ import annotations

import os
import re
import sys
import warnings
from contextlib import suppress
from typing import Any

from . import loading, wire
from .state import state

SLOW_S = 0.002

_inherited: set[Any] = set()


def share_slow_ones() -> None:
    """Parsing is left alone, since that is the step which warns."""
    compiler = vars(sys.modules.get("re._compiler") or sys.modules["sre_compile"])
    generate = compiler["_code"]

    def shared(parsed: Any, flags: int) -> list[int]:
        def generated() -> tuple[int, ...]:
            return tuple(map(int, generate(parsed, flags)))

        source = ascii((parsed, parsed.state.flags, flags)).encode()
        return list(loading.stored("", source, sys.version, generated, if_over_s=SLOW_S))

    if generate.__module__ != __name__:
        compiler["_code"] = shared


def _cached() -> set[Any]:
    return set(vars(re)["_cache"])


def leave_for_server() -> None:
    """Called in a trial, as it ends."""
    with suppress(Exception):  # a test may have left anything mocked
        if new := [key[1:] for key in _cached() - _inherited if key[0] in (str, bytes)]:
            state.write(f"{state.desk}/patterns", wire.pack(new))


def adopt() -> None:
    """Called in the server, between trials."""
    with suppress(OSError), warnings.catch_warnings():
        warnings.simplefilter("error")  # one that warns must do so again in the test
        for batch in wire.unpack(state.read(f"{state.desk}/patterns"))[0]:
            for pattern, flags in batch:
                with suppress(Warning):
                    re.compile(pattern, flags)
        os.unlink(f"{state.desk}/patterns")
    _inherited.update(_cached())
