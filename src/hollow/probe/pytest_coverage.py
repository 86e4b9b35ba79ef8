"""Leave pytest-cov out where nobody reads its report. It can cost more than the tests do."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .state import state


def leave_out(early_config: Any) -> None:
    """Only a baseline must reach a floor, since losing coverage is no kill."""
    options, plan = early_config.known_args_namespace, state.plan
    if plan.unheard and plan.instrument and getattr(options, "cov_source", None):
        is_baseline = plan.record and plan.tests is None
        if not (is_baseline and _has_floor(options)):
            options.cov_source = []


def stop(config: Any) -> None:
    """In a fork of such a baseline."""
    plugins = config.pluginmanager
    if state.plan.unheard and (plugin := plugins.getplugin("_cov")) and plugin.cov_controller:
        plugin.cov_controller.pause()
        for name in filter(plugins.has_plugin, ("_cov", "_cov_contexts")):
            plugins.unregister(name=name)


def _has_floor(options: Any) -> bool:
    if options.cov_fail_under is not None:
        return bool(options.cov_fail_under)
    with suppress(Exception):  # the plugin will tell of a broken configuration
        from coverage import Coverage

        return bool(Coverage(config_file=options.cov_config).get_option("report:fail_under"))
    return True
