"""What other pytest plugins may do to a run."""

from __future__ import annotations

import atexit
import os
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .state import state

OWN = ("_pytest.", "xdist.", __package__)
CLOSING_HOOKS = ("cmdline_main", "sessionfinish", "terminal_summary", "unconfigure")
SETS_EXIT = re.compile(rb"(?<!\bself)\.exitstatus *=[^=]|\.exit\(.*returncode *= *0")
ONLY_STRICTER = ("pytest_rerunfailures",)  # it sets the exit status, but never to 0


def implementing(*hooks: Any) -> Iterator[Any]:
    functions = (impl.function for hook in hooks for impl in hook.get_hookimpls())
    return (function for function in functions if not function.__module__.startswith(OWN))


def _closing(hooks: Any) -> Iterator[Any]:
    return implementing(*(getattr(hooks, f"pytest_{name}") for name in CLOSING_HOOKS))


def may_have_last_word(hooks: Any, exit_handlers: int) -> bool:
    """Otherwise a failed test is sure to fail the process."""
    return any(_closing(hooks)) or atexit._ncallbacks() > exit_handlers


def may_forgive(hooks: Any) -> bool:
    """Whether one sets the exit status, perhaps for some failed tests only, as in a quarantine."""
    lenient = (hook for hook in _closing(hooks) if hook.__module__ not in ONLY_STRICTER)
    files = {hook.__code__.co_filename for hook in lenient if hasattr(hook, "__code__")}
    if any(map(state.in_copy, files)):  # it may leave that to another of the project's modules
        modules = (module for module in list(sys.modules.values()) if type(module) is ModuleType)
        files.update(filter(state.in_copy, (str(vars(each).get("__file__")) for each in modules)))
    return any(SETS_EXIT.search(state.read(file)) for file in files if os.path.isfile(file))


def spare_idle_server(config: Any) -> None:
    """Wherever xdist is installed, pytest-rerunfailures starts a thread to wait for its workers.
    No process with a thread can serve forks."""
    has_workers = hasattr(config, "workerinput") or config.getoption("dist", "no") != "no"
    if (plugin := sys.modules.get("pytest_rerunfailures")) and not has_workers:
        vars(plugin)["HAS_PYTEST_HANDLECRASHITEM"] = False


def skip_coverage(early_config: Any) -> None:
    """pytest-cov's report on a few tests costs far more than they do."""
    if hasattr(options := early_config.known_args_namespace, "no_cov"):
        options.no_cov = True
