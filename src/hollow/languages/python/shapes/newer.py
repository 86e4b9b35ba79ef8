"""Rewrite the syntax of Python 3.12 and later as that of 3.11, keeping every line's number."""

import ast

import libcst as cst

from hollow.languages.python.outline import Outline
from hollow.languages.python.text import Text

EMPTY = cst.Module([])
STRINGS = (cst.FormattedString, cst.TemplatedString, cst.ConcatenatedString)


def in_older_syntax(path: str, content: bytes) -> bytes | None:
    """None for a file that no Python can read."""
    Outline(Text(path, content)).check_limits()
    try:
        return cst.parse_module(content).visit(_Older()).bytes
    except (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError):
        return None


def _breaks(node: cst.CSTNode | None) -> int:
    return EMPTY.code_for_node(node).count("\n") if node else 0


class _Older(cst.CSTTransformer):
    def on_leave(self, original_node: cst.CSTNode, node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        match node:
            case cst.FunctionDef() | cst.ClassDef() if node.type_parameters:
                gap = cst.SimpleWhitespace(" " + "\\\n" * _breaks(node.type_parameters))
                return node.with_changes(type_parameters=None, whitespace_after_name=gap)
            case cst.TypeAlias():
                return cst.Assign([cst.AssignTarget(node.name)], node.value)
            case cst.ExceptHandler() | cst.ExceptStarHandler() if isinstance(node.type, cst.Tuple):
                brackets = {"lpar": [cst.LeftParen()], "rpar": [cst.RightParen()]}
                return node.with_changes(type=node.type.with_changes(**brackets))
            case cst.FormattedString() | cst.TemplatedString() | cst.ConcatenatedString():
                return node if _is_older(node) else _as_call(node)
        return node

    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, STRINGS)


def _is_older(node: cst.CSTNode) -> bool:
    try:
        ast.parse(f"({EMPTY.code_for_node(node)})")
    except SyntaxError:
        return False
    return True


def _as_call(node: cst.CSTNode) -> cst.BaseExpression:
    """A string with fields, as a call that takes its texts and its expressions."""
    arguments = ", ".join(_pieces(node))
    padding = "\n" * (_breaks(node) - arguments.count("\n"))
    return cst.parse_expression(f"format({arguments}{padding})")


def _pieces(node: cst.CSTNode) -> list[str]:
    match node:
        case cst.ConcatenatedString():
            return _pieces(node.left) + _pieces(node.right)
        case cst.FormattedString() | cst.TemplatedString():
            return [piece for part in node.parts for piece in _pieces(part)]
        case cst.FormattedStringExpression() | cst.TemplatedStringExpression():
            older = node.expression.visit(_Older())
            assert isinstance(older, cst.CSTNode)
            return [f"({EMPTY.code_for_node(older)})"]
    return [repr(EMPTY.code_for_node(node))]
