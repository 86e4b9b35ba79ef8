"""Shared memory and semaphores, which outlast the process that made them."""

from __future__ import annotations

from . import audit, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

RANDOM_NAME = "/psm_"
CALL_SETSID = 15  # its place among the arguments of fork_exec


def notice_chosen_names(module: ModuleType) -> None:
    """Another worker's tests would choose the same, and no audit event tells."""
    shm_open = module.shm_open

    def noticed(name: str, *arguments: Any, **options: Any) -> Any:
        if not name.startswith(RANDOM_NAME):
            audit.note_shared_resource()
        return shm_open(name, *arguments, **options)

    vars(module)["shm_open"] = noticed


def spare_tracker(_: ModuleType) -> None:
    """Start it outside the process group that the lab kills, so that it can clear up."""
    module = __import__("_posixsubprocess")
    fork_exec = module.fork_exec

    def start(*arguments: Any) -> Any:
        if wire.TRACKER in str(arguments[0]):
            arguments = (*arguments[:CALL_SETSID], True, *arguments[CALL_SETSID + 1 :])
        return fork_exec(*arguments)

    vars(module)["fork_exec"] = start
