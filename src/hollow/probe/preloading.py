"""Import the libraries that collection would, so that cold trials pay only for the project."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from .state import state

MOST_SPOILERS = 4


def preload(fork: Callable[[], int]) -> None:
    """Returns in a fork that takes this server's place. If a library spoils it, by importing the
    changed code, starting a thread or keeping a file open, the next fork does without that one."""
    modules = list(state.plan.preload)
    for _ in range(MOST_SPOILERS):
        reader, writer = os.pipe()
        if not (heir := fork()):
            _import_all(modules, writer)
            os.close(reader)
            os.close(writer)
            state.emit("server", "cold", state.pid())
            return
        os.close(writer)
        with open(reader, encoding="utf-8") as answer:
            spoiler = answer.read()
        os.waitpid(heir, 0)
        if not spoiler:
            os._exit(0)
        modules = [name for name in modules if name.partition(".")[0] != spoiler]


def _import_all(modules: list[str], answer: int) -> None:
    def blame(module: str) -> None:
        os.write(answer, module.partition(".")[0].encode())
        os._exit(1)

    before = _holdings()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for module in modules:
            state.before_loading = partial(blame, module)
            if module not in sys.modules:
                with suppress(BaseException):
                    import_module(module)
                if _holdings() != before:
                    blame(module)
    state.before_loading = None


def _holdings() -> tuple[int, int]:
    return threading.active_count(), len(os.listdir("/dev/fd"))
