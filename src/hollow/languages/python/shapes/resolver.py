"""What each name and attribute in a test stands for."""

import ast
import re
from collections.abc import Iterator

from hollow.languages import terms
from hollow.languages.python.shapes.modules import WORD, Function, Import, Module
from hollow.languages.python.shapes.scopes import Definition, Scope, definition, members
from hollow.languages.terms import Term, forget, literal, named

# Any other import loses its module's name, so that moving code or changing an import is no change.
QUALIFIED = frozenset("pytest unittest mock re math contextlib sys os".split())
PURE = frozenset(
    "abs all any bool dict enumerate float frozenset int isinstance len list max min range repr "
    "reversed round set sorted str sum tuple type zip".split()
)
CHANGING_METHODS = re.compile(r"add|append|clear|extend|insert|pop\w*|remove|se\w+|sort|update")
RAISED = ("value", "exception")  # what pytest and unittest call a caught exception


class Resolver:
    """Looks names up. A subclass reads the expressions that define them."""

    def __init__(self) -> None:
        self.uses: set[str] = set()
        self.attributes: dict[str, Term] = {}  # of the test's own instance
        self._globals: dict[tuple[Module, str], Term] = {}

    def term(self, node: ast.expr, scope: Scope) -> Term:
        raise NotImplementedError

    def bind(self, target: ast.expr, value: Term, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope.names[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            for index, each in enumerate(target.elts):
                self.bind(
                    getattr(each, "value", each) if isinstance(each, ast.Starred) else each,
                    terms.element(value, literal(index)),
                    scope,
                )

    def lookup(self, name: str, scope: Scope) -> Term:
        if name == "__name__":
            return literal("tests")
        holder = scope.holder(name)
        return holder.names[name] if holder else self.exported(scope.module, name)

    def exported(self, module: Module, name: str) -> Term:
        key = (module, name)
        if key not in self._globals:
            self._globals[key] = Term("name", name, real=name not in PURE, name=name)
            if name in module.bindings and name not in module.unsettled:
                self._globals[key] = value = self.defined(
                    name, module.bindings[name], Scope(module)
                )
                value.since = 0
                value.real |= value.text in ("[]", "{}")  # there to be filled
            elif name in module.imports:
                self._globals[key] = self.imported(module.imports[name], module)
            elif source := next((each for each in module.starred if name in each.bindings), None):
                self._globals[key] = self.exported(source, name)
            else:
                self.uses.add(name)
        return self._globals[key]

    def defined(self, name: str, statements: list[ast.stmt], outer: Scope) -> Term:
        """The value of a name that a module or a class binds."""
        scope = outer.child()
        scope.names[name] = named(name)
        for node in statements:
            if isinstance(node, Function | ast.ClassDef):
                scope.names[name] = definition(node, outer)
            elif isinstance(node, ast.AugAssign):
                scope.names[name] = self.term(ast.BinOp(node.target, node.op, node.value), scope)
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                value = self.term(node.value, scope)
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    Resolver.bind(self, target, value, scope)
        return scope.names[name]

    def imported(self, source: Import, importer: Module) -> Term:
        path = [*filter(None, source.module.split(".")), *filter(None, [source.name])]
        if source.module.partition(".")[0] in QUALIFIED:
            return _qualified(".".join(path))
        if source.name == "TYPE_CHECKING":
            return literal(False)
        module, name = importer.project.follow(source, importer)
        if module:
            return self.exported(module, name) if name else Term("module", path[-1], origin=module)
        self.uses.update(path)
        return self._outside(path[-1], importer, is_module=source.name is None)

    def _outside(self, name: str, importer: Module, *, is_module: bool = False) -> Term:
        is_module = is_module or name in importer.project.module_names
        return Term("package" if is_module else "name", name, name=name)

    def lineage(self, kind: Term) -> Iterator[Term]:
        """A class, then its bases."""
        seen, waiting = set(), [kind]
        while waiting:
            yield (each := waiting.pop(0))
            if each.kind == "class" and each.origin.node not in seen:
                seen.add(each.origin.node)
                waiting[:0] = [
                    self.term(base, each.origin.scope) for base in each.origin.node.bases
                ]

    def member(self, kind: Term, name: str, receiver: Term | None = None) -> Term | None:
        for each in self.lineage(kind):
            if each.kind == "class" and (found := members(each).get(name)):
                value = self.defined(name, found, each.origin.scope)
                if value.kind == "function":
                    value.origin = Definition(value.origin.node, value.origin.scope, receiver)
                return value
        return None

    def _field(self, record: Term, name: str) -> Term | None:
        """A field of a named tuple or data class that the tests define for their rows."""
        kind = record.owner if record.kind == "call" else None
        defaults: dict[str, ast.expr | None] = {}
        if kind and kind.name == "namedtuple" and len(kind.parts) > 1:
            defaults = dict.fromkeys(WORD.findall(kind.parts[1].text))
        elif (
            kind
            and kind.kind == "class"
            and not members(kind).keys() & {"__init__", "__post_init__"}
        ):
            fields = (each for each in kind.origin.node.body if isinstance(each, ast.AnnAssign))
            defaults = {ast.unparse(each.target): each.value for each in fields}
        if not kind or name not in defaults:
            return None
        given, default = record.argument(list(defaults).index(name), name), defaults[name]
        return given or (self.term(default, kind.origin.scope) if default else None)

    def attribute(self, owner: Term, name: str, scope: Scope) -> Term:
        if cell := self._field(owner, name):
            return cell
        if owner.kind == "module":
            return self.exported(owner.origin, name)
        if owner.kind == "name" and owner.text.partition(".")[0] in QUALIFIED:
            return _qualified(f"{owner.text}.{name}")
        if owner.kind == "self":
            found = self.attributes.get(name) or self.member(owner.origin, name, owner)
            return found or named(name)
        if owner.text.startswith("raised(") and owner.kind == "other" and name in RAISED:
            return owner
        if name in owner.keywords and owner.kind == "other":
            return owner.keywords[name]
        kind = owner.owner if owner.kind == "call" else owner
        if kind and kind.kind == "class" and (found := self.member(kind, name, owner)):
            source = found.origin.scope.module.source if found.kind == "function" else None
            if source and "assert" in source(found.origin.node):
                return found
        self.uses.add(name)
        if owner.kind == "package":
            return self._outside(name, scope.module)
        if owner.kind in ("list", "dict", "set") and CHANGING_METHODS.fullmatch(name):
            forget(owner)
        return terms.attribute(owner, name)


def _qualified(path: str) -> Term:
    return named(path.replace("unittest.mock", "mock").replace("unittest.case.", "unittest."))
