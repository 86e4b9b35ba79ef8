"""Where names are looked up, and the functions and classes that tests define."""

import ast
from dataclasses import dataclass, field

from hollow.languages.python.shapes.modules import Function, Module, bindings
from hollow.languages.terms import Term


@dataclass(slots=True)
class Scope:
    module: Module
    parent: Scope | None = None
    names: dict[str, Term] = field(default_factory=dict)
    volatile: set[str] = field(default_factory=set)  # names that a callback may assign to

    def child(self) -> Scope:
        return Scope(self.module, self)

    def holder(self, name: str) -> Scope | None:
        return self if name in self.names else self.parent and self.parent.holder(name)


@dataclass(slots=True)
class Definition:
    node: Function | ast.Lambda | ast.ClassDef
    scope: Scope
    receiver: Term | None = None  # of a bound method


def definition(node: Function | ast.Lambda | ast.ClassDef, scope: Scope) -> Term:
    if isinstance(node, ast.ClassDef):
        return Term("class", node.name, name=node.name, origin=Definition(node, scope))
    return Term("function", "function", origin=Definition(node, scope))


def members(kind: Term) -> dict[str, list[ast.stmt]]:
    node = kind.origin.node
    if not hasattr(node, "members"):
        node.members = bindings(node.body)
    found: dict[str, list[ast.stmt]] = node.members
    return found
