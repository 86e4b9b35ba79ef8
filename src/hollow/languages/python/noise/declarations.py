"""Code that describes the program and does none of its work."""

import re

import libcst as cst

from hollow.languages.python.names import dotted, is_name, last_name, resolved, targets_of
from hollow.languages.python.outline import Statement
from hollow.languages.python.syntax import Site

_TYPING = ("typing.", "typing_extensions.", "collections.abc.")
_TYPE_MAKERS = ("TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "TypeAliasType", "sentinel")
_TYPE_STATEMENTS = ("assert_type", "reveal_type")
_TYPE_DECORATORS = ("overload", "final", "override", "no_type_check", "dataclass_transform")
_TYPE_BASES = ("Generic", "Protocol", "TypedDict")
_BUILTIN_TYPES = "int float str bytes bool list dict set frozenset tuple type None".split()
_METADATA = re.compile(
    r"__(all|version|version_info|author|email|license|copyright|credits|maintainer|docformat"
    r"|lazy_modules)__\b"
)


def is_docstring(statement: Statement) -> bool:
    match statement.node:
        case cst.Expr(cst.SimpleString() | cst.ConcatenatedString()):
            return True
    return any(last_name(target) == "__doc__" for target in targets_of(statement.node))


def is_module_metadata(statement: Statement) -> bool:
    return statement.owner is None and bool(_METADATA.match(statement.bare))


def declares_type(statement: Statement) -> bool:
    if any(
        _is_decorated(step, "overload") for step in (statement.decorated, *statement.ancestors())
    ):
        return True
    match statement.node:
        case cst.TypeAlias():
            return True
        case cst.AnnAssign(annotation=annotation, value=value):
            if value is None or last_name(annotation.annotation) == "TypeAlias":
                return not any(map(is_runtime_metadata, statement.root.walk()))
        case cst.Decorator(decorator):
            return last_name(decorator) in _TYPE_DECORATORS
        case cst.Expr(cst.Call() as call):
            return last_name(call) in _TYPE_STATEMENTS
        case cst.Assign(value=cst.Call() as call):
            return last_name(call) in _TYPE_MAKERS
        case cst.Assign(value=cst.Subscript() | cst.BinaryOperation() as value):
            in_function = statement.owner and statement.owner.keyword == "def"
            plain = not any(map(is_runtime_metadata, statement.root.walk()))
            return not in_function and plain and _is_type(value, statement)
    return False


def _is_type(node: cst.BaseExpression, statement: Statement) -> bool:
    match node:
        case cst.BinaryOperation(left, cst.BitOr(), right):
            return _is_type(left, statement) or _is_type(right, statement)
        case cst.Name() | cst.Attribute() | cst.Subscript():
            name = resolved(node, statement)
            return name in _BUILTIN_TYPES or name.startswith(_TYPING)
    return False


def is_runtime_metadata(site: Site) -> bool:
    """`Annotated[int, Field(gt=0)]` holds a call that frameworks act on."""
    return isinstance(site.node, cst.Call) and any(
        isinstance(step.node, cst.Subscript) and last_name(step.node) == "Annotated"
        for step in site.ancestors()
    )


def names_type(site: Site, _operator: str, statement: Statement) -> bool:
    for step in (site, *site.ancestors()):
        if is_runtime_metadata(step):
            return False
        match step.node, step.above:
            case cst.Annotation() | cst.TypeParameters(), _:
                return True
            case cst.Arg() as argument, cst.Call(args=[first, _]) as call if argument is first:
                if resolved(call, statement) in (f"{module}cast" for module in _TYPING):
                    return True
            case cst.Arg(value), cst.ClassDef() as header:
                typed_dict = any(last_name(base.value) == "TypedDict" for base in header.bases)
                inside = step is not site and isinstance(value, cst.Subscript)
                return typed_dict or inside or last_name(value) in _TYPE_BASES
    return False


def is_abstract(statement: Statement) -> bool:
    for step in (statement.decorated, *statement.ancestors()):
        if _is_decorated(step, r"abstract\w*"):
            return True
        if step.keyword == "class" and step is not statement and "Protocol" in step.bare:
            bases = step.node.bases if isinstance(step.node, cst.ClassDef) else ()
            if any(last_name(base.value) == "Protocol" for base in bases):
                return True
        if step.keyword == "def" and len(step.body) <= 2 and step.body:
            *opening, closing = step.body
            if re.match(r"raise\s+NotImplementedError\b", closing.bare):
                return all(map(is_docstring, opening))
    return False


def marks_abstract(site: Site, _operator: str, _statement: Statement) -> bool:
    match site.node, site.above:
        case cst.Arg(value), cst.ClassDef():
            return last_name(value) in ("ABC", "ABCMeta")
    return False


def _is_decorated(header: Statement, name: str) -> bool:
    return any(re.fullmatch(rf"@\s*(\w+\.)*{name}", above.bare) for above in header.decorators())


def is_unreachable(statement: Statement) -> bool:
    match statement.node:
        case cst.Expr(value) | cst.Return(value):
            return last_name(value) == "assert_never"
        case cst.Assert(test):
            return is_name(test, "False")
        case cst.Raise(exception):
            always = not statement.parent or statement.parent.keyword not in (
                "if",
                "elif",
                "except",
            )
            return dotted(exception) == "AssertionError" and (
                bool(re.search("unreachable|never|impossible", statement.code, re.I))
                or (always and not isinstance(exception, cst.Call))
            )
        case cst.MatchCase(cst.MatchAs(None), guard=None):
            return all(map(is_unreachable, statement.body))
    return False
