"""What other pytest plugins may do to a run."""

from __future__ import annotations

import atexit
import os
import re
import sys
from types import ModuleType
from typing import Any

from .state import state

OWN = ("_pytest.", "xdist.", "__channelexec__", __package__)  # the third is xdist's worker
CLOSING_HOOKS = ("cmdline_main", "sessionfinish", "terminal_summary", "unconfigure")
SETS_EXIT = re.compile(rb"(?<!\bself)\.exitstatus *=[^=]|\.exit\(.*returncode *= *0")
ONLY_STRICTER = ("pytest_rerunfailures",)  # it sets the exit status, but never to 0


def report(hooks: Any, exit_handlers: int) -> None:
    """`exit_handlers` is how many there were before the project was imported."""
    closing = _implementing(hooks, *CLOSING_HOOKS)
    lenient = (hook for hook in closing if hook.__module__ not in ONLY_STRICTER)
    files = {hook.__code__.co_filename for hook in lenient if hasattr(hook, "__code__")}
    is_projects_own = any(map(state.in_copy, files))
    if is_projects_own:  # it may leave the work to another of the project's modules
        modules = (module for module in list(sys.modules.values()) if type(module) is ModuleType)
        files.update(filter(state.in_copy, (str(vars(each).get("__file__")) for each in modules)))
    facts = {
        "own-loop": _implementing(hooks, "runtestloop"),
        "may-have-last-word": closing or atexit._ncallbacks() > exit_handlers,
        "may-object": may_object(hooks),
        "own-closing-hook": is_projects_own,
        "may-forgive": any(map(_sets_exit_status, files)),
    }
    for flag in filter(facts.get, facts):
        state.emit(flag)


def may_object(hooks: Any) -> bool:
    """To a run whose tests all passed, as a check for leaks or unused snapshots does."""
    return bool(_implementing(hooks, "sessionfinish"))


def _implementing(hooks: Any, *names: str) -> list[Any]:
    impls = (impl for name in names for impl in getattr(hooks, f"pytest_{name}").get_hookimpls())
    return [impl.function for impl in impls if not impl.function.__module__.startswith(OWN)]


def _sets_exit_status(file: str) -> bool:
    """It may do so for some failed tests only, as in a quarantine."""
    return os.path.isfile(file) and bool(SETS_EXIT.search(state.read(file)))


def spare_idle_server(config: Any) -> None:
    """Wherever xdist is installed, pytest-rerunfailures starts a thread to wait for its workers.
    No process with a thread can serve forks."""
    has_workers = hasattr(config, "workerinput") or config.getoption("dist", "no") != "no"
    if (plugin := sys.modules.get("pytest_rerunfailures")) and not has_workers:
        vars(plugin)["HAS_PYTEST_HANDLECRASHITEM"] = False


def shuffles_by_chance(config: Any) -> bool:
    """Whether pytest-randomly or pytest-random-order is about to draw a seed for the order."""
    options = vars(config.option)

    def is_default(name: str) -> bool:
        return str(options.get(name, "default")).startswith("default")

    if not (is_default("randomly_seed") and is_default("random_order_seed")):
        return False
    has_bucket = not is_default("random_order_bucket")
    return has_bucket or any(map(options.get, ("randomly_reorganize", "random_order_enabled")))
