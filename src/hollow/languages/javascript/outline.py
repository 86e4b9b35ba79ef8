"""Cut a file into statements.

A header, each `else`, `case` and `catch`, each member of a class, each decorator and the body of a
named arrow function is a statement. A statement's own code leaves out the statements inside it.
"""

import re
from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache

from hollow.languages.javascript import names
from hollow.languages.javascript.syntax import (
    CLASSES,
    DECLARATIONS,
    FIELDS,
    LOOPS,
    WRAPPERS,
    Node,
    Tree,
)
from hollow.model import text_of

BLOCKS = frozenset({"program", "statement_block", "class_body", "switch_body"})
CASES = frozenset({"switch_case", "switch_default"})
_STATEMENTS = frozenset(
    "expression_statement if_statement else_clause switch_statement try_statement catch_clause "
    "finally_clause with_statement labeled_statement function_declaration method_definition "
    "generator_function_declaration class_static_block enum_declaration decorator".split()
).union(names.EXITS, LOOPS, CASES, FIELDS, DECLARATIONS, CLASSES - {"class"})
_NO_MEANING = frozenset("( ) ; , ? ! as satisfies abstract readonly declare".split())
_LAYOUT = WRAPPERS | {"formal_parameters", "required_parameter", "optional_parameter"}


def is_statement(node: Node) -> bool:
    if node.kind == "export_statement":
        return bool(node["value"] or node.part("="))
    if node.kind in _STATEMENTS:
        return node.role not in ("initializer", "condition")  # of a `for`
    return names.is_arrow_body(node) and bool(names.name_of(node.parent))


def _is_foreign(node: Node) -> bool:
    return node.kind in BLOCKS or is_statement(node)


class Statement:
    def __init__(self, node: Node, parent: Statement | None) -> None:
        self.node = node
        self.parent = parent
        self.keyword = "=>" if names.is_arrow_body(node) else node.kind
        self.name = names.last_name(node["name"])

    def walk(self) -> Iterator[Node]:
        return self.node.walk(skip=_is_foreign)

    @cached_property
    def scope(self) -> str:
        return names.scope_of(self.node)

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        """Its own stretches of the file, without the space around them."""
        inner = [child for node in self.walk() for child in node.children if _is_foreign(child)]
        inner.sort(key=lambda node: node.start)
        starts = (self.node.start, *(node.end for node in inner))
        spans = []
        for start, end in zip(starts, (*(n.start for n in inner), self.node.end), strict=True):
            stretch = self.node.tree.content[start:end]
            if size := len(stretch.strip()):
                start += len(stretch) - len(stretch.lstrip())
                spans.append((start, start + size))
        return spans

    @cached_property
    def code(self) -> str:
        return " ".join(text_of(self.node.tree.content[start:end]) for start, end in self._spans)

    @cached_property
    def lines(self) -> list[int]:
        own = {line for span in self._spans for line in self.node.tree.lines(*span)}
        return sorted(own) or [self.node.lines[0]]

    @property
    def offset(self) -> int:
        """A byte that is no other statement's offset, as a class's first is its decorator's."""
        return self._spans[0][0] if self._spans else self.node.start

    def tokens(self) -> Iterator[Node]:
        for node in self.walk():
            yield from (part for part in node.parts if not part.parts and not _is_foreign(part))
        if not self.node.parts:
            yield self.node

    def code_by_line(self) -> dict[int, str]:
        """Without comments and layout."""
        found: dict[int, list[str]] = {}
        for token in sorted(self.tokens(), key=lambda token: token.start):
            found.setdefault(token.lines[0], []).append(token.code)
        return {line: " ".join(codes) for line, codes in found.items()}

    @cached_property
    def meaning(self) -> Hashable:
        """Its syntax tree without layout, quoting, parentheses and types."""
        tokens: list[Hashable] = []
        waiting: list[Node | None] = [self.node]
        while waiting:
            node = waiting.pop()
            if node is None:
                tokens.append(None)
            elif node.is_type or (node is not self.node and _is_foreign(node)):
                continue
            elif not node.parts or names.is_plain_string(node):
                tokens += _token(node)
            elif node.kind in _LAYOUT and not _ends_chain(node):
                waiting += reversed(node.parts)
            elif node.kind != "accessibility_modifier" or node.parent.kind in _LAYOUT:
                tokens.append(node.kind)
                waiting += [None, *reversed(node.parts)]
        return tuple(tokens)

    def ancestors(self) -> Iterator[Statement]:
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent


def _ends_chain(node: Node) -> bool:
    """`(a?.b).c` is not `a?.b.c`."""
    return node.kind == "parenthesized_expression" and node.role == "object" and "?." in node.code


def _token(node: Node) -> list[Hashable]:
    if node.parts:
        raw = node.role == "arguments" or node.parent.kind == "jsx_attribute"
        text = node.code[1:-1] if raw else names.text_in(node)
        return [text if node.role == "key" else ("string", text.replace("\r\n", "\n"))]
    if node.kind == "jsx_text":
        return list(node.code.split())
    if node.kind == "number":
        return [re.sub(r"(\.\d*?)0*$", r"\1", node.code.lower().replace("_", "")).rstrip(".")]
    if node.kind == "," and node.parent.kind in ("array", "array_pattern"):
        before = node.tree.content[max(0, node.start - 80) : node.start].rstrip()
        return ["hole"] if before.endswith((b",", b"[")) else []
    return [] if node.kind in _NO_MEANING and node.role != "operator" else [node.code]


class Outline:
    """A file's statements in order."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.of: dict[Node, Statement] = {}
        around: list[Statement] = []
        for node in tree.root.walk():
            if is_statement(node):
                while around and around[-1].node.end <= node.start:
                    around.pop()
                self.of[node] = Statement(node, around[-1] if around else None)
                around.append(self.of[node])
        self.statements = list(self.of.values())

    @cached_property
    def comments(self) -> dict[int, list[str]]:
        """The comments that end on each line."""
        found: dict[int, list[str]] = {}
        for comment in self.tree.comments:
            found.setdefault(comment.lines[-1], []).append(comment.code)
        return found

    @cached_property
    def _comment_lines(self) -> set[int]:
        content = self.tree.content
        return {
            comment.lines[-1]
            for comment in self.tree.comments
            if content[content.rfind(b"\n", 0, comment.start) + 1 : comment.start].strip()
            in (b"", b"{", b"\xef\xbb\xbf")
        }

    def comments_on(self, statement: Statement) -> Iterator[tuple[int, str]]:
        """Those on its own lines, and on the line above if that holds nothing else."""
        above = statement.lines[0] - 1
        for line in [above] * (above in self._comment_lines) + statement.lines:
            yield from ((line, comment) for comment in self.comments.get(line, ()))


@lru_cache(maxsize=256)
def outline_of(tree: Tree) -> Outline:
    return Outline(tree)
