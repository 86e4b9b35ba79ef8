"""Switch pytest-cov off in forks, where nobody reads its report. It can cost more than tests do."""

from __future__ import annotations

import sys
from typing import Any

from .state import state


def leave_out(early_config: Any) -> None:
    """Before it starts."""
    options = early_config.known_args_namespace
    if not (state.plan.instrument and getattr(options, "cov_source", None)):
        return
    _notice_calls(sys, "gettrace")
    if monitoring := getattr(sys, "monitoring", None):
        _notice_calls(monitoring, "get_tool")
    if state.forked and state.plan.sheds_coverage:
        options.no_cov = True


def stop(config: Any) -> None:
    """In a fork of a process where it has started."""
    plugins = config.pluginmanager
    plugin = plugins.getplugin("_cov")
    if state.plan.sheds_coverage and plugin and plugin.cov_controller:
        plugin.cov_controller.pause()
        for name in filter(plugins.has_plugin, ("_cov", "_cov_contexts")):
            plugins.unregister(name=name)


def notice_its_fixture(items: list[Any]) -> None:
    if any("cov" in getattr(item, "fixturenames", ()) for item in items):
        state.emit("minds-coverage")


def _notice_calls(module: Any, name: str) -> None:
    """By the project, of a function that tells whether it is being traced."""
    function = getattr(module, name)

    def noticed(*arguments: Any) -> Any:
        if state.in_copy(sys._getframe(1).f_code.co_filename):
            setattr(module, name, function)
            state.emit("minds-coverage")
        return function(*arguments)

    setattr(module, name, noticed)
