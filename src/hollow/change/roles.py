"""Tell source from tests, and both from code that is out of scope."""

import re
from collections.abc import Callable
from fnmatch import translate
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

lazy from pathspec import GitIgnoreSpec

from hollow.config import Config
from hollow.errors import HollowError

LANGUAGES = {".py": "python"} | dict.fromkeys(
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), "javascript"
)
OTHER_CODE_SUFFIXES = frozenset(
    ".c .cc .clj .cpp .cs .cu .dart .ex .exs .go .h .hpp .hs .java .kt .lua .m .php .pl .pyx .r "
    ".rb .rs .scala .sh .sql .svelte .swift .vue .zig".split()
)

TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "__mocks__", "__fixtures__"})
OUTER_TEST_FOLDERS = frozenset(
    {"testing", "spec", "e2e", "cypress", "unit_tests", "integration_tests"}
)
# A package may have a real module named docs or examples, so these count outside packages only.
OUTER_FOLDERS = {"doc": "docs", "docs": "docs", "example": "examples", "examples": "examples"}
OUTER_FOLDERS["dist"] = "generated code"
SKIPPED_FOLDERS = {"migrations": "migrations"} | dict.fromkeys(
    ("vendor", "_vendor", "vendored", "third_party", "node_modules"), "vendored code"
)


def _names(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs.split())))


TEST_NAMES = _names(
    "test_*.py *_test.py *_tests.py tests.py conftest.py *.test.*s *.test.*sx "
    "*.spec.*s *.spec.*sx test.*js test.ts *.e2e-spec.ts *.test-d.ts *.cy.[jt]s *.cy.[jt]sx "
    "setupTests.[jt]s jest.setup.*s vitest.setup.*s"
)
SKIPPED_NAMES = {
    "build or task script": _names(
        "setup.py noxfile.py runtests.py manage.py *.config.*s .*rc.*js "
        "[Gg]ulpfile.*s Gruntfile.js karma.conf.js"
    ),
    "examples": _names("*.stories.[jt]s *.stories.[jt]sx"),
    "generated code": _names("*_pb2.py *_pb2_grpc.py *.min.*js *.bundle.js *.d.ts *.d.[cm]ts"),
}
CONFIG_NAMES = _names(
    "hollow.toml pyproject.toml setup.cfg tox.ini tox.toml pytest.ini .pytest.ini pytest.toml "
    ".pytest.toml .coveragerc Makefile requirements*.txt package.json tsconfig*.json .mocharc.* "
    "*.config.*s setup.py noxfile.py"
)
GENERATED_HEADER = re.compile(
    rb"^\W*(@generated\b|(this (file|code|module) (is|was) )?(code |auto-?|automatically )?"
    rb"generated\b[^\n]*(\n[^\n]*)?do not (edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)


def language_of(path: str) -> str:
    return LANGUAGES[PurePosixPath(path).suffix]


def is_javascript(path: str) -> bool:
    return LANGUAGES.get(PurePosixPath(path).suffix) == "javascript"


class Role(NamedTuple):
    kind: Literal["source", "test", "out-of-scope", "other-language", "config", "other"]
    language: str | None = None
    reason: str = ""


def glob_matcher(globs: tuple[str, ...], folder: Path, root: Path) -> Callable[[str], bool]:
    """Match paths as .gitignore would, from the root or from `folder`."""
    if not globs:
        return lambda path: False
    try:
        spec = GitIgnoreSpec.from_lines(
            glob.replace("\\", "/").removeprefix("./") for glob in globs
        )
    except (ValueError, re.error) as error:
        raise HollowError("config", f"Bad glob: {error}", "Write it as in .gitignore.") from None
    prefix = f"{folder.relative_to(root).as_posix()}/" if folder.is_relative_to(root) else ""
    return lambda path: spec.match_file(path) or spec.match_file(path.removeprefix(prefix))


class Roles:
    def __init__(self, root: Path, config: Config) -> None:
        self._root = root
        self._excluded, self._named_test, self._named_source = (
            glob_matcher(getattr(config.settings, name), config.folder_of(name), root)
            for name in ("exclude", "test_glob", "source_glob")
        )

    def of(self, path: str) -> Role:
        file = PurePosixPath(path)
        language = LANGUAGES.get(file.suffix)
        if not language and file.suffix.lower() not in OTHER_CODE_SUFFIXES:
            return Role("config" if CONFIG_NAMES.match(file.name) else "other")
        if self._excluded(path):
            return Role("out-of-scope", language, "excluded by the settings")
        if self._named_test(path):
            return Role("test", language)
        if not self._named_source(path):
            if reason := self._reason_to_skip(file):
                return Role("out-of-scope", language, reason)
            if self._looks_like_test(file):
                return Role("test", language)
            if self._says_generated(file):
                return Role("out-of-scope", language, "generated code")
        return Role("source", language) if language else Role("other-language")

    def affects_verdict(self, path: str) -> bool:
        """Whether leaving this untracked file out could hide code or change what tests do."""
        role = self.of(path)
        return role.kind in ("source", "test") or bool(CONFIG_NAMES.match(PurePosixPath(path).name))

    def _looks_like_test(self, file: PurePosixPath) -> bool:
        return bool(
            TEST_NAMES.match(file.name)
            or TEST_FOLDERS.intersection(file.parent.parts)
            or OUTER_TEST_FOLDERS.intersection(self._outer_folders(file))
        )

    def _reason_to_skip(self, file: PurePosixPath) -> str | None:
        reasons = [SKIPPED_FOLDERS.get(part) for part in file.parent.parts]
        reasons += [OUTER_FOLDERS.get(part) for part in self._outer_folders(file)]
        for reason, names in SKIPPED_NAMES.items():
            is_module = reason == "build or task script" and self._is_inner(file.parent)
            if names.match(file.name) and not is_module:
                reasons.append(reason)
        return next(filter(None, reasons), None)

    def _outer_folders(self, file: PurePosixPath) -> list[str]:
        return [folder.name for folder in file.parents if not self._is_inner(folder.parent)]

    def _is_inner(self, folder: PurePosixPath) -> bool:
        return "src" in folder.parts or (self._root / folder / "__init__.py").exists()

    def _says_generated(self, file: PurePosixPath) -> bool:
        if not (self._root / file).is_file():
            return False
        with (self._root / file).open("rb") as stream:
            return bool(GENERATED_HEADER.search(stream.read(400)))
