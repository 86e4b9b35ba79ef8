"""Send imports of the user's tree to the copy, and tell the lab where modules came from."""

from __future__ import annotations

import os
import sys

from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"

outside_modules: dict[str, str] = {}  # each one's file, in the order of import
_real_folders: dict[str, str] = {}


def install(after_import: dict[str, Callable[[ModuleType], None]]) -> None:
    sys.meta_path.insert(0, Redirector(after_import))
    for name, callback in after_import.items():
        if name in sys.modules:
            callback(sys.modules[name])


def take_the_lead() -> None:
    """Undo what the environment's .pth files did to point imports at the user's tree."""
    sys.path[:] = map(redirected, sys.path)
    sys.meta_path.sort(key=lambda finder: not isinstance(finder, Redirector))


def redirected(path: str) -> str:
    """The copy's counterpart of a path in the user's tree; any other path as it is."""
    if not os.path.isabs(path):
        return path
    folder, name = os.path.split(path) if path.endswith(".py") else (path, "")
    if folder not in _real_folders:
        _real_folders[folder] = os.path.realpath(folder)
    real, plan = f"{_real_folders[folder]}/{name}", state.plan
    if not real.startswith(plan.root + "/") or real.startswith(plan.shared):
        return path
    return (plan.copy + real[len(plan.root) :]).rstrip("/")


class Redirector:
    """Asks the other finders, then corrects their answer: editable installs have their own."""

    def __init__(self, after_import: dict[str, Callable[[ModuleType], None]]) -> None:
        self._after_import = after_import
        self._asking: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self._asking:
            return None  # another finder that delegates has come back to us
        self._asking.add(name)
        try:
            later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
            for finder in later:
                if not hasattr(finder, "find_spec"):
                    return None  # only the import system knows the old protocol
                spec = finder.find_spec(name, path, target)
                if spec is not None:
                    return self._corrected(spec)
            return None
        finally:
            self._asking.discard(name)

    def _corrected(self, spec: ModuleSpec) -> ModuleSpec:
        folders = list(spec.submodule_search_locations or ())
        if folders != (moved := [redirected(folder) for folder in folders]):
            spec.submodule_search_locations = moved
        if spec.has_location and spec.origin:
            self._relocate(spec, spec.origin)
        if spec.name in self._after_import:
            spec.loader = Notifying(spec.loader, self._after_import[spec.name])  # type: ignore[assignment]
        return spec

    def _relocate(self, spec: ModuleSpec, found: str) -> None:
        origin = redirected(found) if found.endswith(".py") else found
        if origin != found:
            spec.origin, spec.cached = origin, None
            if hasattr(spec.loader, "path"):
                vars(spec.loader)["path"] = origin
        if spec.name in state.plan.modules and os.path.dirname(origin) + "/" != STANDARD_LIBRARY:
            state.emit("origin", spec.name, origin)
        if not origin.startswith(state.plan.lab):
            outside_modules[spec.name] = origin


class Notifying:
    """Stands in for a loader until its module has run."""

    def __init__(self, loader: Any, callback: Callable[[ModuleType], None]) -> None:
        self._loader, self._callback = loader, callback

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._callback(module)
