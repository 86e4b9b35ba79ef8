"""A Python project's tests on one side of a change."""

import builtins
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from posixpath import basename, dirname

from hollow.change.sides import Side
from hollow.errors import HollowError
from hollow.languages.python.shapes.collector import Collector
from hollow.languages.python.shapes.modules import (
    WORD,
    Project,
    stem_of,
)
from hollow.languages.python.shapes.selection import (
    CONFIG_FILES,
    Ambient,
    Selection,
    options_in,
)
from hollow.languages.shapes import Test
from hollow.model import bytes_of

DEFINED = re.compile(r"^([ \t]*)(?:async def|def|class)[ \t]+(\w+)|^(\w+)[ \t]*[:=]", re.MULTILINE)
CLASS = re.compile(r"^[ \t]*class (\w+)\(([^)]*)\)", re.MULTILINE)


class Suite:
    def __init__(self, side: Side, is_test: Callable[[str], bool]) -> None:
        self._side = side
        self._project = Project(side, is_test)
        self._selection = cache(lambda folder: Selection(side, folder))
        self._ambient = cache(Ambient)

    def affected(self, touched: Collection[str], other: Side) -> set[str]:
        project, side = self._project, self._side
        found = {path for path in touched if path.endswith(".py") and path in side.paths}
        found = set(filter(project.supports_tests, found))
        folders = {
            dirname(path)
            for path in touched
            if basename(path) in CONFIG_FILES and _options(side, path) != _options(other, path)
        }
        everything = list(filter(project.is_test, project.paths))
        fresh = set(found)
        while fresh:  # each round adds the files that import those of the last
            folders |= {dirname(path) for path in fresh if basename(path) == "conftest.py"}
            stems = "|".join(re.escape(stem_of(path)) for path in fresh)
            names = (
                rf"(?:import|from|plugins)\b[^\n]*\b(?:{stems})\b|^\s*\W?[\w.]*\b(?:{stems})\W?,"
            )
            naming = re.compile(bytes_of(names), re.M)
            fresh = {
                path
                for path in everything
                if path not in found and _mentions(side.read(path), fresh, naming)
            }
            found |= fresh
        prefixes = tuple(f"{folder}/".lstrip("/") for folder in folders)
        return found | {path for path in everything if path.startswith(prefixes)}

    def tests(self, path: str) -> list[Test]:
        if path not in self._side.paths or not self._project.is_test(path):
            return []
        selection = self._selection(dirname(path))
        try:
            module = self._project.module(path)
            ambient = [self._ambient(each) for each in module.providers]
            return list(Collector(module, selection, ambient).tests())
        except HollowError:
            if selection.names_file(path) or basename(path).startswith(("test", "conftest")):
                raise
            return []  # sample input, which need not be Python

    def definitions(self, path: str) -> Iterator[tuple[str, str]]:
        if path in self._side.paths:
            yield "", stem_of(path)
        outer = ""
        for indent, name, constant in DEFINED.findall(self._side.text(path)):
            outer = outer if indent else name
            yield outer if indent else "", name or constant

    def ancestors(self, name: str) -> set[str]:
        found, waiting = {"object"}, [name.rpartition(".")[2]]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                standard = getattr(getattr(builtins, each, None), "__mro__", ())
                waiting += self._bases.get(each) or [kind.__name__ for kind in standard]
        return (
            found | {name, "BaseException"} | (set() if name == "BaseException" else {"Exception"})
        )

    @cached_property
    def _bases(self) -> dict[str, list[str]]:
        classes = (
            each for path in self._project.paths for each in CLASS.findall(self._side.text(path))
        )
        return {name: WORD.findall(bases) for name, bases in classes}


def _options(side: Side, path: str) -> object:
    return options_in(side, path) if path in side.paths else None


def _mentions(content: bytes, paths: set[str], naming: re.Pattern[bytes]) -> bool:
    return any(bytes_of(stem_of(path)) in content for path in paths) and bool(
        naming.search(content)
    )
