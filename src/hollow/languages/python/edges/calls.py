"""Walk each function in the order that it runs, and describe the calls that the rules name."""

import ast
from collections import ChainMap
from collections.abc import Iterator
from functools import reduce

from msgspec import Struct

from hollow.languages.edges import Argument, Call, Pack, Place, among
from hollow.languages.flows import CLEAN, Flows, meet
from hollow.languages.python.edges import syntax
from hollow.languages.python.edges.flows import Comprehension, Facts
from hollow.languages.python.edges.routes import request_parameters
from hollow.languages.python.edges.syntax import Function, children, dotted, span

NEVER_RETURNS = among("abort *.abort sys.exit exit")
ADDS_TO_RECEIVER = ("append", "extend", "insert", "update")
MAX_ALIAS = 100


class Module(Struct):
    pack: Pack
    watched: str  # every call that a rule names
    tests: str  # every call that a rule knows as a check before an act
    functions: dict[str, Function] = {}
    calls: list[Call] = []


def calls_in(tree: ast.Module, pack: Pack) -> list[Call]:
    watched = " ".join(rule.calls for rule in pack.rules)
    module = Module(pack, watched, " ".join(rule.after_test for rule in pack.rules))
    for node in tree.body:
        prefix, body = (
            (f"{node.name}.", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        )
        module.functions |= {
            prefix + each.name: each for each in body if isinstance(each, Function)
        }
    Walker(module, "", ChainMap()).run(tree.body, {})
    return module.calls


class Walker:
    """One scope. A method that takes statements returns None where they never reach their end."""

    def __init__(
        self, module: Module, scope: str, aliases: ChainMap[str, str], *, may_hop: bool = True
    ) -> None:
        self._module = module
        self._scope = scope
        self._aliases = aliases
        self._may_hop = may_hop
        self._within: frozenset[str] = frozenset()
        self._statement = range(0)
        self._results: dict[str, ast.expr] = {}
        self._tested: dict[str, set[str]] = {}  # for each subject, how conditions asked about it
        self._inner: list[tuple[Function | ast.ClassDef, Facts]] = []

    def run(self, body: list[ast.stmt], values: dict[str, Flows]) -> None:
        pack = self._module.pack
        known = Facts(pack=pack, aliases=self._aliases, results=self._results, values=values)
        self._block(body, known)
        # Inner scopes run later, so they see every name that this one defines.
        for node, facts in self._inner:
            scope = f"{self._scope}.{node.name}".removeprefix(".")
            walker = Walker(self._module, scope, self._aliases.new_child(), may_hop=self._may_hop)
            values = facts.values
            if isinstance(node, Function):
                values = values | walker._declare(node) | request_parameters(node)
            walker.run(node.body, values)
            if node.name == "__init__":
                own = walker._aliases.maps[0]
                self._aliases.update({k: v for k, v in own.items() if k.startswith("self.")})

    def _declare(self, function: Function) -> dict[str, Flows]:
        declared = {each.arg: each.annotation for each, _ in syntax.parameters(function)}
        for name, kind in declared.items():
            self._aliases[name] = f"{dotted(kind, self._aliases)}()" if kind else f".{name}"
        return dict.fromkeys(declared, CLEAN)

    def _block(self, body: list[ast.stmt], facts: Facts) -> Facts | None:
        for statement in body:
            self._statement = syntax.head(statement)
            if (after := self._step(statement, facts)) is None:
                return None
            facts = after
        return facts

    def _step(self, node: ast.stmt, facts: Facts) -> Facts | None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._inner.append((node, facts))
                return facts
            case ast.Import() | ast.ImportFrom():
                self._aliases.update(syntax.imported(node))
                return facts
            case ast.Try() | ast.TryStar():
                return self._try(node, facts)
            case ast.With() | ast.AsyncWith():
                return self._with(node, facts)
        for child in children(node):
            if isinstance(child, ast.expr):
                facts = self._scan(child, facts)
        return self._effect(node, facts)

    def _effect(self, node: ast.stmt, facts: Facts) -> Facts | None:
        match node:
            case ast.Return() | ast.Raise() | ast.Continue() | ast.Break():
                return None
            case ast.If(test=test):
                self._note_questions(test)
                taken = self._block(node.body, facts.given(test, True))
                return meet(taken, self._block(node.orelse, facts.given(test, False)))
            case ast.For() | ast.AsyncFor() | ast.While():
                if not isinstance(node, ast.While):
                    facts = facts.bound(node.target, facts.flows(node.iter))
                return meet(facts, self._block(node.body, facts), self._block(node.orelse, facts))
            case ast.Match():
                return meet(facts, *(self._case(node, case, facts) for case in node.cases))
            case ast.Assert(test=test):
                return facts.given(test, True)
            case ast.Assign(targets=targets, value=value):
                return reduce(lambda known, to: self._assign(to, value, known), targets, facts)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return self._assign(target, value, facts)
            case ast.AugAssign(target=target, op=operator, value=value):
                if isinstance(operator, ast.Sub) and isinstance(target, ast.Attribute):
                    self._record(node, f"{dotted(target)}-=", {}, {dotted(target)})
                return facts.bound(target, facts.flows(ast.BinOp(target, operator, value)))
            case ast.Expr(value=ast.Call(func=callee) as call):
                if NEVER_RETURNS(dotted(callee, self._aliases)):
                    return None
                if isinstance(callee, ast.Attribute) and callee.attr in ADDS_TO_RECEIVER:
                    grown = ast.List([callee.value, *call.args])
                    return facts.bound(callee.value, facts.flows(grown))
                return facts.given(call, True)  # a validator that raises
        return facts

    def _case(self, node: ast.Match, case: ast.match_case, facts: Facts) -> Facts | None:
        if isinstance(case.pattern, ast.MatchValue | ast.MatchOr):
            facts = facts.given(ast.Compare(node.subject, [ast.In()], [ast.Tuple([])]), True)
        return self._block(case.body, facts)

    def _try(self, node: ast.Try | ast.TryStar, facts: Facts) -> Facts | None:
        outer = self._within
        errors = (each for handler in node.handlers for each in syntax.caught(handler))
        self._within |= {dotted(each, self._aliases) for each in errors}
        tried = self._block(node.body, facts)
        self._within = outer
        ends = [self._block(handler.body, facts) for handler in node.handlers]
        after = meet(tried and self._block(node.orelse, tried), *ends)
        final = self._block(node.finalbody, after or facts)
        return after and final

    def _with(self, node: ast.With | ast.AsyncWith, facts: Facts) -> Facts | None:
        outer = self._within
        for item in node.items:
            context = item.context_expr
            facts = self._assign(item.optional_vars, context, self._scan(context, facts))
            name = dotted(context, self._aliases)
            self._within |= {name, dotted(context)}
            if isinstance(context, ast.Call) and name.endswith("suppress()"):
                self._within |= {dotted(each, self._aliases) for each in context.args}
        after = self._block(node.body, facts)
        self._within = outer
        return after or facts  # the context may swallow what the body raises

    def _assign(self, target: ast.expr | None, value: ast.expr, facts: Facts) -> Facts:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            after = facts
            for part, each in zip(target.elts, value.elts, strict=False):
                after = after.bound(part, facts.flows(each))
            return after
        flows = facts.flows(value)
        if isinstance(target, ast.Name | ast.Attribute):
            name = dotted(target)
            meaning = "dict()" if isinstance(value, ast.Dict) else dotted(value, self._aliases)
            if meaning[0].isalpha() and len(meaning) < MAX_ALIAS:
                self._aliases[name] = meaning
            elif name in self._aliases:
                self._aliases[name] = f".{name}"
            self._tested.pop(name, None)
            self._results[name] = value.value if isinstance(value, ast.Await) else value
        return facts.bound(target, flows)

    def _scan(self, node: ast.AST, facts: Facts) -> Facts:
        """Describe the calls in an expression. Only `:=` changes the facts."""
        match node:
            case ast.Name() | ast.Constant():
                return facts
            case ast.NamedExpr(target=target, value=value):
                return self._assign(target, value, self._scan(value, facts))
            case ast.IfExp(test=test):
                facts = self._scan(test, facts)
                self._scan(node.body, facts.given(test, True))
                self._scan(node.orelse, facts.given(test, False))
                return facts
            case ast.Call():
                self._describe(node, facts)
        inner = facts.inside(node) if isinstance(node, Comprehension) else facts
        for child in children(node):
            inner = self._scan(child, inner)
        return facts if isinstance(node, Comprehension) else inner

    def _describe(self, call: ast.Call, facts: Facts) -> None:
        name = dotted(call.func, self._aliases)
        given = {str(index): each for index, each in enumerate(call.args)}
        given |= {each.arg or "**": each.value for each in call.keywords}
        if self._may_hop:
            self._hop(dotted(call.func), given, facts)
        if not among(self._module.watched)(name):
            return
        if isinstance(call.func, ast.Attribute):
            given["self"] = call.func.value
        arguments = {
            key: Argument(
                facts.flows(each),
                literal=isinstance(each, ast.Constant),
                off=isinstance(each, ast.Constant) and not each.value,
            )
            for key, each in given.items()
        }
        self._record(call, name, arguments, set(self._subjects(call)) if self._tested else set())

    def _record(
        self, node: ast.expr | ast.stmt, name: str, given: dict[str, Argument], subjects: set[str]
    ) -> None:
        tested = frozenset(how for each in subjects for how in self._tested.get(each, ()))
        place = Place(self._scope, span(node), self._statement)
        self._module.calls.append(Call(place, name, given, self._within, tested))

    def _hop(self, name: str, given: dict[str, ast.expr], facts: Facts) -> None:
        """Follow request data into a function of the same file."""
        is_method = name.startswith("self.")
        scope = self._scope.partition(".")[0] + name.removeprefix("self") if is_method else name
        if not (function := self._module.functions.get(scope)):
            return
        names = [
            each.arg for each, _ in syntax.parameters(function) if each.arg not in ("self", "cls")
        ]
        values = {
            parameter: facts.flows(given.get(str(index)) or given.get(parameter))
            for index, parameter in enumerate(names)
        }
        if any(values.values()):
            aliases = ChainMap({}, *self._aliases.maps[-1:])
            walker = Walker(self._module, scope, aliases, may_hop=False)
            walker._within = self._within
            walker.run(function.body, walker._declare(function) | values)

    def _note_questions(self, test: ast.expr) -> None:
        for node in ast.walk(test):
            asked = self._results.get(node.id) if isinstance(node, ast.Name) else node
            if isinstance(asked, ast.Call):
                name = dotted(asked.func, self._aliases)
                for subject in self._subjects(asked) if among(self._module.tests)(name) else ():
                    self._tested.setdefault(subject, set()).add(name)
            elif isinstance(asked, ast.Compare) and isinstance(asked.ops[0], syntax.ORDERINGS):
                for side in (asked.left, *asked.comparators):
                    self._tested.setdefault(dotted(side), set()).add("<")

    def _subjects(self, call: ast.Call) -> Iterator[str]:
        """What a call is about: its first argument, its receiver, or a model that either names."""
        receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        for node in (*call.args[:1], *receiver):
            while isinstance(node, ast.Call) and dotted(node.func).endswith(("Path", "str")):
                node = node.args[0] if node.args else node.func
            if dotted(node, self._aliases) not in ("os", "os.path"):
                yield ast.unparse(node)
            for each in ast.walk(self._results.get(dotted(node), node)):
                if isinstance(each, ast.Name) and _is_model(each.id):
                    yield f"{each.id}()"


def _is_model(name: str) -> bool:
    return name[0].isupper() and not name.isupper() and not name.endswith("Path")
