"""Tell a child that is as good as a call: the test waits for it, and the probe is in it."""

from __future__ import annotations

import os
import sys

from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

WAITERS = ("run", "call")  # of subprocess


def is_awaited_python(program: object) -> bool:
    return _waiting_caller() is not None and _runs_this_python(str(program))


def is_hypothesis_asking_git(program: object) -> bool:
    """It does so once a test has failed, to shorten the paths in its report."""
    return program == "git" and (_waiting_caller() or "").startswith("hypothesis.")


def _waiting_caller() -> str | None:
    """The module that is starting a child, if it waits for it."""
    frame: FrameType | None = sys._getframe(1)
    waits = False
    while frame and frame.f_globals.get("__name__") != "subprocess":
        frame = frame.f_back
    while frame and frame.f_globals.get("__name__") == "subprocess":
        waits |= frame.f_code.co_name in WAITERS
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")) if frame and waits else None


def _runs_this_python(program: str) -> bool:
    """Itself, or a script of its environment."""
    folder = os.path.dirname(sys.executable)
    if "/" not in program and os.get_exec_path()[0] == folder:
        program = f"{folder}/{program}"
    if os.path.dirname(program) != folder or not os.path.isfile(program):
        return False
    return program.startswith(f"{folder}/python") or b"python" in state.read(program, 200)
