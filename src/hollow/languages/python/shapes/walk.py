"""Follow a test through its branches, loops and handlers, to collect the checks that it makes."""

import ast
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from hollow.languages import terms
from hollow.languages.python.shapes.calls import ASSERTION, expects_error
from hollow.languages.python.shapes.resolver import Resolver
from hollow.languages.python.shapes.scopes import Scope
from hollow.languages.python.shapes.statements import Statements
from hollow.languages.terms import Term, literal, named, other

CATCHES_FAILURE = frozenset({"AssertionError", "Exception", "BaseException", "failureException"})


class Walker(Statements):
    """Reads the statements that hold others."""

    def branch(self, condition: Term, body: Sequence[ast.stmt], scope: Scope) -> bool:
        holds = terms.truth(condition)
        conditions = self.place.conditions + ((condition,) if holds is None else ())
        inner = scope.child() if holds is False else scope
        with self.within(conditions=conditions, flaw="unreachable" if holds is False else None):
            return self.block(body, inner) and holds is not False

    def _If(self, node: ast.If, scope: Scope) -> bool:
        test = self.term(node.test, scope)
        arms = ((test, node.body), (terms.negation(test), node.orelse))
        exits = [self.branch(condition, body, scope) for condition, body in arms]
        if terms.truth(test) is not None or all(exits):
            return any(exits)
        for (condition, body), leaves in zip(arms, exits, strict=True):
            if leaves and not isinstance(body[-1], ast.Raise):
                rest = (*self.place.conditions, terms.negation(condition))
                self.place = self.place._replace(conditions=rest, depth=self.place.depth + 1)
        return False

    def _While(self, node: ast.While, scope: Scope) -> None:
        never = terms.truth(test := self.term(node.test, scope)) is False
        self.branch(test if never else other("the loop runs"), node.body, scope)
        self.block(node.orelse, scope)

    def _Match(self, node: ast.Match, scope: Scope) -> None:
        subject = self.term(node.subject, scope)
        for case in node.cases:
            self.branch(other(f"{subject.text} is {ast.unparse(case.pattern)}"), case.body, scope)

    def _For(self, node: ast.For, scope: Scope) -> None:
        source = self.term(node.iter, scope)
        rows = source.rows if self.fuel > 0 else None
        if rows is None:
            row, limits = terms.any_row(source)
            self.bind(node.target, row, scope)
            with self.within(conditions=self.place.conditions + limits, depth=-1):
                self.block(node.body, scope)
        elif not rows:
            self.branch(literal(False), node.body, scope)
        for row in rows or ():
            Resolver.bind(self, node.target, row, scope)
            with self.within(row=f"{self.place.row} {row.text}".strip()):
                left = self.block(node.body, scope)
            if left and any(isinstance(each, ast.Break | ast.Return) for each in node.body):
                break
        self.block(node.orelse, scope)

    def _With(self, node: ast.With, scope: Scope, index: int = 0) -> bool:
        if index == len(node.items):
            return self.block(node.body, scope)
        item = node.items[index]

        def inside(value: Term) -> bool:
            if item.optional_vars:
                self.bind(item.optional_vars, value, scope)
            return self._With(node, scope, index + 1)

        if self._through_helper(item.context_expr, scope, inside):
            return False
        manager = self.term(item.context_expr, scope)
        caught = set(terms.texts(manager.parts[:1] and (manager.parts[0].rows or manager.parts)))
        if expects_error(manager):
            self._expect_in(manager, node, scope, inside, "AssertionError" in caught)
            return False
        if manager.name != "subTest":
            self.step(manager.text)
            self.last = manager
        swallows = manager.name == "suppress" and bool(caught & CATCHES_FAILURE)
        with self.within(flaw="swallowed" if swallows else None):
            given = manager.argument(0, "enter_result") if manager.name == "nullcontext" else None
            # Any manager may swallow an exception, so only a return is sure to leave.
            return inside(given or manager) and isinstance(node.body[-1], ast.Return)

    def _through_helper(self, node: ast.expr, scope: Scope, inside: Callable[[Term], bool]) -> bool:
        """Reads a `with` on a generator of the tests' own, with the block in its yield's place."""
        callee = self.term(node.func, scope) if isinstance(node, ast.Call) else None
        if not callee or callee.kind != "function" or not self.can_enter(callee.origin):
            return False
        if "contextmanager" not in callee.origin.scope.module.source(callee.origin.node):
            return False
        assert isinstance(node, ast.Call)
        outer = self.place

        def resume(value: Term) -> None:
            with self.within(helper=outer.helper, on_yield=outer.on_yield, returns=outer.returns):
                inside(value)

        keywords = {each.arg or "**": self.term(each.value, scope) for each in node.keywords}
        self.enter(callee.origin, self.spread(node.args, scope), keywords, on_yield=resume)
        return True

    def _expect_in(
        self,
        manager: Term,
        node: ast.With,
        scope: Scope,
        inside: Callable[[Term], bool],
        swallows: bool,
    ) -> None:
        self.last, first = literal(None), len(self.checks)
        with self.within(flaw="swallowed" if swallows else None):
            inside(raised := other("raised()"))
        acted = max((each.lineno for each in node.body if not _asserts(each)), default=None)
        if acted and "raises" in manager.name.lower():
            for index, check in enumerate(self.checks[first:], first):
                if check.line > acted and check.line <= (node.end_lineno or 0) and not check.helper:
                    self.checks[index] = replace(check, flaw="unreachable")
        inner = self.checks[first:]
        action = self.last if acted or not inner else other(inner[-1].subject)
        if inner and not action.real:
            action = other(inner[-1].subject)
        raised.text = self.expect(manager, action, node, scope).text

    def _Try(self, node: ast.Try, scope: Scope) -> bool:
        kinds = [self.term(each.type or ast.Name("BaseException"), scope) for each in node.handlers]
        swallows = any(
            {each.name for each in kind.rows or [kind]} & CATCHES_FAILURE
            and not any(map(_asserts, ast.walk(handler)))
            for kind, handler in zip(kinds, node.handlers, strict=True)
        )
        swallows |= any(isinstance(each, ast.Return) for each in node.finalbody)
        must_raise = kinds and any(_fails(body[-1]) for body in (node.body, node.orelse) if body)
        with self.within(flaw="swallowed" if swallows else None):
            left = self.block(node.body[:-1] if _fails(node.body[-1]) else node.body, scope)
        idle = all(isinstance(each, ast.Pass) for each in node.body)
        raised = other(f"raised({self.last.text})")
        if must_raise:
            expected = terms.call(named("raises"), [terms.collection("tuple", kinds)])
            self.expect(expected, self.last, node, scope)
        for kind, handler in zip(kinds, node.handlers, strict=True):
            scope.names[handler.name or ""] = raised
            caught = Term("caught", f"{kind.text} is raised", name=raised.text)
            self.branch(literal(not idle) if must_raise or idle else caught, handler.body, scope)
        self.block([] if must_raise else node.orelse, scope)
        return self.block(node.finalbody, scope) or (left and not kinds)

    _TryStar = _Try


def _called_name(node: ast.AST) -> str:
    called = (
        node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
    )
    return getattr(called, "attr", None) or getattr(called, "id", "")


def _fails(node: ast.AST) -> bool:
    match node:
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Raise(exc=ast.expr() as error):
            return ast.unparse(error).startswith("AssertionError")
    return _called_name(node) == "fail"


def _asserts(node: ast.AST) -> bool:
    """Whether a statement can fail the test by itself."""
    if isinstance(node, ast.Raise):
        return "Skip" not in ast.unparse(node)
    return isinstance(node, ast.Assert) or _fails(node) or bool(ASSERTION.match(_called_name(node)))
