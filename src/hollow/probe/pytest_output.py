"""Spare pytest the work of describing a run to nobody."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from _pytest.capture import FDCapture


def skip_traceback(item: Any) -> None:
    """Only for a fork that ends before any plugin reports."""
    item._repr_failure_py = lambda *_, **__: "failed"


def render_plainly(config: Any) -> None:
    """pytest's own style of traceback parses every file in it."""
    config.option.tbstyle = "native"
    terminal = config.pluginmanager.getplugin("terminalreporter")

    def note_interrupt(excinfo: Any) -> None:
        terminal._keyboardinterrupt_memo = excinfo.getrepr(style="native")

    _replace(config.hook.pytest_keyboard_interrupt, "_pytest.terminal", note_interrupt)


def skip_empty_captures() -> None:
    """Reading and truncating two empty files, three times a test, is an eighth of a quick one."""
    snap = FDCapture.snap

    def snap_if_written(capture: Any) -> str:
        stream = capture.tmpfile
        return snap(capture) if stream.closed or stream.buffer.seek(0, 2) else ""

    FDCapture.snap = snap_if_written  # type: ignore[method-assign,assignment]


def hush_passing_tests(config: Any) -> None:
    """Printing a dot costs a sixth of a quick test."""
    terminal = config.pluginmanager.getplugin("terminalreporter")
    if type(terminal).__module__ != "_pytest.terminal":
        return

    def log(report: Any) -> None:
        if report.passed:
            terminal.stats.setdefault("passed" if report.when == "call" else "", []).append(report)
        else:
            terminal.pytest_runtest_logreport(report)

    _replace(config.hook.pytest_runtest_logreport, "_pytest.terminal", log)
    _replace(config.hook.pytest_runtest_logstart, "_pytest.terminal", lambda *_: None)


def _replace(hook: Any, module: str, function: Callable[..., None]) -> None:
    for impl in hook.get_hookimpls():
        if impl.function.__module__ == module:
            impl.function = function
