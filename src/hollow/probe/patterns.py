"""Let a fork server keep the regular expressions that its trials compile.

Compiling one can cost more than the tests that use it, and no test can tell who did.
"""

from __future__ import annotations

import os
import re
import warnings
from contextlib import suppress
from typing import Any

from . import wire
from .state import state

_inherited: set[Any] = set()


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
