"""Which tests pytest's configuration and conftest files leave out."""

import ast
import configparser
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from posixpath import basename, dirname, join, normpath
from typing import Any

from hollow.change.sides import Side
from hollow.errors import HollowError
from hollow.languages import terms
from hollow.languages.python.shapes.modules import Function, Module, folders_of
from hollow.languages.python.shapes.scopes import Scope
from hollow.languages.python.shapes.walk import Walker
from hollow.languages.shapes import Off

# In the order in which pytest looks for them.
CONFIG_FILES = (
    "pytest.toml .pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg".split()
)
DEFAULTS = {
    "addopts": "",
    "testpaths": "",
    "python_files": "test_*.py *_test.py",
    "python_classes": "Test",
    "python_functions": "test",
    "norecursedirs": "*.egg .* _darcs build CVS dist node_modules venv {arch}",
}
RUNS_NOTHING = {"--co", "--collect-only", "--collectonly", "--setup-only", "--setup-plan"}
RUNS_NOTHING |= {"--fixtures", "--markers", "--version", "--help"}
FILTER = re.compile(r"(-[km])=?(.*)|(--deselect|--ignore|--ignore-glob)(?:=(.*))?", re.DOTALL)
HOOK = re.compile(r"pytest_(\w*collect\w*|runtest_\w+|pyfunc_call|sessionfinish)")
DROPS = re.compile(
    r"items\[.*\] =|items\.(remove|pop|clear)|del items|\b(skip\w*|xfail)\b|"
    r"outcome = .(passed|skipped)|exitstatus = (0|.*OK)|force_result"
)
LOADS = re.compile(r"tests|loader|addTest")
ASKS_SURROUNDINGS = re.compile(r"getoption|getini|\.option\.|environ|getenv|\bsys\.|platform")


def options_in(side: Side, path: str) -> dict[str, list[str]] | None:
    """The options that choose tests, if this is a file that configures pytest."""
    text, name = side.text(path), basename(path)
    if "pytest" not in text and "pytest" not in name:
        return None
    table: Any
    try:
        if name.endswith(".toml"):
            document = tomllib.loads(text)
            table = document.get("tool", document).get("pytest")
            table = table and table.get("ini_options", table)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            section = "tool:pytest" if name == "setup.cfg" else "pytest"
            table = dict(parser[section]) if section in parser else None
        if table is None and "pytest" not in name:
            return None
        values = {key: (table or {}).get(key, default) for key, default in DEFAULTS.items()}
        return {
            key: [*map(str, each)] if isinstance(each, list) else shlex.split(each)
            for key, each in values.items()
        }
    except (ValueError, AttributeError, configparser.Error) as error:
        raise HollowError("config", f"{path} cannot be read: {error}", "Correct it.") from None


class Selection:
    """The configuration that applies to the tests of one folder."""

    def __init__(self, side: Side, folder: str) -> None:
        paths = (
            join(each, name)
            for each in folders_of(f"{folder}/x".lstrip("/"))
            for name in CONFIG_FILES
        )
        found = ((path, options_in(side, path)) for path in paths if path in side.paths)
        default = ("", {key: value.split() for key, value in DEFAULTS.items()})
        self.file, self.options = next(((path, each) for path, each in found if each), default)
        self._side = side

    def names(self, option: str, name: str) -> bool:
        """Whether python_classes or python_functions takes in a name."""
        return any(name.startswith(each) or fnmatch(name, each) for each in self.options[option])

    def names_file(self, path: str) -> bool:
        return any(fnmatch(f"/{path}", f"*/{each}") for each in self.options["python_files"])

    def off(self, option: str, cause: str) -> Off:
        lines = self._side.text(self.file).split("\n")
        line = next((number for number, text in enumerate(lines, 1) if option in text), 1)
        return Off("uncollected", f"{cause} in {self.file}", self.file, line)

    def offs(self, path: str, test_id: str, markers: Callable[[], set[str]]) -> Iterator[Off]:
        root = dirname(self.file)
        places = [normpath(join(root, each)) for each in self.options["testpaths"]]
        # pytest falls back on the whole project when no entry exists.
        if not any(_under(path, place) for place in places) and any(
            _under(known, place) for place in places for known in self._side.paths
        ):
            yield self.off("testpaths", "it is outside `testpaths`")
        for pattern in self.options["norecursedirs"] if self.file else ():
            folders = [each for each in folders_of(path) if each and each not in places]
            if any(fnmatch(f"/{folder}", f"*/{pattern.rstrip('/')}") for folder in folders):
                yield self.off("norecursedirs", f"`norecursedirs` has {pattern}")
        words = iter(self.options["addopts"])
        for word in words:
            if word in RUNS_NOTHING:
                yield self.off("addopts", f"`{word}`")
            elif match := FILTER.fullmatch(word):
                flag, value = match[1] or match[3], match[2] or match[4] or next(words, "")
                if _leaves_out(flag, value, root, test_id, markers):
                    yield self.off("addopts", f"`{flag} {value}`")


def _under(path: str, place: str) -> bool:
    return place == "." or fnmatch(path, place) or fnmatch(path, f"{place}/*")


def _leaves_out(
    flag: str, value: str, root: str, test_id: str, markers: Callable[[], set[str]]
) -> bool:
    if flag == "--deselect":
        return test_id.startswith(join(root, value.removeprefix("./")).partition("[")[0])
    if flag.startswith("--ignore"):
        return _under(test_id.partition("::")[0], normpath(join(root, value)))
    if flag == "-m":
        return not _selects(value, lambda word: word in markers())
    keywords = " ".join([test_id, *markers()]).lower()
    return not _selects(value, lambda word: word.lower() in keywords)


def _selects(expression: str, has: Callable[[str], bool]) -> bool:
    """The value of a `-k` or `-m` expression."""

    def value(node: ast.expr) -> bool:
        if isinstance(node, ast.BoolOp):
            return (all if isinstance(node.op, ast.And) else any)(map(value, node.values))
        if isinstance(node, ast.UnaryOp):
            return not value(node.operand)
        return has(str(getattr(getattr(node, "func", node), "value", "")))

    def quoted(word: re.Match[str]) -> str:
        return word[0] if word[0] in ("and", "or", "not") else repr(word[0])

    try:
        tree = ast.parse(re.sub(r"[^\s()]+", quoted, expression).strip() or "''", mode="eval")
    except SyntaxError:
        return False
    return not expression.strip() or value(tree.body)


class Ambient:
    """What importing a test module or a conftest file does to the tests that it governs."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._ignored: list[tuple[str, Off]] = []
        self.offs: list[Off] = []
        text = "\n".join(module.lines)
        self._hooks = [
            node
            for name, (*_, node) in module.bindings.items()
            if HOOK.fullmatch(name) and isinstance(node, Function)
            if DROPS.search(ast.unparse(node)) or name == "pytest_ignore_collect"
        ]
        self._loader = [
            Off("uncollected", "`load_tests` leaves it out", module.path, node.lineno)
            for node in module.bindings.get("load_tests", ())
            if isinstance(node, Function) and not LOADS.search(ast.unparse(node).partition("\n")[2])
        ]
        if re.search(r"skip|xfail|collect_ignore", text, re.IGNORECASE):
            self._run(Walker(), module.body, Scope(module))

    def _run(self, walker: Walker, body: list[ast.stmt], scope: Scope) -> None:
        for node in body:
            if isinstance(node, ast.If) and "collect_ignore" in self._module.source(node):
                test = walker.term(node.test, scope)
                for condition, arm in ((test, node.body), (terms.negation(test), node.orelse)):
                    if (holds := terms.truth(condition)) is not False:
                        with walker.within(conditions=() if holds else (condition,)):
                            self._run(walker, arm, scope)
            elif isinstance(node, Function | ast.ClassDef | ast.Import | ast.ImportFrom):
                continue
            elif "collect_ignore" in self._module.source(node):
                when = " and ".join(terms.texts(walker.place.conditions))
                for pattern in _strings(node, self._module):
                    cause = f"`collect_ignore` in {self._module.path} has {pattern}"
                    off = Off("uncollected", cause, self._module.path, node.lineno, when)
                    self._ignored.append((normpath(join(dirname(off.file), pattern)), off))
            elif re.search("skip|xfail", self._module.source(node), re.IGNORECASE):
                walker.block([node], scope)
        self.offs = walker.offs

    def offs_for(self, path: str, test_id: str, markers: Callable[[], set[str]]) -> Iterator[Off]:
        yield from self.offs + self._loader
        yield from (off for place, off in self._ignored if _under(path, place))
        for hook in self._hooks:
            if self._hook_drops(hook, test_id, markers):
                asks = ASKS_SURROUNDINGS.search(ast.unparse(hook))
                cause = f"`{hook.name}` in {self._module.path}"
                condition = f"{hook.name} says so" if asks else ""
                yield Off("uncollected", cause, self._module.path, hook.lineno, condition)

    def _hook_drops(self, hook: Function, test_id: str, markers: Callable[[], set[str]]) -> bool:
        """A hook is taken to act on the tests that its conditions name, or else on all."""
        verdicts = []
        for test, acts_if_true in _conditions(hook):
            words = (
                []
                if ASKS_SURROUNDINGS.search(ast.unparse(test))
                else _strings(test, self._module, hook)
            )
            if words := [word for word in words if word not in ("call", "setup", "failed")]:
                named = any(word in test_id or word in markers() for word in words)
                negated = bool(re.search(r"\bnot\b(?! None)|!=|is None", ast.unparse(test)))
                verdicts.append((named != negated) == acts_if_true)
        return any(verdicts) or not verdicts


def _conditions(hook: Function) -> Iterator[tuple[ast.expr, bool]]:
    """Each condition of a hook, and whether a test that meets it is the one to be dropped."""
    kept = " ".join(re.findall(r"items\[:\] = (.*)", ast.unparse(hook)))
    for node in ast.walk(hook):
        if isinstance(node, ast.If | ast.IfExp):
            action = ast.unparse(node.body[0] if isinstance(node.body, list) else node.body)
            keeps = re.match(r"(\w+)\.append", action)
            spares = action in ("continue", "return") and not kept
            yield node.test, not (spares or (keeps and keeps[1] in kept.split()))
        elif (
            isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Constant)
        ):
            yield node.value, True
        elif isinstance(node, ast.Assign | ast.For):
            source = node.value if isinstance(node, ast.Assign) else node.iter
            target = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
            for loop in getattr(source, "generators", ()):
                for test in loop.ifs:
                    yield test, target != "items[:]" and target not in kept.split()


def _strings(node: ast.AST, module: Module, function: ast.AST | None = None) -> list[str]:
    """The strings in some code, and in the constants that it names."""
    assigned = [each for each in ast.walk(function or node) if isinstance(each, ast.Assign)]
    assigned += [each for each in module.body if isinstance(each, ast.Assign)]
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    constants = [each.value for each in assigned if ast.unparse(each.targets[0]) in names]
    values = (
        getattr(each, "value", None) for root in (node, *constants) for each in ast.walk(root)
    )
    return list(dict.fromkeys(value for value in values if isinstance(value, str)))
