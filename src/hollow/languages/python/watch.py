"""Where to look to see what a surviving mutant changes, or why no test reached it."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from hollow.languages.protocol import Fork, Span, Watch
from hollow.model import Mutant, SourceFile, spliced

Pair = tuple[Any, Any]  # a node in the original, and in the mutant

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# An edit below these matters only through their value.
TRANSPARENT = (
    *(ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Subscript, ast.Slice),
    *(ast.JoinedStr, ast.FormattedValue, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.keyword),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.comprehension),
)
PURE_CALLS = frozenset(
    "abs all any bool float frozenset int isinstance len list max min round set sorted str sum "
    "tuple startswith endswith lower upper strip lstrip rstrip replace split join get".split()
)
OPPOSITES = (
    *({ast.Eq, ast.NotEq}, {ast.Is, ast.IsNot}, {ast.In, ast.NotIn}),
    *({ast.Lt, ast.GtE}, {ast.Gt, ast.LtE}),
)
OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare)
NO_VALUE = (ast.Slice, ast.Starred, ast.FormattedValue, ast.GeneratorExp, ast.Lambda)


def watch(source: SourceFile, mutant: Mutant) -> tuple[Watch, Watch] | None:
    """What to record without the edit, and with it. None for syntax newer than our Python's."""
    tree = _parse(source.content)
    outer = tree and _outermost(tree, mutant.line)
    changed = outer and _parse(_only(spliced(source.content, [mutant.edit]), outer))
    original = outer and _parse(_only(source.content, outer))
    if not (original and changed):
        return None
    path = list(_descend(original, changed))
    statements = [pair for pair in path if isinstance(pair[0], ast.stmt)]
    if not statements or not isinstance(statements[-1][1], ast.stmt):
        return None
    statement = statements[-1]
    functions = [node for node, _ in statements[:-1] if isinstance(node, FUNCTIONS)]
    inside = path[path.index(statement) :]
    value = _outermost_value(inside)
    # A comparison's operands explain its value best.
    near = [pair for pair in inside if isinstance(pair[0], ast.Compare | ast.BoolOp)]
    if len(near) > 1 and _is_reversed(*near[-1]):
        near.pop()  # it always differs, so the parts beside it are what hid that
    focus = near[-1][0] if near and value else value and value[0]
    target = None if value else _target(statement[0])
    common: dict[str, Any] = {
        "function": functions[-1].lineno if functions else None,
        "label": " ".join(_names_in(statement[0], inside, value)),
        "as_condition": bool(value) and _is_condition(inside, value),
        "target": target,
    }
    return (
        Watch(
            statement=_span(statement[0])[:2],
            expression=value and _span(value[0]),
            operands={_span(node): _text(node) for node in _operands(focus)},
            subject=_name_of(inside, value[0]) if value else target,
            focus=_text(focus) if focus else _header(statement[0]),
            missing=_missing_input(inside),
            constants=_literals(value) if value and not functions else None,
            has_effects=not value and isinstance(statement[0], ast.Expr | ast.With | ast.Delete),
            **common,
        ),
        Watch(statement=_span(statement[1])[:2], expression=value and _span(value[1]), **common),
    )


def forks_above(source: SourceFile, line: int) -> list[Fork]:
    """The choices on the way to a line, from the innermost out to its function."""
    found: list[Fork] = []
    node: Any = _parse(source.content)
    column = None
    while step := node and _block_holding(node, line):
        name, owner, block, child = step
        if not isinstance(node, ast.Module | ast.ClassDef):
            first = next((part for part in block if not _is_docstring(part)), child)
            header = ("el" if node.col_offset == column else "") + _header(node)
            here = Fork(node.lineno, header, _not_taken(node, name, owner), first.lineno)
            found = [here] if isinstance(node, FUNCTIONS) else [here, *found]
        # Only an `elif` is as far left as the statement that holds it.
        node, column = child, getattr(node, "col_offset", None)
    handlers = [part for part in getattr(node, "handlers", ()) if part.lineno == line]
    return [Fork(node.lineno, "try:", _not_taken(node, "", h), line) for h in handlers] + found


@lru_cache(maxsize=16)
def _parse(content: bytes) -> ast.Module | None:
    try:
        return ast.parse(content)
    except SyntaxError, ValueError, RecursionError:
        return None


def _first_line(node: Any) -> int:
    return int(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))))


def _outermost(node: Any, line: int) -> Any:
    """The method or top-level statement around a line, which is quick to parse again."""
    for child in node.body:
        if _first_line(child) <= line <= child.end_lineno:
            return (isinstance(child, ast.ClassDef) and _outermost(child, line)) or child
    return None


def _only(content: bytes, node: Any) -> bytes:
    """One statement's lines, in their places."""
    first, rows = _first_line(node), content.splitlines(keepends=True)
    padding = b"\n" * (first - 2) + b"if 1:\n" if node.col_offset else b"\n" * (first - 1)
    return padding + b"".join(rows[first - 1 : node.end_lineno])


def _descend(original: Any, changed: Any) -> Iterator[Pair]:
    """The nodes that hold all of the difference, outermost first."""
    yield original, changed
    ours, theirs = (list(ast.iter_child_nodes(node)) for node in (original, changed))
    if type(original) is type(changed) and len(ours) == len(theirs):
        differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if _differ(a, b)]
        if len(differing) == 1:
            yield from _descend(*differing[0])


def _differ(ours: Any, theirs: Any) -> bool:
    if type(ours) is not type(theirs):
        return True
    if isinstance(ours, ast.AST):
        return any(_differ(getattr(ours, name), getattr(theirs, name)) for name in ours._fields)
    if isinstance(ours, list):
        return len(ours) != len(theirs) or any(map(_differ, ours, theirs, strict=False))
    return bool(ours != theirs)


def _outermost_value(inside: list[Pair]) -> Pair | None:
    found = None
    for pair in reversed(inside[1:]):
        node = pair[0]
        is_pure = isinstance(node, ast.Call) and _text(node.func).rpartition(".")[2] in PURE_CALLS
        if found and not (isinstance(node, TRANSPARENT) or is_pure):
            break
        readable = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if readable and all(isinstance(n, ast.expr) and not isinstance(n, NO_VALUE) for n in pair):
            is_callee = any(getattr(outer, "func", None) is node for outer, _ in inside)
            found = found if is_callee else pair
    is_whole_statement = found and isinstance(inside[0][0], ast.Expr) and found is inside[1]
    in_pattern = any(isinstance(node, ast.pattern) for node, _ in inside)
    return None if is_whole_statement or in_pattern else found


def _literals(value: Pair) -> Pair | None:
    """Both values, if they can be read off the code and differ."""
    try:
        was, now = (object() if _text(n) == "object()" else ast.literal_eval(n) for n in value)
    except ValueError, TypeError:
        return None
    return (was, now) if was != now else None


def _is_reversed(ours: Any, theirs: Any) -> bool:
    both = isinstance(ours, ast.Compare) and isinstance(theirs, ast.Compare)
    return both and {type(ours.ops[0]), type(theirs.ops[0])} in OPPOSITES


def _name_of(inside: list[Pair], value: Any) -> str:
    """What the value is assigned or passed as, or else its own text."""
    for node, _ in inside:
        if isinstance(node, ast.arguments):
            positional = [*node.posonlyargs, *node.args][::-1]
            pairs = [
                *zip(positional, node.defaults[::-1], strict=False),
                *zip(node.kwonlyargs, node.kw_defaults, strict=True),
            ]
            return next((name.arg for name, default in pairs if default is value), _text(value))
        if getattr(node, "value", None) is value and not isinstance(node, ast.AugAssign):
            return _target(node) or getattr(node, "arg", None) or _text(value)
    return _text(value)


def _names_in(statement: Any, inside: list[Pair], value: Pair | None) -> Iterator[str]:
    """Every name that could mark the recorded value as a secret."""
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    yield from map(_text, filter(None, targets))
    yield from (node.arg or "" for node, _ in inside if isinstance(node, ast.keyword))
    if value and not _is_condition(inside, value):
        yield from (_name_of(inside, value[0]), _text(value[0]))


def _is_condition(inside: list[Pair], value: Pair | None) -> bool:
    return any(value and getattr(node, "test", None) is value[0] for node, _ in inside)


def _operands(node: Any) -> Iterator[Any]:
    """The inputs that a test could choose, rather than the truth of the parts."""
    is_type_test = isinstance(node, ast.Call) and _text(node.func) in ("isinstance", "issubclass")
    children = node.args[:1] if is_type_test else ast.iter_child_nodes(node) if node else ()
    for child in children:
        is_callee = child is getattr(node, "func", None)
        is_test = isinstance(node, ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)
        has_inputs = is_test and isinstance(child, ast.Call) and any(_operands(child))
        if is_callee or has_inputs or isinstance(child, OPERATIONS):
            yield from _operands(child)
        elif isinstance(child, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
            yield child


def _missing_input(inside: list[Pair]) -> str | None:
    """The input that would tell the two apart, where it can be read off the edit."""
    for ours, theirs in reversed(inside):
        if isinstance(ours, ast.Compare) and isinstance(theirs, ast.Compare):
            orders = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
            sides = [ours.left, *ours.comparators]
            for index, (was, now) in enumerate(zip(ours.ops, theirs.ops, strict=False)):
                if {type(was), type(now)} in ({*orders[:2]}, {*orders[2:]}):
                    pair = sorted(sides[index : index + 2], key=_is_constant)
                    return f"has {_text(pair[0])} == {_text(pair[1])}"
        if subject := _confused_with_none(ours, theirs) or _confused_with_none(theirs, ours):
            return f"has {subject} false but not None"
        is_choice = isinstance(ours, ast.If | ast.While | ast.IfExp) and type(ours) is type(theirs)
        if is_choice and _is_constant(theirs.test):
            test = f"`{_text(ours.test)}`" if isinstance(ours, ast.IfExp) else "it"
            return f"makes {test} {'false' if theirs.test.value else 'true'}"
        if isinstance(ours, ast.Assert) and isinstance(theirs, ast.Pass):
            return "makes it fail"
        if {type(ours), type(theirs)} == {ast.Break, ast.Continue}:
            return "has a later round of the loop that matters"
        if isinstance(ours, FUNCTIONS) and any(node is ours.args for node, _ in inside):
            return f"checks a call of {ours.name} that relies on this default"
        both = isinstance(ours, ast.BoolOp) and isinstance(theirs, ast.BoolOp)
        if both and type(ours.op) is not type(theirs.op):
            return f"makes only one side of its `{type(ours.op).__name__.lower()}` true"
    return None


def _confused_with_none(check: Any, other: Any) -> str | None:
    match check:
        case ast.Compare(subject, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
            if _text(subject) in (_text(other), _text(other).removeprefix("not ")):
                return _text(subject)
    return None


def _is_constant(node: Any) -> bool:
    return isinstance(node, ast.Constant)


def _target(statement: Any) -> str | None:
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    assigns = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign)
    text = ast.unparse(targets[0]) if assigns and targets[0] else ""
    return text if re.fullmatch(r"\w+(\.\w+)*", text) else None


def _block_holding(node: Any, line: int) -> tuple[str, Any, list[Any], Any] | None:
    owners = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    for owner in owners:
        for name in ("body", "orelse", "finalbody"):
            block = getattr(owner, name, [])
            for child in block:
                if _first_line(child) <= line <= child.end_lineno:
                    return name, owner, block, child
    return None


def _not_taken(node: Any, block: str, owner: Any) -> str:
    if isinstance(owner, ast.ExceptHandler):
        return f"nothing in it raised {_text(owner.type) if owner.type else 'an exception'}"
    if isinstance(owner, ast.match_case):
        return f"`case {_text(owner.pattern)}` never matched"
    if isinstance(node, ast.If | ast.While):
        return f"the condition was never {'true' if block == 'body' else 'false'}"
    if isinstance(node, FUNCTIONS):
        return ""
    return "the loop was always empty" if block == "body" else "it never got to that branch"


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _header(node: Any) -> str:
    bare = ast.Assert(node.test) if isinstance(node, ast.Assert) else node
    return _shortened(ast.unparse(bare).partition("\n")[0])


def _text(node: Any) -> str:
    return _shortened(ast.unparse(node))


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:57]}..."


def _span(node: Any) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
