"""How Python's expressions pass request data on, and how its conditions check it."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from hollow.languages.edges import UNKNOWN_TEXT, Flow, among
from hollow.languages.flows import CLEAN, Checks, Flows, Known, few, stepped
from hollow.languages.python.edges.syntax import dotted, string

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

IS_REQUEST = among("request req *.request *_request *Request()")


class Facts(Known[ast.expr], frozen=True, kw_only=True):
    """What is known at one point of a function."""

    aliases: Mapping[str, str]
    results: Mapping[str, ast.expr]  # what each variable was last set from

    def flows(self, node: ast.AST | None) -> Flows:
        match node:
            case ast.Name(id=name):
                return self.values.get(name, CLEAN)
            case ast.Attribute(value=owner, attr=member):
                if among(self.pack.sources)(member) and self._is_request(owner):
                    origin = f"request.{member}"
                    return self._checked([Flow(origin, frozenset({origin}))])
                return self.values.get(dotted(node)) or stepped(self.flows(owner), f".{member}")
            case ast.Subscript(value=owner, slice=key):
                return self._item(self.flows(owner), key)
            case ast.Call():
                return self._result(node)
            case ast.BinOp(left=left, op=ast.Mod(), right=right):
                parts = right.elts if isinstance(right, ast.Tuple) else [right]
                return self._formatted(left, "%", parts)
            case ast.BinOp(left=left, right=right):
                return self._joined([left, right])
            case ast.JoinedStr(values=parts):
                return self._joined(parts)
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                return self._joined(parts, " ")
            case ast.BoolOp(op=operator, values=parts):
                return self._any(parts if isinstance(operator, ast.Or) else parts[-1:])
            case ast.IfExp(test=test, body=body, orelse=other):
                return self.given(test, True).flows(body) | self.given(test, False).flows(other)
            case ast.Dict(keys=keys, values=values):
                fields = [key or value for key, value in zip(keys, values, strict=True)]
                return self._any(fields) | stepped(self._any(values), "value")
            case ast.DictComp(key=unpacked, value=None):
                return self.inside(node).flows(unpacked)
            case ast.DictComp(key=key, value=value):
                inner = self.inside(node)
                return inner.flows(key) | stepped(inner.flows(value), "value")
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self.inside(node).flows(node.elt)
            case ast.Await() | ast.Starred() | ast.FormattedValue() | ast.NamedExpr():
                return self.flows(node.value)
        return CLEAN

    def bound(self, target: ast.AST | None, flows: Flows) -> Facts:
        """After an assignment."""
        match target:
            case ast.Name() | ast.Attribute() if flows or dotted(target) in self.values:
                return replace(self, values=self.values | {dotted(target): few(flows)})
            case ast.Subscript(value=owner, slice=key):
                held = self.flows(owner) | self.flows(key) | stepped(flows, "value")
                return self.bound(owner, held)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                facts = self
                for part in parts:
                    facts = facts.bound(part, flows)
                return facts
        return self

    def inside(self, node: Comprehension) -> Facts:
        facts = self
        for loop in node.generators:
            facts = facts.bound(loop.target, facts.flows(loop.iter))
            for test in loop.ifs:
                facts = facts.given(test, True)
        return facts

    def _is_request(self, node: ast.expr) -> bool:
        return bool(IS_REQUEST(dotted(node)) or IS_REQUEST(dotted(node, self.aliases)))

    def _result(self, call: ast.Call) -> Flows:
        name = dotted(call.func, self.aliases)
        arguments = [*call.args, *(each.value for each in call.keywords)]
        match call.func:
            case ast.Attribute(value=template, attr="format" | "format_map" | "substitute"):
                # A query builder's own `format` quotes its arguments.
                return CLEAN if "SQL()" in name else self._formatted(template, "{", arguments)
            case ast.Attribute(value=owner, attr="get" | "getlist" | "pop") if call.args:
                if any(
                    each.arg == "type" and dotted(each.value) != "str" for each in call.keywords
                ):
                    return CLEAN
                return self._item(self.flows(owner), call.args[0]) | self._any(call.args[1:])
            case ast.Name(id="dict"):
                keys = [*call.args, *(each.value for each in call.keywords if not each.arg)]
                return self._any(keys) | stepped(self._any(arguments), "value")
        flows = self.flows(call.func)
        if among(self.pack.carriers)(name):
            flows |= self._joined(arguments)
        return stepped(flows, name)

    def text(self, node: ast.expr) -> str | None:
        return string(node)

    def _item(self, flows: Flows, key: ast.expr) -> Flows:
        name = string(key)
        return flows if name is None else self._member(flows, f"[{name!r}]")

    def _formatted(self, template: ast.expr, marker: str, parts: Sequence[ast.expr]) -> Flows:
        text = string(template) or UNKNOWN_TEXT
        if marker == "%" and set(re.findall(r"%[\d.]*(.)", text)) == {"d"}:
            return CLEAN
        return self.flows(template) | self._joined(parts, before=text.partition(marker)[0])

    def _passed(self, test: ast.expr, outcome: bool) -> Checks:
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._passed(operand, not outcome)
            case ast.NamedExpr(value=value) | ast.Await(value=value):
                return self._passed(value, outcome)
            case ast.Compare(ops=[ast.Is() | ast.IsNot() as op], comparators=[ast.Constant(None)]):
                return self._passed(test.left, outcome == isinstance(op, ast.IsNot))
            case ast.BoolOp(op=operator, values=parts):
                return self._passed_together(parts, isinstance(operator, ast.And), outcome)
        # No rule trusts "truthy". It marks `x and not is_safe(x)` as a question about x alone.
        emptiness = [] if outcome else [(test, "truthy", True)]
        meaning = self.results.get(test.id, test) if isinstance(test, ast.Name) else test
        return self._answers((*emptiness, *self._questions(meaning)), outcome)

    def _questions(self, test: ast.expr) -> Iterator[tuple[ast.expr, str, bool]]:
        """What a condition asks, of which value, and the outcome that means yes."""
        match test:
            case ast.Compare(left=left, ops=[ast.In() | ast.NotIn() as op], comparators=[right]):
                held = isinstance(op, ast.In)
                if not self.flows(right):
                    yield left, "in", held
                elif dotted(right).endswith(".parents"):
                    yield right, "parents", held
                elif not (string(left) or "").isidentifier():
                    yield right, "contains", held
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=[right]):
                for side in (left, right):
                    yield side, "equals", isinstance(op, ast.Eq)
            case ast.Call(func=callee, args=arguments, keywords=keywords):
                name = dotted(callee, self.aliases)
                if name.startswith("re.") and "()" not in name:
                    arguments = arguments[1:]  # the pattern itself is not checked
                for subject in (callee, *arguments, *(each.value for each in keywords)):
                    yield subject, name, True
                    if isinstance(subject, ast.GeneratorExp):
                        yield subject.generators[0].iter, name, True
            case ast.Attribute(attr=member):
                yield test, f".{member}", True
            case ast.BinOp(left=names, op=ast.Sub()):
                yield names, "in", False
            case ast.Compare(left=ast.Call() as names, ops=[ast.LtE()]):
                yield names, "in", True
