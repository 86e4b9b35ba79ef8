"""What a call in a test does."""

import ast
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from hollow.languages import claims, terms
from hollow.languages.python.shapes import assertions
from hollow.languages.python.shapes.recorder import Recorder
from hollow.languages.python.shapes.scopes import Definition, Scope
from hollow.languages.shapes import Check
from hollow.languages.terms import Term, forget, literal, named, other

MAX_DEPTH = 12  # of helpers inside helpers
MAX_STATEMENTS = 50_000  # for one row of a test; past it, loops and helpers are taken as they are
ASSERTION = re.compile(r"_?assert")
EXPECTS_ERROR = re.compile(r"(assert_?)?(raises|warns)_?(regexp?|message)?|deprecated_call", re.I)
TRANSPARENT = re.compile(r"staticmethod|classmethod|contextmanager|fixture|cache|wraps")
STOPS = {"pytest.skip": "skipped", "skipTest": "skipped", "pytest.exit": "skipped"}
STOPS |= {"unittest.SkipTest": "skipped", "pytest.skip.Exception": "skipped"}
STOPS |= {"pytest.xfail": "xfailed"}


class Calls(Recorder):
    """What a call does: assert, skip, mock, enter a helper, or run the code under test."""

    def __init__(self) -> None:
        super().__init__()
        self.fuel = MAX_STATEMENTS
        self.entered: set[ast.AST] = set()
        self.test: ast.AST | None = None
        self._active: list[ast.AST] = []

    def block(self, body: Sequence[ast.stmt], scope: Scope) -> bool:
        """Reads statements, and says whether control always leaves before their end."""
        raise NotImplementedError

    def invoke(self, made: Term, node: ast.Call, scope: Scope) -> Term:
        callee = made.owner
        assert callee is not None
        if callee.kind == "function" and self.can_enter(callee.origin):
            return self.enter(callee.origin, made.parts, made.keywords) or made
        if callee.text in STOPS:
            self.switch_off(STOPS[callee.text], node, scope)
        elif callee.text == "pytest.importorskip" and made.parts:
            self.switch_off("skipped", node, scope, f"{made.parts[0].text} is not installed")
            return Term("package", str(made.parts[0].value).rpartition(".")[2])
        elif callee.text in ("pytest.fail", "fail"):
            self.fail(node, scope)
        elif expects_error(made):
            rest = made.parts[2 if _has_pattern(made) else 1 :]
            if rest:
                self.expect(made, self.call_of(rest, made, node, scope), node, scope)
        elif ASSERTION.match(made.name):
            self.record(self.settled(assertions.asserted(made), made.parts), node, scope)
        elif made.name == "match" and callee.text.startswith("raised(") and made.parts:
            message = terms.call(named("str"), [callee.owner or callee])
            self.record([claims.matching(message, made.parts[0])], node, scope)
        elif made.name in ("add_marker", "applymarker") and made.parts:
            self.mark(made.parts[0], node, scope)
        elif made.real and not callee.text.startswith("pytest."):
            self.acts.append(made.text)
            self.mocks.note(made)
            for argument in (*made.parts, *made.keywords.values()):
                self.hand_over(argument)
        return made

    def call_of(self, words: Sequence[Term], made: Term, node: ast.Call, scope: Scope) -> Term:
        keywords = {name: each for name, each in made.keywords.items() if name != "match"}
        return self.invoke(terms.call(words[0], words[1:], keywords), node, scope)

    def settled(self, found: list[Check], sides: Sequence[Term]) -> list[Check]:
        """Marks a comparison of a value with itself, unless the test acted between the two."""
        if len(sides) < 2 or sides[0].text != sides[1].text or sides[0].name[:1].isupper():
            return found
        first, second = sides[:2]
        start = min(len(self.acts) if each.since is None else each.since for each in sides[:2])
        if first is not second and any(act not in first.text for act in self.acts[start:]):
            return found
        equal = (check.relation == "equal" or first is second for check in found)
        return [replace(check, flaw="always-true") for check in found] if all(equal) else found

    def mark(self, mark: Term, node: ast.stmt | ast.expr, scope: Scope) -> None:
        """Applies a decorator or marker, if it is one that switches a test off."""
        name = mark.name.lower() if mark.text.startswith(("pytest.mark.", "unittest.")) else ""
        if name not in ("skip", "skipif", "skipunless", "xfail", "expectedfailure"):
            return
        kind = "skipped" if name.startswith("skip") else "xfailed"
        condition = mark.argument(0, "condition") if name != "skip" else None
        if condition is None or condition.kind == "function":
            self.switch_off(kind, node, scope)
            return
        if isinstance(condition.value, str) and mark.text.startswith("pytest"):
            try:
                condition = self.term(ast.parse(condition.value, mode="eval").body, scope)
            except SyntaxError:
                condition = literal(True)
        condition = terms.negation(condition) if name == "skipunless" else condition
        if (holds := terms.truth(condition)) is not False:
            self.switch_off(kind, node, scope, "" if holds else condition.text)

    def fail(self, node: ast.stmt | ast.expr, scope: Scope) -> None:
        """Failing under a condition is asserting its opposite."""
        *outer, last = self.place.conditions or [None]
        with self.within(conditions=tuple(outer)):
            if last and last.kind != "caught":
                self.record(claims.claims(terms.negation(last)), node, scope)
            elif last:
                self.record([Check(last.name, "other", last.text)], node, scope)

    def expect(self, made: Term, action: Term, node: ast.stmt | ast.expr, scope: Scope) -> Term:
        """Records that `action` must raise what `made` names, and gives the exception."""
        kinds = made.argument(0, "expected_exception", "expected_warning") or named("Warning")
        raised = other(f"raised({action.text})")
        found = [claims.among(action, "raises", kinds)]
        pattern = made.argument(1 if _has_pattern(made) else len(made.parts), "match")
        if pattern and pattern.text != "None":
            found.append(claims.matching(terms.call(named("str"), [raised]), pattern))
        if not action.real:
            found = [replace(check, flaw="always-true") for check in found]
        self.record(found, node, scope)
        return raised

    def hand_over(self, value: Term) -> None:
        """The code under test may call a function that it is given, or change a container."""
        if value.kind == "function" and value.origin.node not in self.entered:
            self.defer(value.origin)
        elif value.kind in ("list", "dict", "set"):
            value.real = True
            if not value.parts:
                forget(value)

    def defer(self, function: Definition) -> None:
        """Reads a function that something else will call."""
        offs = len(self.offs)
        if result := self.enter(function, [], {}, deferred=True):
            self.step(result.text)
        self.offs[offs:] = [replace(off, condition="it is reached") for off in self.offs[offs:]]

    def can_enter(self, function: Definition) -> bool:
        decorators = getattr(function.node, "decorator_list", ())
        plain = all(TRANSPARENT.search(ast.unparse(each)) for each in decorators)
        return function.node is self.test or (plain and self.fuel > 0)

    def enter(
        self,
        function: Definition,
        arguments: Sequence[Term],
        keywords: dict[str, Term],
        *,
        on_yield: Callable[[Term], object] | None = None,
        deferred: bool = False,
    ) -> Term | None:
        """Reads a function's body, and gives its result where that has one clear value."""
        node = function.node
        if node in self._active or len(self._active) > MAX_DEPTH or isinstance(node, ast.ClassDef):
            return None
        self.entered.add(node)
        scope = self._parameters(function, node.args, arguments, keywords, deferred=deferred)
        results: list[Term] = []
        helper = self.place.helper if deferred else getattr(node, "name", "")
        helper = "" if node is self.test else helper
        depth = len(self.place.conditions)
        self._active.append(node)
        yielded: list[Term] = []
        deferred |= self.place.deferred and node is not self.test
        with self.within(
            helper=helper,
            depth=depth,
            deferred=deferred,
            returns=results,
            on_yield=on_yield or yielded.append,
        ):
            if isinstance(node, ast.Lambda):
                results.append(self.term(node.body, scope))
            else:
                self.block(node.body, scope)
        self._active.pop()
        if yielded:
            return terms.collection("list", yielded)
        if len(results) > 1:
            return other(f"either({', '.join(terms.texts(results))})")
        return results[0] if results else None

    def _parameters(
        self,
        function: Definition,
        declared: ast.arguments,
        arguments: Sequence[Term],
        keywords: dict[str, Term],
        *,
        deferred: bool,
    ) -> Scope:
        scope = function.scope.child()
        names = [each.arg for each in (*declared.posonlyargs, *declared.args)]
        decorators = map(ast.unparse, getattr(function.node, "decorator_list", ()))
        if function.receiver and "staticmethod" not in decorators:
            arguments = [function.receiver, *arguments]
        defaults: dict[str, ast.expr | None] = dict.fromkeys(names)
        defaults |= zip(reversed(names), reversed(declared.defaults), strict=False)
        defaults |= zip(
            (each.arg for each in declared.kwonlyargs), declared.kw_defaults, strict=True
        )
        given = dict(zip(names, arguments, strict=False)) | keywords
        for index, (name, default) in enumerate(defaults.items()):
            if name not in given and default and not deferred:
                given[name] = self.term(default, function.scope)
            scope.names[name] = given.pop(name, named(f"argument{index}"))
        if declared.vararg:
            scope.names[declared.vararg.arg] = terms.collection("tuple", arguments[len(names) :])
        if declared.kwarg:
            pairs = [terms.collection("tuple", [literal(key), given[key]]) for key in given]
            scope.names[declared.kwarg.arg] = terms.collection("dict", pairs)
        for each in (declared.vararg, declared.kwarg) if deferred else ():
            if each:
                forget(scope.names[each.arg])
        return scope


def expects_error(made: Term) -> bool:
    return made.kind == "call" and bool(EXPECTS_ERROR.fullmatch(made.name))


def _has_pattern(made: Term) -> bool:
    return made.name.lower().endswith(("regex", "regexp", "message"))
