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
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__") != "subprocess":
        frame = frame.f_back
    while frame and frame.f_globals.get("__name__") == "subprocess":
        if frame.f_code.co_name in WAITERS:
            return _runs_this_python(str(program))
        frame = frame.f_back
    return False


def _runs_this_python(program: str) -> bool:
    """Itself, or a script of its environment."""
    folder = os.path.dirname(sys.executable)
    if "/" not in program and os.get_exec_path()[0] == folder:
        program = f"{folder}/{program}"
    if os.path.dirname(program) != folder or not os.path.isfile(program):
        return False
    return program.startswith(f"{folder}/python") or b"python" in state.read(program, 200)
