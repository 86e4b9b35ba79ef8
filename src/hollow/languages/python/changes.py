"""What a Python statement means, apart from how it is written."""

import warnings
from collections.abc import Hashable, Iterator

import libcst as cst

from hollow.errors import HollowError
from hollow.languages.changes import really_changed
from hollow.languages.python.noise.declarations import is_runtime_metadata
from hollow.languages.python.outline import Outline, Statement
from hollow.languages.python.syntax import Site
from hollow.languages.python.text import Text
from hollow.model import SourceFile

_NO_MEANING = (cst.LeftParen, cst.RightParen, cst.Comma, cst.Annotation, cst.TypeParameters)


def changed_statements(outline: Outline, source: SourceFile) -> set[Statement]:
    """One that only lost lines is among them, though it has no changed line."""
    touched = {s for s in outline.statements if not source.lines.isdisjoint(s.lines)}
    outline.earlier = None
    if source.before is not None:
        try:
            outline.earlier = earlier = Outline(Text(source.path, source.before))
            with warnings.catch_warnings(action="ignore"):
                touched = really_changed(
                    earlier.statements, outline.statements, touched, _statement_meaning
                )
        except HollowError, RecursionError:
            pass  # the old file does not parse, so nothing can be shown to be the same
    return {statement for statement in touched if statement.keyword != "import"}


def _statement_meaning(statement: Statement) -> Hashable:
    if statement.keyword == "import":
        return statement.code
    return statement.keyword, _meaning(statement.root)


def _meaning(site: Site) -> Hashable:
    """The syntax tree without layout, quoting, parentheses and annotations."""
    if isinstance(site.node, cst.AnnAssign | cst.FunctionDef) and "Annotated" in site.code:
        calls = [_meaning(inner) for inner in site.walk() if is_runtime_metadata(inner)]
        return *calls, _plain_meaning(site)
    return _plain_meaning(site)


def _plain_meaning(site: Site) -> Hashable:
    match site.node:
        case cst.Integer() | cst.Float() | cst.Imaginary() as number if len(number.value) < 100:
            return repr(number.evaluated_value)
        case cst.BaseString():
            return _pieces(site)
        case cst.Assign([cst.AssignTarget(target)], value) | cst.AnnAssign(target, _, value) if (
            value
        ):
            return "=", _meaning(site.of(target)), _meaning(site.of(value))
        case cst.Subscript(slice=[only]) if isinstance(only.comma, cst.Comma):
            return site.code  # this comma makes a tuple
    parts = [_meaning(child) for child in site.children if not isinstance(child.node, _NO_MEANING)]
    return type(site.node), *site.tokens, *parts


def _pieces(string: Site) -> Hashable:
    """A string's text and fields, however it is quoted or split."""
    pieces: list[Hashable] = []
    for piece in _each_piece(string):
        if pieces and isinstance(piece, str) and isinstance(pieces[-1], str):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return tuple(pieces)


def _each_piece(string: Site) -> Iterator[Hashable]:
    match string.node:
        case cst.SimpleString() as plain:
            yield plain.evaluated_value
        case cst.ConcatenatedString(left, right):
            yield from _each_piece(string.of(left))
            yield from _each_piece(string.of(right))
        case cst.FormattedString(parts) as formatted:
            for part in parts:
                if not isinstance(part, cst.FormattedStringText):
                    yield _meaning(string.of(part))
                elif any(character in part.value for character in "\\{}"):
                    yield formatted.prefix, part.value
                else:
                    yield part.value
        case _:
            yield (string.code,)
