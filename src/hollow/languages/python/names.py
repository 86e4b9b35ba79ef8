"""What names in the code stand for."""

import re
from functools import lru_cache

import libcst as cst

from hollow.languages.python.outline import Outline, Statement

_IMPORT = re.compile(r"(?:lazy\s+)?(?:from\s*([\w.\s]*?)\s*)?\bimport\b(.*)", re.S)
_IMPORTED = re.compile(r"([\w.]+)(?:\s+as\s+(\w+))?")
_ALIAS = re.compile(r"(\w+)\s*=\s*([^\W\d]\w*(?:\.\w+)+)")


def dotted(node: cst.CSTNode | None) -> str:
    """`a.b.c` as written, looking through calls and subscripts; other parts are left empty."""
    match node:
        case cst.Name(value=name):
            return name
        case cst.Attribute(value=value, attr=attribute):
            return f"{dotted(value)}.{attribute.value}"
        case cst.Call(func=inner) | cst.Subscript(value=inner) | cst.Await(expression=inner):
            return dotted(inner)
    return ""


def last_name(node: cst.CSTNode | None) -> str:
    return dotted(node).rpartition(".")[2]


def is_name(node: cst.CSTNode | None, *names: str) -> bool:
    return isinstance(node, cst.Name) and node.value in names


def targets_of(node: cst.CSTNode | None) -> list[cst.BaseExpression]:
    """What an assignment assigns to."""
    match node:
        case cst.Assign(targets=targets):
            return [target.target for target in targets]
        case cst.AnnAssign(target=target) | cst.AugAssign(target=target):
            return [target]
    return []


def resolved(node: cst.CSTNode | None, statement: Statement) -> str:
    """The dotted name with its first part replaced by what the file imported under that name."""
    return _through(aliases(statement.outline), dotted(node))


@lru_cache(maxsize=8)
def aliases(outline: Outline) -> dict[str, str]:
    """Names bound by an import, or by `name = module.attribute`, anywhere in the file."""
    table: dict[str, str] = {}
    for statement in outline.statements:
        if statement.keyword == "import":
            if found := _IMPORT.match(statement.bare.replace("\\", " ")):
                for name, alias in _IMPORTED.findall(found[2]):
                    if found[1] or alias:
                        table[alias or name] = f"{found[1]}.{name}" if found[1] else name
        elif found := _ALIAS.fullmatch(statement.bare):
            table.setdefault(found[1], _through(table, found[2]))
    return table


def _through(table: dict[str, str], name: str) -> str:
    first, dot, rest = name.partition(".")
    return table.get(first, first) + dot + rest
