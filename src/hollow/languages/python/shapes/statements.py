"""Read a block of a test's statements: what each binds, does or asserts."""

import ast
from collections.abc import Sequence

from hollow.languages import claims, terms
from hollow.languages.python.shapes.calls import STOPS, Calls
from hollow.languages.python.shapes.modules import Function, imports
from hollow.languages.python.shapes.scopes import Definition, Scope, definition
from hollow.languages.terms import Term, forget, literal, named, other


class Statements(Calls):
    """Reads statements. Each method says whether control always leaves the block there."""

    def __init__(self) -> None:
        super().__init__()
        self.last = literal(None)  # the value of the latest statement
        self.inner_functions: list[Definition] = []

    def finish(self) -> None:
        with self.within(flaw="unreachable"):
            for function in self.inner_functions:
                if function.node not in self.entered:
                    self.defer(function)

    def block(self, body: Sequence[ast.stmt], scope: Scope) -> bool:
        left = False
        with self.within():
            for node in body:
                self.fuel -= 1
                reader = getattr(self, f"_{type(node).__name__.removeprefix('Async')}", None)
                if reader and reader(node, scope) and not left:
                    left = True
                    self.place = self.place._replace(flaw=self.place.flaw or "unreachable")
        return left

    def bind(self, target: ast.expr, value: Term, scope: Scope) -> None:
        on_one_path = len(self.place.conditions) > self.place.depth
        if not value.real and (on_one_path or getattr(target, "id", "") in scope.volatile):
            value = other(value.text)
        if value.since is None:
            value.since = len(self.acts)
        if not isinstance(target, ast.Attribute | ast.Subscript):
            super().bind(target, value, scope)
            return
        owner = self.term(target.value, scope)
        self.hand_over(value) if owner.kind != "self" else None
        if isinstance(target, ast.Subscript):
            self.step(f"{self.term(target, scope).text} = {value.text}")
            if owner.kind in ("list", "dict"):
                forget(owner)
        elif owner.kind == "self":
            self.attributes[target.attr] = value
        else:
            self.step(f"{owner.text}.{target.attr} = {value.text}")
            self.mocks.note_assignment(owner, target.attr, value)

    def _Expr(self, node: ast.Expr, scope: Scope) -> bool:
        if self._extends_list(node.value, scope):
            return False
        made = len(self.checks)
        with self.within(flaw="unreachable" if self._unawaited(node.value, scope) else None):
            value = self.term(node.value, scope)
        if len(self.checks) == made and not isinstance(node.value, ast.Constant | ast.Yield):
            self.last = value
            if value.real:
                self.step(value.text)
        return value.text.startswith(("sys.exit(", "os._exit("))

    def _extends_list(self, node: ast.expr, scope: Scope) -> bool:
        """Follows a list that the function builds up by itself, with no condition."""
        match node:
            case ast.Call(
                func=ast.Attribute(ast.Name() as name, "append" | "extend" as how), args=[added]
            ):
                whole = scope.names.get(name.id)
                if (
                    whole
                    and whole.kind == "list"
                    and len(self.place.conditions) == self.place.depth
                ):
                    more = ast.List([added]) if how == "append" else added
                    scope.names[name.id] = self._BinOp(ast.BinOp(name, ast.Add(), more), scope)
                    return True
        return False

    def _unawaited(self, node: ast.expr, scope: Scope) -> bool:
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
            return False
        callee = self.lookup(node.func.id, scope)
        return callee.kind == "function" and isinstance(callee.origin.node, ast.AsyncFunctionDef)

    def _Yield(self, node: ast.Yield, scope: Scope) -> Term:
        value = self.term(node.value, scope) if node.value else literal(None)
        if self.place.on_yield and self.place.flaw != "unreachable":
            self.place.on_yield(value)
        return named("sent")

    def _Assign(self, node: ast.Assign | ast.AnnAssign, scope: Scope) -> None:
        if node.value:
            self.last = value = self.term(node.value, scope)
            if value.kind == "call" and value.real:
                self.step(value.text)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.bind(target, value, scope)

    _AnnAssign = _Assign

    def _AugAssign(self, node: ast.AugAssign, scope: Scope) -> None:
        self.last = self._BinOp(ast.BinOp(node.target, node.op, node.value), scope)
        self.bind(node.target, self.last, scope)

    def _Delete(self, node: ast.Delete, scope: Scope) -> None:
        self.last = terms.call(named("del"), self.spread(node.targets, scope))
        self.step(self.last.text)

    def _Import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for name, source in imports(node):
            self.last = scope.names[name] = self.imported(source, scope.module)

    _ImportFrom = _Import

    def _Nonlocal(self, node: ast.Nonlocal | ast.Global, scope: Scope) -> None:
        for name in node.names:
            holder = scope.holder(name) or scope
            holder.names[name] = other(self.lookup(name, scope).text)
            holder.volatile.add(name)

    _Global = _Nonlocal

    def _FunctionDef(self, node: Function | ast.ClassDef, scope: Scope) -> None:
        scope.names[node.name] = function = definition(node, scope)
        for decorator in self.spread(node.decorator_list, scope):
            self.last = decorator
            self.step(decorator.text)
        if isinstance(node, ast.ClassDef):
            first = len(self.inner_functions)
            self.block(node.body, scope.child())
            for method in self.inner_functions[first:]:
                self.defer(method)
            self.last = terms.call(named("class"), self.spread(node.bases, scope))
            self.step(scope.module.source(node))
        elif self.can_enter(function.origin):
            self.inner_functions.append(function.origin)
        else:
            self.defer(function.origin)

    _ClassDef = _FunctionDef

    def _Assert(self, node: ast.Assert, scope: Scope) -> None:
        test = self.term(node.test, scope)
        if test.known and not test.value:
            self.fail(node, scope)
        else:
            sides = test.parts if test.kind in ("==", "is", "<=", ">=") else ()
            self.record(self.settled(claims.claims(test), sides), node, scope)

    def _Return(self, node: ast.Return, scope: Scope) -> bool:
        if node.value:
            value = self.term(node.value, scope)
            if self.place.returns is not None and self.place.flaw != "unreachable":
                self.place.returns.append(value)
        return True

    def _Break(self, node: ast.stmt, scope: Scope) -> bool:
        return True

    _Continue = _Break

    def _Raise(self, node: ast.Raise, scope: Scope) -> bool:
        error = self.term(node.exc, scope) if node.exc else named("")
        self.last = other(f"raise {error.text}", literal(None))
        if error.text in STOPS:
            self.switch_off("skipped", node, scope)
        elif error.name in ("AssertionError", "failureException") or self._judging():
            self.fail(node, scope)
        return True

    def _judging(self) -> bool:
        """Whether raising here is the test's own verdict on a condition."""
        own = self.place.conditions[self.place.depth :]
        return bool(own) and own[-1].kind != "caught" and not self.place.deferred
