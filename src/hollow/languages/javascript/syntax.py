"""A file's syntax tree as plain objects. tree-sitter's own nodes are slow to find their parents."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import PurePosixPath

lazy import tree_sitter
lazy import tree_sitter_javascript
lazy import tree_sitter_typescript

from hollow.errors import HollowError
from hollow.languages import limits
from hollow.model import Edit, spliced, text_of

FUNCTIONS = frozenset(
    "function_declaration generator_function_declaration function_expression generator_function "
    "arrow_function method_definition".split()
)
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
FIELDS = frozenset({"field_definition", "public_field_definition"})
LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
STRINGS = frozenset({"string", "template_string"})
DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration", "using_declaration"})
# These hold one expression and leave its value as it is.
WRAPPERS = frozenset(
    "parenthesized_expression as_expression satisfies_expression non_null_expression "
    "type_assertion".split()
)
_TYPES = frozenset(
    "type_annotation type_arguments type_parameters type_predicate_annotation asserts_annotation "
    "type_alias_declaration interface_declaration ambient_declaration implements_clause "
    "function_signature method_signature abstract_method_signature index_signature "
    "override_modifier".split()
)
# What the grammars may not know, and gets no mutant: an interface's members, `export type *`, the
# variance of a type parameter, and an import's phase and attributes.
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"^(?:export )?interface [^{\n]*\{\r?\n(?:[ \t].*\n|\r?\n)*+\}|(?<=export )type(?= \*)"
    rb"|(?:(?<=[<,])|(?<=[<,\s]\s))(?:in out|in|out)(?= [A-Z]\w*\s*[,>=e])"
    rb"""|(?<=\bimport )(?:defer(?= \*)|source(?= [\w$]+ from))|(?<=['"] )with \{[^{}]*\}""",
    re.MULTILINE,
)


class Node:
    """`children` are the named parts, and `parts` has the punctuation too. Neither has comments."""

    __slots__ = ("children", "depth", "end", "kind", "parent", "parts", "role", "start", "tree")
    __match_args__ = ("kind",)

    def __init__(
        self, tree: Tree, kind: str, start: int, end: int, role: str, parent: Node | None
    ) -> None:
        self.tree = tree
        self.kind = kind
        self.start = start
        self.end = end
        self.role = role  # the name of the field that it fills in its parent
        self.parent: Node = parent or self  # the root is its own parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Node] = []
        self.parts: list[Node] = []

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __getitem__(self, role: str) -> Node:
        """The part in this field, or a false node with no code and no parts."""
        return next((part for part in self.parts if part.role == role), self.tree.nothing)

    @property
    def code(self) -> str:
        return self.tree.text(self.start, self.end)

    @property
    def lines(self) -> range:
        return self.tree.lines(self.start, self.end)

    @property
    def first(self) -> Node:
        return self.child(0)

    def child(self, index: int) -> Node:
        inside = -len(self.children) <= index < len(self.children)
        return self.children[index] if inside else self.tree.nothing

    def part(self, *kinds: str) -> Node:
        return next((part for part in self.parts if part.kind in kinds), self.tree.nothing)

    def sibling(self, step: int) -> Node:
        siblings = self.parent.children
        index = bisect_right(siblings, self.start, key=lambda node: node.start) - 1 + step
        return self.parent.child(index) if index >= 0 else self.tree.nothing

    @property
    def operator(self) -> str:
        return self["operator"].kind

    @property
    def arguments(self) -> list[Node]:
        given = self["arguments"]
        return given.children if given.kind == "arguments" else [given] if given else []

    @property
    def inner(self) -> Node:
        """Without the parentheses and type assertions around it."""
        node = self
        while node.kind in WRAPPERS:
            node = node.child(-1 if node.kind == "type_assertion" else 0)
        return node

    @property
    def outer(self) -> Node:
        """With the parentheses and type assertions around it."""
        node = self
        while node.parent.kind in WRAPPERS:
            node = node.parent
        return node

    @property
    def is_type(self) -> bool:
        after_as = self.parent.kind in ("as_expression", "satisfies_expression")
        return self.kind in _TYPES or (after_as and self is not self.parent.first)

    @property
    def is_in_type(self) -> bool:
        return any(above.is_type for above in self.ancestors())

    def ancestors(self) -> Iterator[Node]:
        node = self
        while node.depth:
            node = node.parent
            yield node

    def enclosing(self, kinds: frozenset[str]) -> Node:
        return next((node for node in self.ancestors() if node.kind in kinds), self.tree.nothing)

    def walk(self, skip: Callable[[Node], object] = lambda _: False) -> Iterator[Node]:
        """This node and the named ones below it, in the order of the text, without types."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += [c for c in reversed(node.children) if not (c.is_type or skip(c))]


class Tree:
    """Offsets count bytes. Lines are git's: they end at a line feed only."""

    def __init__(self, path: str, content: bytes) -> None:
        limits.FILE_SIZE.check(len(content), path)
        self.path = path
        self.content = content
        suffix = PurePosixPath(path).suffix
        self.typed = "ts" in suffix
        self.nothing = Node(self, "", 0, 0, "", None)
        self.comments: list[Node] = []
        self.errors: list[Node] = []
        self._starts = [0, *(found.end() for found in re.finditer(b"\n", content))]
        self._parse("tsx" if suffix == ".tsx" else "ts" if self.typed else "js")
        self.root = self._convert()

    def text(self, start: int, end: int) -> str:
        return text_of(self.content[start:end])

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def lines(self, start: int, end: int) -> range:
        return range(self.line(start), self.line(max(start, end - 1)) + 1)

    def refusal(self, error: Node, line: int) -> HollowError:
        cause = "invalid syntax" if error.end > error.start else f"{error.kind!r} is missing"
        return limits.syntax_error(self.path, line, cause)

    def parses_with(self, edit: Edit) -> bool:
        """Whether the edit adds no syntax error."""
        end, edited = edit.start + len(edit.replacement), self._raw.copy()
        start_point, end_point = self._point(edit.start), self._point(edit.end)
        edited.edit(edit.start, edit.end, end, start_point, end_point, end_point)
        reparsed = self._parser.parse(spliced(self._parsed, [edit]), edited)
        return _count_errors(reparsed) <= _count_errors(self._raw)

    def _point(self, offset: int) -> tuple[int, int]:
        row = self.line(offset) - 1
        return row, offset - self._starts[row]

    def _parse(self, grammar: str) -> None:
        self._parser, self._parsed = _parser(grammar), self.content
        self._raw = self._parser.parse(self._parsed)
        if self._raw.root_node.has_error:
            # The TSX grammar also reads most of Flow's annotations.
            parser = _parser("tsx" if grammar == "js" else grammar)
            plainer = _UNKNOWN_TO_GRAMMAR.sub(
                lambda found: re.sub(b".", b" ", found[0]), self.content
            )
            raw = parser.parse(plainer)
            if _count_errors(raw) < _count_errors(self._raw):
                self._parser, self._parsed, self._raw = parser, plainer, raw
        joined = re.sub(rb"\bawait[ \t\r]*\n\s*", self._on_one_line, self._parsed)
        if joined != self._parsed:
            self._parsed, self._raw = joined, self._parser.parse(joined)

    def _on_one_line(self, found: re.Match[bytes]) -> bytes:
        """The grammars take an `await` that ends its line for a variable."""
        node = self._raw.root_node.descendant_for_byte_range(found.start(), found.start() + 1)
        return b"await".ljust(len(found[0])) if node and node.type == "identifier" else found[0]

    def _convert(self) -> Node:
        root = parent = Node(self, "program", 0, len(self.content), "", None)
        if self._raw.root_node.is_error:
            self.errors.append(root)
        cursor = self._raw.walk()
        more = cursor.goto_first_child()
        while more and (raw := cursor.node):
            kind = raw.type
            node = Node(self, kind, raw.start_byte, raw.end_byte, cursor.field_name or "", parent)
            if kind in ("comment", "html_comment", "hash_bang_line"):
                self.comments.append(node)
            else:
                parent.parts.append(node)
                if raw.is_named:
                    parent.children.append(node)
            if raw.has_error and (kind == "ERROR" or not raw.child_count):
                self.errors.append(node)
            if cursor.goto_first_child():
                parent = node
                if node.depth > limits.DEPTH.most:
                    limits.DEPTH.check(node.depth, self.path, node.lines[0])
                continue
            while more and not cursor.goto_next_sibling():
                if parent.parts and parent is not root:
                    parent.end = parent.parts[-1].end  # without a comment that follows it
                more, parent = cursor.goto_parent(), parent.parent
        return root


@lru_cache(maxsize=256)
def parse(path: str, content: bytes) -> Tree:
    return Tree(path, content)


@cache
def _parser(grammar: str) -> tree_sitter.Parser:
    load = {
        "js": tree_sitter_javascript.language,
        "ts": tree_sitter_typescript.language_typescript,
        "tsx": tree_sitter_typescript.language_tsx,
    }[grammar]
    return tree_sitter.Parser(tree_sitter.Language(load()))


def _count_errors(tree: tree_sitter.Tree) -> int:
    count, waiting = 0, [tree.root_node] if tree.root_node.has_error else []
    while waiting:
        node = waiting.pop()
        faulty = [child for child in node.children if child.has_error]
        count += node.is_error or not faulty
        waiting += faulty
    return count
