"""What other pytest plugins may do to a run."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

OWN = ("_pytest.", "xdist.", __package__)
ONLY_STRICTER = ("syrupy", "pytest_rerunfailures")  # these set the exit status, but never to 0


def implementing(*hooks: Any) -> Iterator[Any]:
    functions = (impl.function for hook in hooks for impl in hook.get_hookimpls())
    return (function for function in functions if not function.__module__.startswith(OWN))


def may_forgive(hooks: Any) -> bool:
    """Whether one is seen to set the exit status, perhaps for some failed tests only."""
    return any(
        "exitstatus" in getattr(getattr(function, "__code__", None), "co_names", ())
        for function in implementing(hooks.pytest_sessionfinish)
        if function.__module__ not in ONLY_STRICTER
    )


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
