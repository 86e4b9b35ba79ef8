"""Ask Python's compiler whether code is valid, and whether two versions of it are the same."""

import re
import symtable
import warnings
from collections.abc import Hashable
from inspect import CO_HAS_DOCSTRING
from opcode import hasconst
from types import CodeType

import libcst as cst

from hollow.languages.limits import syntax_error
from hollow.languages.python.outline import Outline, Statement
from hollow.languages.python.syntax import framed, parse_program
from hollow.languages.python.text import with_line_feeds
from hollow.model import Edit

_LOADS_FIRST = re.compile(rb"(?s)(?:..)*?[%b]\0" % re.escape(bytes(hasconst)))
_REFUSALS = (SyntaxError, ValueError, RecursionError, MemoryError)
_LIBCST_REFUSALS = (
    cst.ParserSyntaxError,
    cst.CSTValidationError,
    cst.CSTLogicError,
    RecursionError,
)


def check_syntax(outline: Outline) -> None:
    """The running Python's parser is the quick way. libcst also knows newer syntax."""
    path, code = outline.text.path, outline.text.code
    try:
        with warnings.catch_warnings(action="ignore"):
            symtable.symtable(code, path, "exec")
    except _REFUSALS as error:
        outline.check_limits()
        if not _parses(with_line_feeds(code)):
            cause = getattr(error, "msg", None) or str(error) or "it is too complex"
            raise syntax_error(path, getattr(error, "lineno", None), cause) from None


def compiled_form(statement: Statement, content: bytes, edit: Edit) -> Hashable | None:
    """The bytecode around a statement after an edit of it, or None if that does not compile."""
    text = statement.outline.text
    start, end = text.byte(statement.start), text.byte(statement.end)
    edited = content[start : edit.start] + edit.replacement + content[edit.end : end]
    code = edited.decode(text.encoding)
    if (form := _bytecode(_in_context(statement, code))) is not None:
        return form
    too_new = _bytecode(_in_context(statement, statement.code)) is None
    return code if too_new and _parses(framed(statement.keyword, code)) else None


def _in_context(statement: Statement, code: str) -> str:
    """The outermost function around the statement, which `nonlocal` needs, or else it alone."""
    functions = [outer for outer in statement.ancestors() if outer.keyword == "def"]
    if not functions:
        if code in ("break", "continue"):
            return f"while _:\n if _(): {code}\n _()"
        return framed(statement.keyword, code)
    function, source = functions[-1], statement.outline.text.code
    margin = statement.outline.bare.rfind("\n", 0, function.start) + 1
    opening = "if 1:\n" if function.parent else ""
    before, after = source[margin : statement.start], source[statement.end : function.last.end]
    return f"{opening}{before}{code}{after}\n"


def _bytecode(program: str) -> Hashable | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _essence(compile(program, "", "exec", dont_inherit=True, optimize=0))
    except _REFUSALS:
        return None


def _essence(code: CodeType) -> Hashable:
    """Everything but the line and column tables. Types tell `1` from `1.0` and `True`."""
    # A folded operand can stay behind as the first constant, though nothing loads it.
    needs_first = code.co_flags & CO_HAS_DOCSTRING or _LOADS_FIRST.match(code.co_code)
    constants = tuple(
        _essence(value) if isinstance(value, CodeType) else _typed(value)
        for value in code.co_consts[not needs_first :]
    )
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    return code.co_code, code.co_exceptiontable, code.co_flags, names, constants


def _typed(value: Hashable) -> Hashable:
    return tuple(map(_typed, value)) if isinstance(value, tuple) else (type(value), value)


def _parses(program: str) -> bool:
    try:
        parse_program(program)
    except _LIBCST_REFUSALS:
        return False
    return True
