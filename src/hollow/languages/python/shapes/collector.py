"""The tests of one module, as pytest and unittest collect them."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cache
from posixpath import basename

from msgspec.structs import replace

from hollow.errors import HollowError
from hollow.languages import terms
from hollow.languages.python.shapes.modules import (
    WORD,
    Function,
    Module,
    fixtures_in,
    imports,
    names_bound,
    span,
)
from hollow.languages.python.shapes.reading import SET_UP, TEAR_DOWN, Reader, Site, read
from hollow.languages.python.shapes.scopes import Definition, Scope, definition, members
from hollow.languages.python.shapes.selection import (
    DEFAULTS,
    Ambient,
    Selection,
)
from hollow.languages.python.shapes.walk import Walker
from hollow.languages.shapes import Off, Shape, Test
from hollow.languages.terms import Term

ALWAYS_IN_PLAY = " ".join(["pytestmark", *SET_UP, *TEAR_DOWN])


class Collector:
    def __init__(self, module: Module, selection: Selection, ambient: list[Ambient]) -> None:
        self._module = module
        self._selection = selection
        self._ambient = ambient
        self._walker = Walker()
        unasked = (
            name for each in module.providers for name, (_, auto) in each.fixtures.items() if auto
        )
        effects = (each.source(node) for each in module.providers for node in each.effects)
        self._shared = module.reach([ALWAYS_IN_PLAY, *unasked, *effects])
        self._disowned = {
            ast.unparse(node.targets[0]).removesuffix(".__test__"): node
            for node in module.body
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "attr", "") == "__test__"
            if not getattr(node.value, "value", True)
        }

    def tests(self) -> Iterator[Test]:
        module = self._module
        offs = (
            self._switch(self._walker.exported(module, "__test__"), module.body[0])
            if "__test__" in module.bindings
            else []
        )
        scope = Scope(module)
        for name, statements in module.bindings.items():
            importers = (each for each in module.body if name in dict(imports(each)))
            if name in module.imports:
                statements = sorted([*statements, *importers], key=lambda each: each.lineno)
            yield from self._named(name, statements, scope, (), offs, self._shared)
        starred = (name for each in module.starred for name in each.bindings)
        for name in dict.fromkeys([*module.imports, *starred]):
            if "test" in name.lower() and name not in module.bindings:
                origin = self._walker.exported(module, name).origin
                # Tests that are collected where they are written are compared there.
                if (
                    isinstance(origin, Definition)
                    and isinstance(origin.node, ast.stmt)
                    and not self._selection.names_file(origin.scope.module.path)
                ):
                    yield from self._named(
                        name, [origin.node], origin.scope, (), offs, self._shared
                    )

    def _off(self, cause: str, node: ast.stmt) -> Off:
        return Off("uncollected", cause, self._module.path, node.lineno)

    def _misnamed(self, option: str, name: str, node: ast.stmt) -> Off:
        if self._selection.options[option] != DEFAULTS[option].split():
            return self._selection.off(option, f"{name} does not match `{option}`")
        return self._off(f"{name} is not a name that pytest collects", node)

    def _switch(self, value: Term | None, node: ast.stmt) -> list[Off]:
        return (
            [self._off("`__test__` is false", node)]
            if value and terms.truth(value) is False
            else []
        )

    def _named(
        self,
        name: str,
        statements: list[ast.stmt],
        scope: Scope,
        classes: tuple[Term, ...],
        offs: list[Off],
        context: frozenset[str],
        is_unittest: bool = False,
    ) -> Iterator[Test]:
        """The tests that one name of a module or a class stands for, and those that it hides."""
        if disowner := self._disowned.get(".".join([*(kind.name for kind in classes), name])):
            offs = [*offs, self._off("`__test__` is false", disowner)]
        outer = (
            classes[-1].origin.node.body
            if classes and scope.module is self._module
            else scope.module.body
        )
        last = statements[-1]
        for index, node in enumerate(statements, 1):
            hidden = node is not last and last in outer and not _rewraps(last, name)
            own = [*offs, self._off(f"line {last.lineno} takes its name", last)] if hidden else offs
            own = own + self._guards(node, outer, scope)
            label = name if node is last or _rewraps(last, name) else f"{name}#{index}"
            if isinstance(node, ast.ClassDef):
                yield from self._class(label, (*classes, definition(node, scope)), own, context)
            elif isinstance(node, Function):
                selected = self._selection.names("python_functions", name)
                if not (name.startswith("test") if is_unittest else selected):
                    own = [*own, self._misnamed("python_functions", name, node)]
                if cause := self._why_not_run(node, scope.module, classes):
                    own = [*own, self._off(cause, node)]
                site = Site(self._module, classes, Definition(node, scope))
                yield self._test(label, site, own, context, is_unittest)

    def _why_not_run(self, node: Function, module: Module, classes: tuple[Term, ...]) -> str | None:
        if fixtures_in(module, [node]):
            return "it is a fixture"
        if any(getattr(each, "id", "") == "property" for each in node.decorator_list):
            return "it is a property"
        if isinstance(node, ast.AsyncFunctionDef) and classes and not node.decorator_list:
            bases = {
                each.text for each in self._walker.lineage(classes[-1]) if each.kind != "class"
            }
            return "TestCase does not await it" if bases == {"unittest.TestCase"} else None
        return None

    def _guards(self, node: ast.stmt, body: list[ast.stmt], scope: Scope) -> list[Off]:
        """The conditions under which a definition is not made."""
        for outer in body:
            if isinstance(outer, ast.If) and node.lineno in span(outer):
                test = self._walker.term(outer.test, scope)
                test = test if node.lineno <= span(outer.body[-1])[-1] else terms.negation(test)
                never = terms.truth(test) is False
                condition = "" if never else terms.negation(test).text
                cause = f"it is defined under `{scope.module.lines[outer.lineno - 1].strip()}`"
                off = Off("uncollected", cause, scope.module.path, outer.lineno, condition)
                return [] if terms.truth(test) else [off]
        return []

    def _class(
        self, label: str, classes: tuple[Term, ...], offs: list[Off], context: frozenset[str]
    ) -> Iterator[Test]:
        kind, walker = classes[-1], self._walker
        node = kind.origin.node
        lineage = list(walker.lineage(kind))
        own = [each for each in lineage if each.kind == "class"]
        foreign = [each.name for each in lineage if each.kind != "class" and each.text != "object"]
        is_unittest = any("Test" in name or name.endswith("Case") for name in foreign)
        offs = offs + self._switch(walker.member(kind, "__test__"), node)
        if (flag := walker.member(kind, "__unittest_skip__")) and terms.truth(flag):
            offs.append(
                Off("skipped", "`__unittest_skip__` is true", self._module.path, node.lineno)
            )
        if not is_unittest and not self._selection.names("python_classes", node.name):
            offs = [*offs, self._misnamed("python_classes", node.name, node)]
        elif not is_unittest and any(walker.member(kind, each) for each in ("__init__", "__new__")):
            offs = [
                *offs,
                self._off(f"pytest passes over {node.name}, which has a constructor", node),
            ]
        for each in own:
            module = each.origin.scope.module
            context |= module.reach([_without_tests(each.origin.node, module)])
        seen: set[str] = set()
        for each in own:
            for name, statements in members(each).items():
                if name not in seen and not (
                    each is not kind and isinstance(statements[-1], ast.ClassDef)
                ):
                    seen.add(name)
                    yield from self._named(
                        name, statements, each.origin.scope, classes, offs, context, is_unittest
                    )

    def _test(
        self, label: str, site: Site, offs: list[Off], context: frozenset[str], is_unittest: bool
    ) -> Test:
        path, node, home = self._module.path, site.function.node, site.function.scope.module
        assert isinstance(node, Function)
        test_id = "::".join([path, *(kind.name for kind in site.classes), label])

        @cache
        def markers() -> set[str]:
            marks = (mark.term for mark in Reader(site).marks())
            return {mark.name for mark in marks if mark.text.startswith("pytest.mark.")}

        offs = [*offs, *self._selection.offs(path, test_id, markers)]
        offs += [off for each in self._ambient for off in each.offs_for(path, test_id, markers)]
        if not self._selection.names_file(path):
            off = self._misnamed("python_files", basename(path), node)
            unittest_finds_it = (
                is_unittest and fnmatch(basename(path), "test*.py") and off.file == path
            )
            offs.append(
                replace(off, condition="pytest runs the suite") if unittest_finds_it else off
            )

        @cache
        def shape() -> Shape:
            try:
                return read(site, offs)
            except RecursionError:
                cause = f"{test_id} is nested too deeply to read."
                raise HollowError("too-deep", cause, "Break its longest expression up.") from None

        reach = self._module.reach(home.reach([home.source(node)]))
        causes = tuple((off.cause, off.condition) for off in offs)
        written = [
            (node, home),
            *((kind.origin.node, kind.origin.scope.module) for kind in site.classes[::-1]),
        ]
        shown = next(
            (each for each, module in written if module is self._module), self._module.body[0]
        )
        fingerprint = (reach, context, causes)
        collected = not any(off.kind == "uncollected" and not off.condition for off in offs)
        return Test(
            test_id, path, node.name, shown.lineno, span(shown), fingerprint, collected, shape
        )


def _rewraps(node: ast.stmt, name: str) -> bool:
    """Whether it is `name = decorator(name)`."""
    return (
        isinstance(node, ast.Assign)
        and name in names_bound(node)
        and name in WORD.findall(ast.unparse(node.value))
    )


def _without_tests(node: ast.ClassDef, module: Module) -> str:
    """A class's header, and all of it that its tests share."""
    header = map(ast.unparse, [*node.decorator_list, *node.bases])
    shared = (each for each in node.body if not getattr(each, "name", "").startswith("test"))
    return "\n".join([*header, *map(module.source, shared)])
