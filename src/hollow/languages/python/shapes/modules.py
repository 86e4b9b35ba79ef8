"""The modules that tests are made of: what each one binds, and where its imports lead."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from posixpath import commonpath, dirname, join, normpath
from typing import NamedTuple

from hollow.change.sides import Side
from hollow.languages.python.shapes.syntax import parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
WORD = re.compile(r"[^\W\d]\w*")
ASSERTING_SOURCE = re.compile(rb"^def _?assert", re.MULTILINE)


class Import(NamedTuple):
    module: str  # with its leading dots
    name: str | None  # None for the module itself


def flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Statements, with those under an `if`, `try` or `with` in their place."""
    for statement in body:
        if isinstance(statement, ast.If | ast.Try | ast.With):
            blocks = [handler.body for handler in getattr(statement, "handlers", ())]
            for block in (*blocks, getattr(statement, "orelse", []), statement.body):
                yield from flattened(block)
        else:
            yield statement


def names_bound(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            flat = (each for target in targets for each in getattr(target, "elts", [target]))
            return [each.id for each in flat if isinstance(each, ast.Name)]
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()):
            return [name]
        case ast.AugAssign(target=ast.Name(id=name)):
            return [name]
    return []


def bindings(body: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    found = defaultdict(list)
    for statement in flattened(body):
        for name in names_bound(statement):
            found[name].append(statement)
    return dict(found)


def imports(statement: ast.AST) -> Iterator[tuple[str, Import]]:
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            root = alias.name.partition(".")[0]
            yield alias.asname or root, Import(alias.name if alias.asname else root, None)
    elif isinstance(statement, ast.ImportFrom):
        module = "." * statement.level + (statement.module or "")
        for alias in statement.names:
            yield alias.asname or alias.name, Import(module, alias.name)


def span(node: ast.stmt | ast.expr) -> range:
    first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
    return range(first, (node.end_lineno or first) + 1)


class Module:
    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self.body = parse(path, project.side.read(path)).body
        self.lines = project.side.text(path).replace("\r", "\n").split("\n")
        self.bindings = bindings(self.body)
        pairs = [pair for statement in flattened(self.body) for pair in imports(statement)]
        self.imports = dict(pairs)
        self._starred = [source.module for name, source in pairs if name == "*"]
        self._reach: dict[str, frozenset[str]] = {}

    def source(self, node: ast.stmt | ast.expr) -> str:
        lines = span(node)
        return "\n".join(self.lines[lines.start - 1 : lines.stop - 1])

    @cached_property
    def unsettled(self) -> set[str]:
        """The variables whose value depends on a condition, or on a function that assigns it."""
        assigned = " ".join(re.findall(r"\bglobal (.*)", "\n".join(self.lines)))
        return set(WORD.findall(assigned)) | {
            name
            for name, (*earlier, last) in self.bindings.items()
            if isinstance(last, ast.Assign)
            and last.col_offset
            and (earlier or name in self.imports)
        }

    @cached_property
    def effects(self) -> list[ast.stmt]:
        """The statements at its top that change something else, such as a patch."""
        plain = (each for each in self.body if isinstance(each, ast.Assign | ast.Expr))
        return [
            each
            for each in plain
            if not names_bound(each) and not isinstance(each.value, ast.Constant)
        ]

    @cached_property
    def starred(self) -> list[Module]:
        return [found for name in self._starred if (found := self.project.find(name, self))]

    @cached_property
    def providers(self) -> list[Module]:
        """Where its tests' fixtures and hooks come from, nearest first."""
        paths = (join(folder, "conftest.py") for folder in folders_of(self.path))
        near = [self.project.module(path) for path in paths if path in self.project.side.paths]
        plugins = (
            self.project.find(name, module)
            for module in near
            for statement in module.bindings.get("pytest_plugins", ())
            for name in re.findall(r"""["']([\w.]+)["']""", module.source(statement))
        )
        found = [self, *near, *filter(None, plugins)]
        return list(dict.fromkeys(each for module in found for each in (module, *module.starred)))

    @cached_property
    def fixtures(self) -> dict[str, tuple[Function, bool]]:
        return fixtures_in(self, self.body)

    def reach(self, texts: Iterable[str]) -> frozenset[str]:
        """These texts, and that of every definition that they may lead to."""
        found = set(texts)
        for word in {word for text in found for word in WORD.findall(text)} & self._known:
            if word not in self._reach:
                self._reach[word] = frozenset()  # ends a cycle
                self._reach[word] = self._reach_of(word)
            found |= self._reach[word]
        return frozenset(found)

    @cached_property
    def _known(self) -> set[str]:
        names = (each for module in self.providers for each in (module.bindings, module.fixtures))
        return set(self.imports).union(*names)

    def _reach_of(self, word: str) -> frozenset[str]:
        found = self.reach(map(self.source, self.bindings.get(word, ())))
        for module in self.providers:
            if word in module.fixtures:
                found |= self.reach(module.reach([module.source(module.fixtures[word][0])]))
            elif module is not self and module in self.starred:
                found |= module.reach([word])
        if source := self.imports.get(word):
            found |= {f"{word} = {source}"}
            target, name = self.project.follow(source, self)
            if target:
                found |= target.reach([name] if name else target.lines)
        return found


def fixtures_in(module: Module, body: list[ast.stmt]) -> dict[str, tuple[Function, bool]]:
    """Each fixture by the name that tests ask for, and whether it is used unasked."""
    found = {}
    for node in flattened(body):
        for decorator in getattr(node, "decorator_list", ()):
            called = getattr(decorator, "func", decorator)
            name = getattr(called, "attr", None) or getattr(called, "id", "")
            name = module.imports[name].name or name if name in module.imports else name
            if name.endswith("fixture") and isinstance(node, Function):
                keywords = getattr(decorator, "keywords", ())
                options = {each.arg: getattr(each.value, "value", None) for each in keywords}
                found[str(options.get("name") or node.name)] = (node, bool(options.get("autouse")))
    return found


def folders_of(path: str) -> Iterator[str]:
    while path:
        path = dirname(path)
        yield path


def stem_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


class Project:
    """The Python files on one side of a change."""

    def __init__(self, side: Side, is_test: Callable[[str], bool]) -> None:
        self.side = side
        self.is_test = is_test
        self.paths = sorted(path for path in side.paths if path.endswith(".py"))
        self._by_stem = defaultdict(list)
        for path in self.paths:
            self._by_stem[stem_of(path)].append(path)
        self.module_names = {name for path in self.paths for name in path[:-3].split("/")}
        self._modules: dict[str, Module] = {}

    def module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(self, path)
        return self._modules[path]

    def supports_tests(self, path: str) -> bool:
        """Whether tests are read through this file: test code, or a library of assertions."""
        return self.is_test(path) or bool(ASSERTING_SOURCE.search(self.side.read(path)))

    def find(self, name: str, importer: Module) -> Module | None:
        """The supporting module that an import names; of several, the nearest."""
        bare = name.lstrip(".")
        wanted = bare.replace(".", "/")
        if level := len(name) - len(bare):
            wanted = normpath(join(dirname(importer.path), *[".."] * (level - 1), wanted))
        endings = (f"/{wanted}.py", f"/{wanted}/__init__.py")
        paths = [path for path in self._by_stem[stem_of(wanted)] if f"/{path}".endswith(endings)]
        path = max(paths, key=lambda path: len(commonpath([path, importer.path])), default=None)
        return self.module(path) if path and self.supports_tests(path) else None

    def follow(self, source: Import, importer: Module) -> tuple[Module | None, str | None]:
        """The module that an import leads to, and the name in it, if it is not the whole."""
        dot = "" if source.module.endswith(".") else "."
        if source.name and (inner := self.find(f"{source.module}{dot}{source.name}", importer)):
            return inner, None
        return self.find(source.module, importer), source.name
