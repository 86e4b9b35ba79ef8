"""Turn expressions into terms."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import UNSET

from hollow.languages import terms
from hollow.languages.python.shapes import folding
from hollow.languages.python.shapes.resolver import Resolver
from hollow.languages.python.shapes.scopes import Scope, definition
from hollow.languages.terms import Term, collection, literal, named, other

MAX_JOINED = 20_000  # elements of a list that is built by adding others
ARITHMETIC = {"Add": operator.add, "Sub": operator.sub, "Div": operator.truediv}
ARITHMETIC |= {"Mult": folding.product, "Pow": folding.power}
SYMBOLS = {"Eq": "==", "NotEq": "!=", "Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in"}
SYMBOLS |= {"Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Add": "+", "Sub": "-", "Mult": "*"}


class Evaluator(Resolver):
    """Reads expressions. A subclass says what calls and statements do."""

    def invoke(self, made: Term, node: ast.Call, scope: Scope) -> Term:
        raise NotImplementedError

    def term(self, node: ast.expr, scope: Scope) -> Term:
        reader: Callable[[Any, Scope], Term] = getattr(self, f"_{type(node).__name__}", self._any)
        return reader(node, scope)

    def spread(self, nodes: Sequence[ast.expr], scope: Scope) -> list[Term]:
        found: list[Term] = []
        for node in nodes:
            term = self.term(node.value if isinstance(node, ast.Starred) else node, scope)
            rows = term.rows if isinstance(node, ast.Starred) else None
            found += [term] if rows is None else rows
        return found

    def _any(self, node: ast.expr, scope: Scope) -> Term:
        children = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return terms.call(named(type(node).__name__), self.spread(children, scope))

    def _Constant(self, node: ast.Constant, scope: Scope) -> Term:
        return literal(node.value)

    def _Name(self, node: ast.Name, scope: Scope) -> Term:
        return self.lookup(node.id, scope)

    def _Await(self, node: ast.Await, scope: Scope) -> Term:
        return self.term(node.value, scope)

    def _NamedExpr(self, node: ast.NamedExpr, scope: Scope) -> Term:
        self.bind(node.target, value := self.term(node.value, scope), scope)
        return value

    def _Lambda(self, node: ast.Lambda, scope: Scope) -> Term:
        return definition(node, scope)

    def _List(self, node: ast.List | ast.Tuple | ast.Set, scope: Scope) -> Term:
        return collection(type(node).__name__.lower(), self.spread(node.elts, scope))

    _Tuple = _Set = _List

    def _Dict(self, node: ast.Dict, scope: Scope) -> Term:
        pairs: list[Term] = []
        for key, value in zip(node.keys, self.spread(node.values, scope), strict=True):
            if key is None and value.kind == "dict":
                pairs += value.parts
            else:
                name = self.term(key, scope) if key else named("**")
                pairs.append(collection("tuple", [name, value]))
        return collection("dict", pairs)

    def _Subscript(self, node: ast.Subscript, scope: Scope) -> Term:
        return terms.element(self.term(node.value, scope), self.term(node.slice, scope))

    def _Slice(self, node: ast.Slice, scope: Scope) -> Term:
        ends = [each or ast.Constant(None) for each in (node.lower, node.upper, node.step)]
        bounds = collection("tuple", self.spread(ends, scope))
        value = slice(*bounds.value) if bounds.known else UNSET
        return Term("literal", f"slice{bounds.text}", real=bounds.real, value=value)

    def _Compare(self, node: ast.Compare, scope: Scope) -> Term:
        sides = self.spread([node.left, *node.comparators], scope)
        links = [
            terms.operation(SYMBOLS[type(op).__name__], *sides[index : index + 2])
            for index, op in enumerate(node.ops)
        ]
        return links[0] if len(links) == 1 else terms.operation("and", *links)

    def _BoolOp(self, node: ast.BoolOp, scope: Scope) -> Term:
        return terms.operation(type(node.op).__name__.lower(), *self.spread(node.values, scope))

    def _UnaryOp(self, node: ast.UnaryOp, scope: Scope) -> Term:
        operand = self.term(node.operand, scope)
        if isinstance(node.op, ast.Not):
            return terms.negation(operand)
        negative = isinstance(node.op, ast.USub)
        folded = folding.folded(operator.neg, operand) if negative else None
        return folded or other(f"{type(node.op).__name__}({operand.text})", operand)

    def _BinOp(self, node: ast.BinOp, scope: Scope) -> Term:
        left, right = self.term(node.left, scope), self.term(node.right, scope)
        name = type(node.op).__name__
        joinable = left.kind == right.kind in ("list", "tuple") and len(left.parts) < MAX_JOINED
        if name == "Add" and joinable:
            return collection(left.kind, [*left.parts, *right.parts])
        if name == "Mod" and (filled := folding.filled(left, right.parts or [right])):
            return filled
        folded = folding.folded(ARITHMETIC[name], left, right) if name in ARITHMETIC else None
        symbol = SYMBOLS.get(name, name)
        result = folded or other(f"({left.text} {symbol} {right.text})", left, right)
        if not folded:
            result.name, result.parts = symbol, (left, right)
        return result

    def _IfExp(self, node: ast.IfExp, scope: Scope) -> Term:
        test, yes, no = self.spread([node.test, node.body, node.orelse], scope)
        if (holds := terms.truth(test)) is not None:
            return yes if holds else no
        return terms.operation("or", terms.operation("and", test, yes), no)

    def _JoinedStr(self, node: ast.JoinedStr, scope: Scope) -> Term:
        return folding.joined(self.spread(node.values, scope))

    def _FormattedValue(self, node: ast.FormattedValue, scope: Scope) -> Term:
        value = self.term(node.value, scope)
        if node.conversion == ord("r"):
            value = folding.folded(repr, value) or terms.call(self.lookup("repr", scope), [value])
        spec = node.format_spec and self.term(node.format_spec, scope)
        return other(f"format({value.text}, {spec.text})", value, spec) if spec else value

    def _GeneratorExp(
        self, node: ast.GeneratorExp | ast.ListComp | ast.DictComp, scope: Scope
    ) -> Term:
        """Its parts are the elements: one for each written row, or one that stands for all."""
        scopes, exact, filters = [scope], True, list[Term]()
        for loop in node.generators:
            outer, scopes = scopes, []
            for each in outer:
                source = self.term(loop.iter, each)
                rows = source.rows if len(outer) < terms.MAX_ROWS**0.5 else None
                exact &= rows is not None
                for row in [other(f"each({source.text})")] if rows is None else rows:
                    Resolver.bind(self, loop.target, row, inner := each.child())
                    tests = self.spread(loop.ifs, inner)
                    if False not in map(terms.truth, tests):
                        filters += [test for test in tests if not terms.truth(test)]
                        scopes.append(inner)
        made: ast.expr
        if isinstance(node, ast.DictComp):
            made = ast.Tuple([node.key, node.value]) if node.value else ast.Starred(node.key)
        else:
            made = node.elt
        exact &= not isinstance(made, ast.Starred)
        result = collection("list", [self.term(made, each) for each in scopes])
        if filters or not exact:
            result = Term("other", " if ".join(terms.texts([result, *filters])), result.parts)
            result.parts = () if filters else result.parts
        if isinstance(node, ast.GeneratorExp):
            result.name = "generator"
        return result

    _ListComp = _SetComp = _DictComp = _GeneratorExp

    def _Attribute(self, node: ast.Attribute, scope: Scope) -> Term:
        return self.attribute(self.term(node.value, scope), node.attr, scope)

    def _Call(self, node: ast.Call, scope: Scope) -> Term:
        callee, arguments = self.term(node.func, scope), self.spread(node.args, scope)
        keywords: dict[str, Term] = {}
        for keyword in node.keywords:
            value = self.term(keyword.value, scope)
            if keyword.arg is None and value.kind == "dict":
                keywords |= {str(pair.parts[0].value): pair.parts[1] for pair in value.parts}
            else:
                keywords[keyword.arg or "**"] = value
        if callee.text == "getattr" and len(arguments) == 2 and arguments[1].known:
            return self.attribute(arguments[0], str(arguments[1].value), scope)
        made = terms.call(callee, arguments, keywords)
        return folding.computed(made, callee) or self.invoke(made, node, scope)
