"""Parse one statement with libcst, and learn where each of its nodes stands in the file."""

import re
import sys
from collections.abc import Iterator

import libcst as cst
from libcst._nodes.internal import CodegenState

from hollow.languages import limits
from hollow.languages.python.text import with_line_feeds

# What a header needs around it to be a program of its own, and the node that stands for it there.
_BODY = " _()"
_FRAMES: dict[str, tuple[str, str, type[cst.CSTNode] | tuple[type[cst.CSTNode], ...]]] = {
    "": ("", "", cst.BaseSmallStatement),
    "import": ("", "", cst.BaseSmallStatement),
    "@": ("", "\ndef _(): pass", cst.Decorator),
    "elif": ("if _: pass\n", _BODY, cst.If),
    "else": ("if _: pass\n", _BODY, cst.Else),
    "try": ("", " pass\nfinally: pass", cst.Try),
    "except": ("try: _()\n", _BODY, (cst.ExceptHandler, cst.ExceptStarHandler)),
    "finally": ("try: pass\n", _BODY, cst.Finally),
    "match": ("", "\n case 0: _()", cst.Match),
    "case": ("match _:\n ", _BODY, cst.MatchCase),
}
_HEADER = ("", _BODY, cst.BaseCompoundStatement)
_TEMPLATE_PREFIX = re.compile(r"""\b(r?)t(?=r?['"])""", re.IGNORECASE)
_NOWHERE = -sys.maxsize
_BLANK = frozenset(
    {
        cst.SimpleWhitespace,
        cst.ParenthesizedWhitespace,
        cst.TrailingWhitespace,
        cst.EmptyLine,
        cst.Newline,
        cst.Comment,
    }
)


class Site:
    """A node in its place. `start` and `end` take in the parentheses around it."""

    __slots__ = ("_sites", "children", "end", "node", "parent", "source", "start", "tokens")

    def __init__(self, node: cst.CSTNode, parent: Site | None, source: str) -> None:
        self.node = node
        self.parent = parent
        self.source = source
        self.children: list[Site] = []
        self.tokens: list[str] = []  # its own, not its children's
        self.start = self.end = _NOWHERE
        self._sites: dict[cst.CSTNode, Site] = parent._sites if parent else {}
        self._sites[node] = self

    def of(self, node: cst.CSTNode) -> Site:
        """The site of another node of the same statement."""
        return self._sites[node]

    @property
    def code(self) -> str:
        return self.source[self.start : self.end]

    @property
    def above(self) -> cst.CSTNode | None:
        return self.parent.node if self.parent else None

    @property
    def parenthesised(self) -> bool:
        return isinstance(self.node, cst.BaseExpression) and bool(self.node.lpar)

    def ancestors(self) -> Iterator[Site]:
        site = self.parent
        while site:
            yield site
            site = site.parent

    def walk(self) -> Iterator[Site]:
        """This site and all below it, in the order of the text."""
        waiting = [self]
        while waiting:
            site = waiting.pop()
            yield site
            waiting.extend(reversed(site.children))


def framed(keyword: str, code: str) -> str:
    """A statement as a program of its own."""
    before, after, _ = _FRAMES.get(keyword, _HEADER)
    return f"{before}{with_line_feeds(code)}{after}\n"


def parse_program(code: str) -> cst.Module:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * limits.CHAIN.most))
    return cst.parse_module(code)


def parse_statement(keyword: str, source: str, start: int, end: int) -> Site:
    before, _, kind = _FRAMES.get(keyword, _HEADER)
    program = framed(keyword, source[start:end])
    try:
        module = parse_program(program)
    except cst.CSTLogicError:  # libcst cannot join t-strings, which are laid out as f-strings are
        module = parse_program(program := _TEMPLATE_PREFIX.sub(r"\1f", program))
    locator = _Locator(Site(module, None, source), program, start - len(before))
    module.body[0]._codegen(locator)
    root = next(s for s in locator.site.walk() if s.start >= start and isinstance(s.node, kind))
    root.parent = None
    root.children = [child for child in root.children if child.end <= end]
    root.end = end
    return root


class _Locator(CodegenState):
    """Finds each token that libcst prints in the text itself.

    Counting what it prints would drift, since it drops some white space. This is also several
    times as fast as its position metadata.
    """

    def __init__(self, top: Site, program: str, offset: int) -> None:
        super().__init__(default_indent="", default_newline="\n")
        self.site = top
        self._program = program
        self._offset = offset
        self._position = 0
        self._blanks = 0  # how many white-space nodes are open

    def before_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _BLANK:
            self._blanks += 1
            if isinstance(node, cst.Comment):
                self._position = self._program.index(node.value, self._position) + len(node.value)
        else:
            self.site = Site(node, self.site, self.site.source)

    def after_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _BLANK:
            self._blanks -= 1
            return
        site = self.site
        assert site.parent
        self.site = site.parent
        if site.start != _NOWHERE:
            self.site.children.append(site)
            self._extend(site.start, site.end)

    def add_token(self, value: str) -> None:
        if self._blanks:
            return
        if not isinstance(self.site.node, cst.FormattedStringText):
            value = value.strip()
        if value:
            start = self._program.index(value, self._position)
            self._position = start + len(value)
            self.site.tokens.append(value)
            self._extend(start + self._offset, self._position + self._offset)

    def _extend(self, start: int, end: int) -> None:
        if self.site.start == _NOWHERE:
            self.site.start = start
        self.site.end = end
