"""Start the probe, before the process runs any of the project's code."""

from __future__ import annotations

import os
import sys

from . import audit, imports, loading, scripts, shared_memory, wire
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def start(desk: str) -> None:
    # Both an environment and PYTHONPATH lead here, and hollow may itself be running under hollow.
    if not hasattr(sys, "_hollow_desk"):
        vars(sys)["_hollow_desk"] = state.desk = desk
        state.load_plan()
        state.emit("process", _arguments())
        os.register_at_fork(after_in_child=state.after_fork)
        loading.install()
        imports.install(
            {
                "_pytest.config": _observe_pytest,
                "_posixshmem": shared_memory.notice_chosen_names,
                "multiprocessing.resource_tracker": shared_memory.spare_tracker,
                "runpy": scripts.count_in_run_path,
                "unittest.runner": _observe_unittest,
                "unittest.loader": _filter_discovery,
                "coverage.inorout": _hide_from_coverage,
                "coverage.results": _lift_coverage_floor,
            }
        )
        audit.install()
        scripts.install()
    if state.desk == desk:
        imports.take_the_lead()


def finish(own_folder: str) -> None:
    """Called by our sitecustomize, the last thing that the interpreter runs before the program."""
    _run_next_sitecustomize(own_folder)
    if state.plan.fork_at_start == _arguments():
        from . import server

        server.offer("cold")
        if not state.forked and server.was_offered("warm"):
            os._exit(1)  # that was all that this run was for


def _arguments() -> str:
    words = getattr(sys, "orig_argv", ["", *sys.argv])[1:]
    return " ".join(words).replace(state.desk, "")[:500]


def _run_next_sitecustomize(own_folder: str) -> None:
    """Ours hides the interpreter's or the project's own."""
    sys.path[:] = [entry for entry in sys.path if entry != own_folder]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def _observe_pytest(module: ModuleType) -> None:
    get_config = module.get_config
    if os.environ.get(wire.HASH_SEED, "") == state.plan.hash_seed:
        del os.environ[wire.HASH_SEED]

    def get_observed_config(*arguments: object, **options: object) -> object:
        from . import pytest_plugin

        config = get_config(*arguments, **options)
        pytest_plugin.attach(config)
        return config

    vars(module)["get_config"] = get_observed_config


def _observe_unittest(module: ModuleType) -> None:
    run = module.TextTestRunner.run

    def observed_run(runner: object, test: object) -> object:
        from . import unittest_runner

        return unittest_runner.run_observed(run, runner, test)

    module.TextTestRunner.run = observed_run


def _filter_discovery(module: ModuleType) -> None:
    matches = module.TestLoader._match_path

    def matches_plan(loader: object, name: str, path: str, pattern: str) -> bool:
        files, nested = state.plan.files, os.path.exists(f"{state.desk}/{wire.SESSION_CLAIM}")
        wanted = files is None or nested or state.in_copy(os.path.abspath(path)) in files
        return wanted and matches(loader, name, path, pattern)

    module.TestLoader._match_path = matches_plan


def _hide_from_coverage(module: ModuleType) -> None:
    """By default it measures all that is not installed, which would take in the probe."""
    reason_to_skip = module.InOrOut.check_include_omit_etc
    own_folder = os.path.dirname(os.path.realpath(__file__)) + "/"

    def skipping_the_probe(rules: object, path: str, frame: object) -> object:
        is_own = path.startswith(own_folder)
        return "is hollow's probe" if is_own else reason_to_skip(rules, path, frame)

    module.InOrOut.check_include_omit_etc = skipping_the_probe


def _lift_coverage_floor(module: ModuleType) -> None:
    """Losing coverage is not the same as a test noticing."""
    should_fail_under = module.should_fail_under

    def unless_lifted(*arguments: object, **options: object) -> bool:
        return should_fail_under(*arguments, **options) and not state.plan.lift_coverage_floor

    # A project that ships coverage.py itself must get its own function.
    if not state.in_copy(module.__file__ or ""):
        vars(module)["should_fail_under"] = unless_lifted
