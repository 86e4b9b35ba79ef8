"""Small questions about Python's syntax tree."""

import ast
import re
from collections.abc import Iterator, Mapping

from hollow.languages.edges import UNKNOWN_TEXT

Function = ast.FunctionDef | ast.AsyncFunctionDef
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
MAX_QUOTED = 60

_STRING = re.compile(r"""('''|\"\"\"|'|")(?:\\.|(?!\1).)*\1""", re.DOTALL)
_LEAVES = (ast.expr_context, ast.operator, ast.boolop, ast.cmpop, ast.unaryop)


def children(node: ast.AST) -> Iterator[ast.AST]:
    return (child for child in ast.iter_child_nodes(node) if not isinstance(child, _LEAVES))


def dotted(node: ast.AST | None, aliases: Mapping[str, str] | None = None) -> str:
    """A name such as `a.b().c`, with the longest aliased start replaced."""
    match node:
        case ast.Name(id=name):
            return aliases.get(name, name) if aliases else name
        case ast.Attribute(value=value, attr=member):
            held = aliases and isinstance(value, ast.Name) and aliases.get(f"{value.id}.{member}")
            return held or f"{dotted(value, aliases)}.{member}"
        case ast.Call(func=callee):
            return f"{dotted(callee, aliases)}()"
        case ast.Await(value=value):
            return dotted(value, aliases)
    return UNKNOWN_TEXT


def imported(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        return {each.asname or each.name: f"{module}.{each.name}" for each in node.names}
    return {each.asname or each.name: each.name for each in node.names}


def string(node: ast.AST | None) -> str | None:
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return value if isinstance(value, str) else None


def parameters(function: Function) -> list[tuple[ast.arg, ast.expr | None]]:
    """Each named parameter, with its default."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    return list(zip([*positional, *given.kwonlyargs], [*defaults, *given.kw_defaults], strict=True))


def span(first: ast.expr | ast.stmt, last: ast.expr | ast.stmt | None = None) -> range:
    last = last or first
    return range(first.lineno, (last.end_lineno or last.lineno) + 1)


def head(statement: ast.stmt) -> range:
    """A statement's own lines, without those of its body."""
    body = getattr(statement, "body", None)
    if not body:
        return span(statement)
    return range(statement.lineno, max(body[0].lineno, statement.lineno + 1))


def caught(handler: ast.ExceptHandler) -> list[ast.expr]:
    kind = handler.type or ast.Name("BaseException")
    return kind.elts if isinstance(kind, ast.Tuple) else [kind]


def quoted(node: ast.AST) -> str:
    """Code for a message. Strings are emptied, since any of them may be a secret."""
    code = _STRING.sub(f"'{UNKNOWN_TEXT}'", ast.unparse(node))
    return code if len(code) <= MAX_QUOTED else code[:MAX_QUOTED] + UNKNOWN_TEXT
