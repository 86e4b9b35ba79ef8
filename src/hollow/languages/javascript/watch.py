"""Where to look to see what a surviving mutant changes: the value that its edit is a part of."""

from collections.abc import Iterator
from textwrap import shorten

from msgspec.structs import replace

from hollow.languages.javascript import names
from hollow.languages.javascript.outline import is_statement
from hollow.languages.javascript.syntax import FIELDS, FUNCTIONS, Node, parse
from hollow.languages.protocol import Span, Watch
from hollow.model import Edit, Mutant, SourceFile, spliced, text_of

# Any expression may stand in these places, so a recorder around it changes nothing.
_SLOTS = {
    "value": FIELDS | {"variable_declarator", "required_parameter", "optional_parameter"},
    "right": {"assignment_expression", "augmented_assignment_expression", "assignment_pattern"},
    "": {"return_statement", "throw_statement", "arguments", "jsx_expression"},
}
_PURE_CALLS = frozenset(
    "Boolean Number String abs at ceil charAt endsWith floor get has includes indexOf join max min "
    "padEnd padStart replace round slice split startsWith substr substring test".split()
)
_OPERATIONS = ("binary_expression", "unary_expression", "ternary_expression")
_INPUTS = ("identifier", "member_expression", "subscript_expression", "call_expression")
_BOUNDS = ({"<", "<="}, {">", ">="})
_DECIDES = "where that decides the result"  # the rest of the expression may have hidden it


def watch(source: SourceFile, mutant: Mutant) -> tuple[Watch, Watch] | None:
    """What to record without the edit, and with it. None where no one value holds the edit."""
    edit, content = mutant.edit, source.content
    path = list(_around(parse(source.path, content).root, edit))
    value = next(filter(_is_value, path), None)
    if not (value or (path and _only_acts(path[-1], edit))):
        return None
    function = path[0].enclosing(FUNCTIONS)
    original = Watch(
        statement=(mutant.line, 0),
        function=function.lines[0] if function else None,
        expression=_span(content, value.start, value.end) if value else None,
        as_condition=bool(value and _is_tested(value)),
        target=None,
        label=_label(value) if value else "",
        has_effects=value is None,
    )
    if value is None:
        return replace(original, focus=_text(path[-1].first)), original
    # A comparison's operands explain its value best.
    focus = next((n for n in path if n.kind == "binary_expression" and _is_test(n)), value)
    focus = focus if focus.depth >= value.depth else value
    missing = _missing_input(path[0], edit)
    end = value.end + len(edit.replacement) - (edit.end - edit.start)
    return (
        replace(
            original,
            operands={_span(content, n.start, n.end): _text(n) for n in _inputs(focus)},
            subject=_text(names.holder(value) or value),
            focus=_text(focus),
            missing=missing and (missing if path[0] is value.inner else f"{missing} {_DECIDES}"),
        ),
        replace(original, expression=_span(spliced(content, [edit]), value.start, end)),
    )


def _around(root: Node, edit: Edit) -> Iterator[Node]:
    """The nodes that hold the edit, from the innermost out to its statement or function."""
    node = root
    while inner := [c for c in node.children if c.start <= edit.start <= edit.end <= c.end]:
        node = inner[0]
    for step in (node, *node.ancestors()):
        if step.kind in FUNCTIONS or not step.depth:
            return
        yield step
        if is_statement(step):
            return


def _is_value(node: Node) -> bool:
    above = node.parent
    if node.kind in ("spread_element", "statement_block") or node.is_type:
        return False
    if above.kind == "arguments" and names.last_name(names.callee(above.parent)) in _PURE_CALLS:
        return False  # what the call gives says more
    return above.kind in _SLOTS.get(node.role, ()) or _is_tested(node) or names.is_arrow_body(node)


def _is_tested(node: Node) -> bool:
    """The whole condition of an `if` or a loop."""
    above = node.parent
    if above.kind == "for_statement":
        return node.role == "condition" and node.kind != "empty_statement"
    is_header = above.role == "condition" and above.parent.kind.endswith("_statement")
    return is_header and above.kind == "parenthesized_expression"


def _only_acts(statement: Node, edit: Edit) -> bool:
    """A call whose result is not used, or an assignment that is removed."""
    done = statement.first
    is_removed = edit.start <= done.start and done.end <= edit.end
    is_call = done.kind in (*names.CALLS, "await_expression")
    return statement.kind == "expression_statement" and (is_call or is_removed)


def _label(value: Node) -> str:
    """Every name that could mark the recorded value as a secret."""
    if _is_tested(value):
        return ""
    function = names.name_of(value.enclosing(FUNCTIONS))
    return f"{function} {names.holder(value).code} {value.parent['left'].code} {value.code}"


def _is_test(node: Node) -> bool:
    return node.operator in (*names.COMPARISONS, *names.LOGIC)


def _inputs(node: Node) -> Iterator[Node]:
    """The inputs that a test could choose, rather than the truth of the parts."""
    for child in (part.inner for part in node.children) if node.kind in _OPERATIONS else ():
        if child.operator in ("typeof", "delete"):  # what follows it need not exist
            yield child
        elif child.kind in _OPERATIONS:
            yield from _inputs(child)
        elif child.kind in _INPUTS and node.operator not in ("typeof", "delete", "instanceof"):
            yield child


def _missing_input(node: Node, edit: Edit) -> str | None:
    """The input that would tell the two apart, where it can be read off the edit."""
    code = text_of(edit.replacement).strip()
    if _is_tested(node) and code in ("true", "false") and edit.start == node.start:
        return f"makes it {'false' if code == 'true' else 'true'}" if edit.end == node.end else None
    if node.kind != "binary_expression":
        return None
    left, right = node["left"], node["right"]
    if edit.start < left.end or edit.end > right.start:
        return None
    operators = {node.operator, code}
    if operators in _BOUNDS:
        return f"has {_text(left)} === {_text(right)}"
    if operators == {"??", "||"}:
        return f"has {_text(left)} false but not null or undefined"
    if operators == {"&&", "||"}:
        return f"makes only one side of its `{node.operator}` true"
    return None


def _text(node: Node) -> str:
    return shorten(node.code, 60, placeholder="...")


def _span(content: bytes, start: int, end: int) -> Span:
    return (*_place(content, start), *_place(content, end))


def _place(content: bytes, offset: int) -> tuple[int, int]:
    return content.count(b"\n", 0, offset) + 1, offset - content.rfind(b"\n", 0, offset) - 1
