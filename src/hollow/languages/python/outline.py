"""Cut a file into statements without parsing it, so that only those that matter are parsed.

A compound statement's header, each of its later clauses and each decorator is a statement.
"""

import re
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from hollow.languages import limits
from hollow.languages.limits import syntax_error
from hollow.languages.python.scanner import blanked, depth_and_chain
from hollow.languages.python.syntax import Site, parse_statement
from hollow.languages.python.text import Text, with_line_feeds

CLAUSES = ("elif", "else", "except", "finally")

_CODE = re.compile(r"[^\s\\]")
_KEYWORD = re.compile(
    r"@|(?:async[\s\\]+|lazy[\s\\]+(?=import\b|from\b))?"
    r"(if|elif|else|for|while|try|except|finally|with|def|class|match|case|import|from)\b"
)
_BOUNDARY = re.compile(r"\\\r?\n|[(\[{}\])\n;]|:(?!=)|\blambda\b")
_EXIT = re.compile(r"(?:return|raise|continue|break|(?:sys\.)?exit(?=\())\b")
_NAME = re.compile(r"(?:def|class)[\s\\]+(\w+)")


class Statement:
    """`keyword` is a header's keyword, "@" or "import", and empty for other simple statements."""

    def __init__(
        self, outline: Outline, start: int, end: int, keyword: str, parent: Statement | None
    ) -> None:
        self.outline = outline
        self.start = start
        self.end = end
        self.keyword = keyword
        self.parent = parent
        self.body: list[Statement] = []
        self.siblings: list[Statement] = parent.body if parent else outline.body
        self.index = len(self.siblings)
        self.siblings.append(self)

    @cached_property
    def code(self) -> str:
        return self.outline.text.code[self.start : self.end]

    @cached_property
    def bare(self) -> str:
        """The code with its strings and comments blanked out."""
        return self.outline.bare[self.start : self.end]

    @cached_property
    def lines(self) -> range:
        return self.outline.text.lines(self.start, self.end)

    @cached_property
    def comments(self) -> list[tuple[int, str]]:
        """The comments on the statement's own lines, each with its line."""
        end = self.outline.bare.find("\n", self.end)
        return self.outline.comments_between(self.start, end if end >= 0 else sys.maxsize)

    @property
    def comment_above(self) -> list[tuple[int, str]]:
        """The line just above, if it holds a comment and nothing else."""
        bare = self.outline.bare
        end = max(0, bare.rfind("\n", 0, self.start))
        start = bare.rfind("\n", 0, end) + 1
        return [] if bare[start:end].strip() else self.outline.comments_between(start, end)

    @cached_property
    def root(self) -> Site:
        """The parsed statement. A header comes with a stand-in for its body."""
        text = self.outline.text
        self.check_limits()
        try:
            return parse_statement(self.keyword, text.code, self.start, self.end)
        except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
            raise syntax_error(text.path, self.lines[0], str(error).split("\n")[0]) from None

    @property
    def node(self) -> cst.CSTNode:
        return self.root.node

    @cached_property
    def name(self) -> str:
        """What a `def` or `class` header defines."""
        found = _NAME.search(self.bare) if self.keyword in ("def", "class") else None
        return found[1] if found else ""

    @cached_property
    def owner(self) -> Statement | None:
        """The function or class in whose body this stands."""
        return next((outer for outer in self.ancestors() if outer.name), None)

    @cached_property
    def scope(self) -> str:
        """The dotted name of the function or class that this is a part of."""
        name = self.decorated.name
        return ".".join(filter(None, [self.owner.scope if self.owner else "", name]))

    @property
    def decorated(self) -> Statement:
        """For a decorator, the header that it decorates; otherwise the statement itself."""
        statement = self
        while statement.keyword == "@" and statement.following:
            statement = statement.following
        return statement

    @property
    def previous(self) -> Statement | None:
        return self.siblings[self.index - 1] if self.index else None

    @property
    def following(self) -> Statement | None:
        return self.siblings[self.index + 1] if self.index + 1 < len(self.siblings) else None

    @property
    def last(self) -> Statement:
        return self.body[-1].last if self.body else self

    @property
    def is_exit(self) -> bool:
        return bool(_EXIT.match(self.bare))

    @property
    def leaves(self) -> bool:
        """Whether a header's block ends by returning, raising or leaving the loop."""
        return bool(self.body) and self.body[-1].is_exit

    def ancestors(self) -> Iterator[Statement]:
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    def descendants(self) -> Iterator[Statement]:
        for inner in self.body:
            yield inner
            yield from inner.descendants()

    def decorators(self) -> Iterator[Statement]:
        above = self.previous
        while above and above.keyword == "@":
            yield above
            above = above.previous

    def earlier_clauses(self) -> Iterator[Statement]:
        """For an `elif`, `else` or `except`, the headers above it, back to the `if` or `try`."""
        clause = self
        while clause.keyword in CLAUSES and clause.previous:
            clause = clause.previous
            yield clause

    def later_clauses(self) -> Iterator[Statement]:
        clause = self.following
        while clause and clause.keyword in CLAUSES:
            yield clause
            clause = clause.following

    def check_limits(self) -> None:
        """libcst recurses once for each link of a chain, and crashes when the stack runs out."""
        depth, chain = depth_and_chain(self.bare)
        limits.NESTING.check(depth, self.outline.text.path, self.lines[0])
        limits.CHAIN.check(chain, self.outline.text.path, self.lines[0])


class Outline:
    """A file's statements in order, and its comments."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.python_version: tuple[int, ...] | None = None  # the project's, once it is known
        self.earlier: Outline | None = None  # the file before the change, once it is read
        self.body: list[Statement] = []
        self.statements: list[Statement] = []
        self.bare, self._comments = blanked(with_line_feeds(text.code))
        self._read_statements()

    @cached_property
    def scopes(self) -> dict[str, list[Statement]]:
        scopes: dict[str, list[Statement]] = {}
        for statement in self.statements:
            scopes.setdefault(statement.scope, []).append(statement)
        return scopes

    def check_limits(self) -> None:
        """Before libcst is given the whole file, where each `elif` is a level deeper."""
        branches: Counter[Statement | None] = Counter()
        for statement in self.statements:
            statement.check_limits()
            block = statement.parent
            branches[block] = branches[block] + 1 if statement.keyword == "elif" else 1
            limits.LADDER.check(branches[block], self.text.path, statement.lines[0])

    def comments_between(self, start: int, end: int) -> list[tuple[int, str]]:
        first, last = (bisect_left(self._comments, (offset, 0)) for offset in (start, end))
        return [(self.text.line(a), self.text.code[a:b]) for a, b in self._comments[first:last]]

    def _read_statements(self) -> None:
        bare, position = self.bare, 0
        blocks: list[tuple[int, Statement]] = []  # the open headers, each with its indentation
        indent = 0
        while found := _CODE.search(bare, position):
            start = found.start()
            gap = bare[position:start].replace("\\\r", "\\").replace("\\\n", "")
            if "\n" in gap or not position:
                indent = len(gap.rpartition("\n")[2].rpartition("\f")[2].expandtabs())
                while blocks and blocks[-1][0] >= indent:
                    blocks.pop()
            parent = blocks[-1][1] if blocks else None
            keyword, end, position = self._read_one(start, parent)
            self.statements.append(Statement(self, start, end, keyword, parent))
            if keyword not in ("", "@", "import"):
                blocks.append((indent, self.statements[-1]))
                if len(blocks) > limits.NESTING.most:
                    limits.NESTING.check(len(blocks), self.text.path, self.text.line(start))

    def _read_one(self, start: int, parent: Statement | None) -> tuple[str, int, int]:
        """A statement's keyword, its end, and where to look for the next."""
        found = _KEYWORD.match(self.bare, start)
        keyword = (found[1] or "@").replace("from", "import") if found else ""
        if keyword == "case" and not (parent and parent.keyword == "match"):
            keyword = ""
        stop = self._stop(start, at_colon=keyword not in ("", "@", "import", "match"))
        end = start + len(self.bare[start:stop].rstrip(" \t\f\r\n\\"))
        if keyword == "match" and self.bare[end - 1] != ":":
            keyword = ""
        return keyword, end, stop + self.bare.startswith(";", stop)

    def _stop(self, start: int, at_colon: bool) -> int:
        depth = lambdas = 0
        for found in _BOUNDARY.finditer(self.bare, start):
            token = found[0]
            if token in "([{":
                depth += 1
            elif token in ")]}":
                depth -= 1
            elif depth > 0:
                continue
            elif token in "\n;":
                return found.start()
            elif token == "lambda":
                lambdas += 1
            elif token == ":":
                if at_colon and not lambdas:
                    return found.end()
                lambdas -= 1
        return len(self.bare)
