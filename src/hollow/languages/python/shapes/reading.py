"""Read one test as its runner would run it: marks, rows, fixtures, set-up, then the body."""

import ast
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from hollow.languages import terms
from hollow.languages.python.shapes.modules import Function, Module, fixtures_in
from hollow.languages.python.shapes.rows import Mark, Row, rows_of
from hollow.languages.python.shapes.scopes import Definition, Scope, definition, members
from hollow.languages.python.shapes.walk import Walker
from hollow.languages.recording import under
from hollow.languages.shapes import Check, Off, Shape
from hollow.languages.terms import Term, named, other

MAX_COMBINATIONS = 2000  # past it, stacked tables are read one at a time
SET_UP = (
    "setUpClass setup_class setUpTestData setUp asyncSetUp setup_method setup "
    "setUpModule setup_module setup_function"
).split()
TEAR_DOWN = ["tearDown", "asyncTearDown", "teardown_method"]


class Site(NamedTuple):
    """Where a test is collected, and the function that it runs."""

    module: Module
    classes: tuple[Term, ...]  # outermost first
    function: Definition


class Reader(Walker):
    """Reads one row of one test."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site = site
        self.instance = Term("self", "self", origin=site.classes[-1]) if site.classes else None
        self.provided: dict[str, Term] = {"mocker": named("mock")}
        self.given: dict[str, Term] = {}

    def marks(self) -> Iterator[Mark]:
        """The decorators and markers that apply to the test, its own first."""
        classes = (each for kind in self.site.classes for each in self.lineage(kind))
        owners = [self.site.function, *(each.origin for each in classes if each.kind == "class")]
        for owner in owners:
            scope = self._class_scope(owner.scope) if owner is self.site.function else owner.scope
            for node in reversed(getattr(owner.node, "decorator_list", ())):
                term = self.term(node, scope)
                yield Mark(term, node, scope)
                if term.kind == "function":  # it may apply a marker in its turn
                    result = self.enter(term.origin, [definition(owner.node, scope)], {})
                    if result and result.owner and _applied(result):
                        yield Mark(result.owner, node, scope)
        home = self.site.function.scope
        for later in home.module.bindings.get(getattr(self.site.function.node, "name", ""), ()):
            if isinstance(later, ast.Assign) and isinstance(later.value, ast.Call):
                yield Mark(self.term(later.value.func, home), later, home)  # test = mark(test)
        holders = [(self.site.module.bindings, Scope(self.site.module))]
        holders += [(members(definition(each.node, each.scope)), each.scope) for each in owners[1:]]
        for bound, scope in holders:
            if statements := bound.get("pytestmark"):
                value = self.defined("pytestmark", statements, scope)
                yield from (Mark(term, statements[-1], scope) for term in value.rows or [value])

    def _class_scope(self, outer: Scope) -> Scope:
        """A method's decorators see the constants of its class."""
        scope = outer.child()
        for name, statements in members(self.site.classes[-1]).items() if self.instance else ():
            if not isinstance(statements[-1], Function):
                scope.names[name] = self.defined(name, statements, scope)
        return scope

    def fixtures(self) -> Iterator[tuple[str, Definition, bool]]:
        """Every fixture in sight, nearest first."""
        for kind in (base for each in self.site.classes[::-1] for base in self.lineage(each)):
            if kind.kind == "class":
                scope = kind.origin.scope
                for name, (node, auto) in fixtures_in(scope.module, kind.origin.node.body).items():
                    yield name, Definition(node, scope, self.instance), auto
        for module in self.site.module.providers:
            for name, (node, auto) in module.fixtures.items():
                yield name, Definition(node, Scope(module)), auto

    def _fixture(self, name: str, outside: Definition | None) -> Definition | None:
        """A fixture that asks for its own name gets the next one out."""
        found = [each for known, each, _ in self.fixtures() if known == name]
        nodes = [each.node for each in found]
        found = (
            found[nodes.index(outside.node) + 1 :] if outside and outside.node in nodes else found
        )
        if not found and name in self.site.module.imports:
            imported = self.exported(self.site.module, name)
            return imported.origin if imported.kind == "function" else None
        return found[0] if found else None

    def provide(self, name: str, asker: Definition | None = None) -> Term:
        if name in self.given:
            return self.given[name]
        fixture = self._fixture(name, asker)
        overrides = asker is not None and getattr(asker.node, "name", "") == name
        if fixture and (overrides or name not in self.provided):
            self.provided[name] = named(name)
            arguments = {each: self.provide(each, fixture) for each in _parameters(fixture)}
            if row := self.given.get(f"{name}.param"):
                arguments["request"] = Term("other", "request", keywords={"param": row})
            yielded: list[Term] = []
            returned = self.enter(fixture, [], arguments, on_yield=yielded.append)
            self.provided[name] = yielded[0] if len(yielded) == 1 else returned or named(name)
        return self.provided.get(name) or named(name)

    def tables(self, marks: Sequence[Mark]) -> Iterator[list[Row]]:
        """Each set of rows that the test is run for."""
        names = _parameters(self.site.function)
        direct: set[str] = set()
        for mark in marks:
            term, rows = mark.term, mark.term.argument(1, "argvalues")
            if term.name == "parametrize" and rows and (header := term.argument(0, "argnames")):
                text = header.value if isinstance(header.value, str) else None
                listed = [str(each.value) for each in header.parts]
                columns = text.replace(",", " ").split() if text else listed
                direct.update(columns)
                if "indirect" in term.keywords and terms.truth(term.keywords["indirect"]):
                    columns = [
                        f"{each}.param" if self._fixture(each, None) else each for each in columns
                    ]
                yield rows_of(columns, rows, mark, single=len(columns) == 1 and bool(text))
            elif term.name == "expand" and term.parts:
                yield rows_of(names, term.parts[0], mark, single=False)
        waiting = [*names, *(name for name, _, auto in self.fixtures() if auto)]
        for name in waiting:
            if name not in direct and (fixture := self._fixture(name, None)):
                direct.add(name)
                waiting += _parameters(fixture)
                for node in getattr(fixture.node, "decorator_list", ()):
                    if rows := (term := self.term(node, fixture.scope)).keywords.get("params"):
                        mark = Mark(term, node, fixture.scope)
                        yield rows_of([f"{name}.param"], rows, mark, single=True)

    def run(self, marks: Sequence[Mark], rows: Sequence[Row]) -> None:
        for row in rows:
            self.given |= row.values
            for mark in row.marks:
                self.mark(*mark)
        # A mark on one row switches off that row's checks, not the test.
        conditions = tuple(other(off.condition) for off in self.offs if off.condition)
        flaw = "skipped" if len(conditions) < len(self.offs) else None
        conditions += tuple(limit for row in rows for limit in row.limits)
        self.offs.clear()
        label = " ".join(row.label for row in rows)
        with self.within(row=label, flaw=flaw, conditions=conditions):
            with self.within(ambient=True):
                self._set_up(marks)
            test = Definition(self.site.function.node, self.site.function.scope, self.instance)
            self._call_test(test, marks)
            if all(check.flaw or check.ambient for check in self.checks):
                assert isinstance(test.node, Function)
                runs = Check(" ".join(self.steps[-1:]), "runs")
                self.record([runs], test.node, test.scope)
            with self.within(ambient=True):
                self._call_all(TEAR_DOWN)

    def _call_test(self, test: Definition, marks: Sequence[Mark]) -> None:
        """Calls it through the decorators that the tests define themselves."""
        assert isinstance(test.node, Function)
        self.test = test.node
        self.inner_functions.append(test)
        patches = [mark.term for mark in marks if _injects(mark.term)]
        arguments = {name: self.provide(name) for name in _parameters(test)[len(patches) :]}
        outer = Term("function", "function", origin=test)
        for mark in marks:
            if mark.term.kind == "function" and mark.node in test.node.decorator_list:
                wrapper = self.enter(mark.term.origin, [outer], {})
                outer = wrapper if wrapper and wrapper.kind == "function" else outer
        if outer.origin is not test and self.instance:
            patches.insert(0, self.instance)
            test.receiver = None
        yields = any(isinstance(getattr(each, "value", None), ast.Yield) for each in test.node.body)
        with self.within(flaw="unreachable" if yields else None):
            self.enter(outer.origin, patches, arguments)
        self.finish()

    def _set_up(self, marks: Sequence[Mark]) -> None:
        for module in self.site.module.providers:
            self.block(module.effects, Scope(module))
        wanted = [name for name, _, auto in self.fixtures() if auto]
        for mark in marks:
            self.mocks.note(mark.term)
            if mark.term.name == "usefixtures":
                wanted += [str(each.value) for each in mark.term.parts]
        for name in wanted:
            self.provide(name)
        self._call_all(SET_UP)

    def _call_all(self, names: list[str]) -> None:
        lineage = list(self.lineage(self.site.classes[-1]))[::-1] if self.instance else []
        holders = [(self.site.module.bindings, Scope(self.site.module), None)]
        for name in names:
            for bound, scope, receiver in holders + [
                (members(kind), kind.origin.scope, self.instance)
                for kind in lineage
                if kind.kind == "class"
            ]:
                if isinstance(node := bound.get(name, [None])[-1], Function):
                    self.enter(Definition(node, scope, receiver), [], {})


def read(site: Site, offs: Sequence[Off]) -> Shape:
    """`offs` is what is known to keep the test from running, besides its own marks and code."""
    first = Reader(site)
    marks = list(first.marks())
    for mark in marks:
        first.mark(*mark)
    tables = list(first.tables(marks))
    if prod(map(len, tables)) <= MAX_COMBINATIONS:
        cases: list[Sequence[Row]] = list(product(*tables))
    else:
        cases = [[row] for table in tables for row in table]
    readers = [Reader(site) for _ in cases]
    for reader, rows in zip(readers, cases, strict=True):
        reader.run(marks, rows)
    # A skip that only some rows reach is theirs alone.
    shared = (
        [off for off in readers[0].offs if all(off in each.offs for each in readers)]
        if cases
        else []
    )
    checks = [
        under(check, [off for off in reader.offs if off not in shared])
        for reader in readers
        for check in reader.checks
    ]
    node = site.function.node
    if not cases:
        first.offs.append(Off("skipped", "it has no parameter rows", site.module.path, node.lineno))
    uses = first.uses.union(*(reader.uses for reader in readers))
    helpers = frozenset(getattr(each, "name", "") for reader in readers for each in reader.entered)
    return Shape(
        tuple(checks), (*offs, *first.offs, *shared), frozenset(uses), helpers, _Syntax(node)
    )


class _Syntax:
    """Compared only on request, since dumping a tree is slow."""

    def __init__(self, node: ast.AST) -> None:
        self._node = node

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Syntax) and ast.dump(self._node) == ast.dump(other._node)

    def __hash__(self) -> int:
        return hash(ast.dump(self._node))


def _parameters(function: Definition) -> list[str]:
    """The parameters that the runner fills."""
    assert isinstance(function.node, Function)
    declared = function.node.args
    required = declared.args[: len(declared.args) - len(declared.defaults)]
    return [each.arg for each in required + declared.kwonlyargs if each.arg not in ("self", "cls")]


def _applied(term: Term) -> bool:
    """Whether it is a marker that a decorator of the tests' own has applied to the test."""
    return term.kind == "call" and [part.kind for part in term.parts] == ["function"]


def _injects(term: Term) -> bool:
    """Whether it is a patch that passes its mock to the test."""
    replacement = term.argument(2 if term.name == "object" else 1, "new")
    return term.text.startswith(("mock.patch(", "mock.patch.object(")) and replacement is None
