"""Tests as plain data. A language's `shapes.suite` module reads them; the gates compare them."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cache, partial
from importlib import import_module
from posixpath import basename, splitext
from typing import Literal, Protocol, cast

from msgspec import UNSET, Struct

from hollow.change.reader import Change
from hollow.change.roles import LANGUAGES, TEST_NAMES, Roles
from hollow.change.sides import Side, Sides, sides_of
from hollow.errors import HollowError
from hollow.model import Unjudged

READ_LANGUAGES = ("python", "javascript")  # those that have a `shapes.suite` module
JAVASCRIPT_CONFIG = re.compile(
    r"package\.json|(?:jest|vitest|vite)\.config\.\w+|\.mocharc(?:\.\w+)?"
)

Relation = Literal[
    "same",  # the very object
    "equal",
    "raises",
    "other",  # an assertion function that hollow cannot see into
    "contains",
    "lacks",
    "one-of",
    "above",
    "below",
    "type",
    "differs",
    "truthy",
    "falsy",
    "either",
    "runs",  # only that no exception escapes
]
Flaw = Literal["always-true", "unreachable", "swallowed", "mocked", "skipped"]


class Check(Struct, frozen=True):
    """One claim about one value.

    `subject` and `expected` are code in a normal form: variables, helpers, fixtures and parameter
    rows are replaced by what they stand for, so two spellings of a claim give the same text.
    """

    subject: str
    relation: Relation
    expected: str = ""
    value: object = UNSET  # `expected` itself, where it is a literal
    slack: float = 0  # the tolerance, the wildcards in `expected`, or 1 for an inclusive bound
    accepts: frozenset[str] = frozenset()  # the alternatives of raises, type and one-of
    parts: tuple[Check, ...] = ()  # the same claim, element by element
    flaw: Flaw | None = None  # why it cannot fail on wrong code
    conditions: frozenset[str] = frozenset()  # what must hold for it to be reached
    history: Hashable = None  # equal for two checks that come after the same steps
    row: str = ""  # the parameter row or loop element that it is made for
    helper: str = ""  # the function that holds it, if not the test
    ambient: bool = False  # made by set-up or tear-down that the test did not ask for
    file: str = ""
    line: int = 0
    code: str = ""  # as written

    @property
    def claim(self) -> tuple[str, Relation, str, float]:
        return self.subject, self.relation, self.expected, self.slack


class Off(Struct, frozen=True):
    """Something that keeps a test from running or from failing."""

    kind: Literal["skipped", "xfailed", "uncollected"]
    cause: str  # completes "is skipped: ..."
    file: str
    line: int
    condition: str = ""  # empty if it always applies


class Shape(Struct, frozen=True):
    """What a test does."""

    checks: tuple[Check, ...]
    offs: tuple[Off, ...]
    uses: frozenset[str]  # the names of the code that it exercises
    helpers: frozenset[str]  # the functions of the tests' own that it goes through
    syntax: Hashable  # equal for two tests that differ only in layout and comments

    @property
    def disabled(self) -> Off | None:
        return next((off for off in self.offs if not off.condition), None)

    @property
    def vacuity(self) -> Literal["no-assertion", "always-true"] | None:
        """Why the test asserts nothing about any code, if that can be read off it."""
        own = (check for check in self.checks if not check.ambient)
        flaws = {check.flaw for check in own if check.relation != "runs"}
        if flaws & {None, "mocked", "skipped"}:
            return None
        return "always-true" if "always-true" in flaws else "no-assertion"


class Test(Struct, frozen=True):
    """A test, or something that was meant as one and is not collected."""

    id: str  # as its runner names it, from the repository's root and without a parameter row
    file: str
    name: str
    line: int
    lines: range  # with its decorators
    fingerprint: Hashable  # equal on both sides of a change only if its shape is too
    collected: bool
    shape: Callable[[], Shape]  # costs far more than the rest, and is cached


class Suite(Protocol):
    """One language's tests on one side of a change."""

    def affected(self, touched: Collection[str], other: Side) -> set[str]:
        """The files whose tests may be different on the `other` side."""

    def tests(self, path: str) -> list[Test]:
        """Raises HollowError for a file that cannot be read."""

    def definitions(self, path: str) -> Iterable[tuple[str, str]]:
        """The names that a source file defines, its own included, each after its class or ""."""

    def ancestors(self, name: str) -> set[str]:
        """A class and all that it inherits from."""


def languages_of(paths: Collection[str]) -> list[str]:
    """Those whose tests these files may bear on. No other language's reader need be loaded."""
    has_javascript = any(
        LANGUAGES.get(splitext(path)[1]) == "javascript"
        or JAVASCRIPT_CONFIG.fullmatch(basename(path))
        for path in paths
    )
    return [name for name in READ_LANGUAGES if name != "javascript" or has_javascript]


def holds_tests(roles: Roles, path: str) -> bool:
    """Migrations and examples are not mutated, but their tests are tests like any other."""
    role = roles.of(path)
    beside = role.reason in ("migrations", "examples", "docs") and TEST_NAMES.match(basename(path))
    return role.kind == "test" or bool(beside)


class Suites:
    """A language's tests on both sides of a change. `after.tests(path)` reads any one file."""

    def __init__(self, change: Change, language: str, sides: Sides | None = None) -> None:
        sides = sides or sides_of(change)
        reader = import_module(f"hollow.languages.{language}.shapes.suite").Suite
        is_test = cache(partial(holds_tests, change.roles))
        self.before = cast(Suite, reader(sides.before, is_test))
        self.after = cast(Suite, reader(sides.after, is_test))
        # By id, in the files that the change may affect.
        self.old: dict[str, Test] = {}
        self.new: dict[str, Test] = {}
        self.unread: list[Unjudged] = []
        paths = self.before.affected(sides.touched, sides.after)
        for path in sorted(paths | self.after.affected(sides.touched, sides.before)):
            try:
                self.old |= {test.id: test for test in self.before.tests(path)}
            except HollowError as error:
                reason = f"at the base, {error.message}"
                self.unread.append(Unjudged(file=path, kind="unreadable", reason=reason))
                if path not in sides.touched:
                    continue
            self.new |= {test.id: test for test in self.after.tests(path)}

    def added_or_changed(self) -> list[Test]:
        """The collected tests that are new, or whose code or checks are not what they were."""
        return [
            test
            for test in self.new.values()
            if test.collected and _differs(self.old.get(test.id), test)
        ]


def _differs(old: Test | None, new: Test) -> bool:
    if old is None or old.fingerprint == new.fingerprint:
        return old is None
    before, after = (
        (test.collected, test.shape().syntax, [check.claim for check in test.shape().checks])
        for test in (old, new)
    )
    return before != after
