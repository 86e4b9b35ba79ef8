"""Keep pytest from collecting what a narrow trial will not run."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from .state import state


class FileFilter:
    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        files, name = state.plan.files, state.in_copy(str(collection_path))
        if files is None or name is None or name.endswith("__init__.py"):
            return None
        return None if any(f"{file}/".startswith(f"{name}/") for file in files) else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[Any] | None:
        """Making the rows of parametrised tests is most of what collecting a file costs."""
        if not state.plan.tests or state.plan.serve or not collector.funcnamefilter(name):
            return None
        is_named = any("::" in str(argument) for argument in collector.config.args)
        return None if is_named or name in self._planned_names else []

    @cached_property
    def _planned_names(self) -> set[str]:
        paths = (test.partition("[")[0] for test in state.plan.tests or ())
        return {name for path in paths for name in path.split("::")}
