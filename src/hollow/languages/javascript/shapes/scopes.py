"""Names, and the functions and modules that hold them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hollow.languages.javascript import names
from hollow.languages.javascript.syntax import Node, Tree
from hollow.languages.recording import Written
from hollow.languages.terms import Term

_CHANGES_RECEIVER = ("push", "unshift", "splice", "pop", "shift", "add", "set")


@dataclass(eq=False)
class Module:
    tree: Tree
    load: Callable[[str], Module | None]  # a module of the tests' own, by its specifier
    exports: dict[str, Term] = field(default_factory=dict)
    needs: set[Module] = field(default_factory=set)
    mocks: dict[str, str] = field(default_factory=dict)  # each specifier, with its factory's code

    @cached_property
    def volatile(self) -> set[str]:
        """The variables that change after their declaration, perhaps in a callback."""
        found = set()
        for node in self.tree.root.walk():
            changes = node.kind.endswith(("assignment_expression", "update_expression"))
            if node.kind == "call_expression":
                changes = names.last_name(node) in _CHANGES_RECEIVER
            if changes and node.role != "increment":
                found.add(names.dotted(node.first).replace("[", ".").partition(".")[0])
        return found


@dataclass(eq=False)
class Scope:
    module: Module
    parent: Scope | None = None
    names: dict[str, Term] = field(default_factory=dict)
    is_function: bool = False

    def child(self) -> Scope:
        return Scope(self.module, self)

    def holder(self, name: str) -> Scope:
        """The scope that declares a name; the outermost if none does."""
        scope = self
        while name not in scope.names and scope.parent:
            scope = scope.parent
        return scope


class Closure(NamedTuple):
    node: Node
    scope: Scope


def function(node: Node, scope: Scope) -> Term:
    return Term("function", "function", name=names.name_of(node), origin=Closure(node, scope))


def written(node: Node) -> Written:
    code = node.tree.text(node.start, min(node.end, node.start + 600))
    return Written(node.tree.path, node.lines[0], " ".join(code.split()))
