"""Have pytest rewrite the assertions of each test file once for the whole lab."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion import rewrite

from . import loading
from .state import state


class Bytecode:
    def __init__(self, config: Any) -> None:
        self._config = config
        self._read_pyc = rewrite._read_pyc
        self._ahead: list[Path] = []  # test files that are about to be imported
        vars(rewrite)["_read_pyc"] = self._read

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        outcome = yield
        if state.plan.record and state.plan.tests == [] and not outcome.excinfo:
            modules = (node for node in outcome.get_result().result if type(node) is pytest.Module)
            self._ahead += (Path(getattr(node, "path", None) or node.fspath) for node in modules)

    def _read(self, source: Any, *arguments: Any) -> CodeType | None:
        if code := self._read_pyc(source, *arguments):
            loading.fix_file_name(code, str(source))  # it names the user's tree
            return code
        self._meet_the_baseline()
        return self._rewritten(source)

    def _meet_the_baseline(self) -> None:
        """It rewrites the same files at the same time, so start from the other end."""
        while self._ahead:
            source = self._ahead.pop()
            if not (rewrite.get_cache_dir(source) / (source.stem + rewrite.PYC_TAIL)).exists():
                self._rewritten(source)

    def _rewritten(self, source: Any) -> CodeType | None:
        return loading.shared(
            str(source),
            f"pytest {pytest.__version__}",
            lambda: rewrite._rewrite_test(source, self._config)[-1],
        )
