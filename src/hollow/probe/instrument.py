"""Compile source with a counter before each changed statement."""

from __future__ import annotations

import _ast as ast
import sys

from . import wire
from .wire import BROKE, TALLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    # An outermost function: its first and last line, and the classes around it.
    Function = tuple[int, int, tuple[str, ...]]

CODE_MAY_LACK_A_LINE = sys.version_info >= (3, 10)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.While, ast.For, ast.AsyncFor)


def parse(source: bytes | str, path: str) -> Any:
    return compile(source, path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)


def module(
    source: bytes, path: str, file: str, lines: list[int], *, witnessed: bool
) -> tuple[CodeType, list[Function], list[str]]:
    tree = parse(source, path)
    counters = Counters(source, file, lines)
    counters.add_to(tree, ())
    counters.add_to_users()
    if witnessed:
        from .witness import add_recorders

        add_recorders(tree)
    start = preamble_length(tree.body)
    if body := tree.body[start:]:
        # Not a `try`, where no import is lazy. With no line of its own, tracers miss it.
        place = place_of(body[0])
        if CODE_MAY_LACK_A_LINE:
            place = dict.fromkeys(place, -1)
        broke = ast.Name(BROKE, ast.Load(), **place)
        watch = ast.withitem(ast.Call(broke, [ast.Constant(file, **place)], [], **place), None)
        tree.body[start:] = [ast.With([watch], body, **place)]
    return compile(tree, path, "exec", dont_inherit=True), counters.outline, counters.sites


def place_of(node: Any) -> Any:
    line, column = first_line(node), node.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def first_line(node: Any) -> int:
    return int(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))))


def counter(site: str, at: Any) -> ast.Expr:
    place = place_of(at)
    tally = ast.Name(TALLY, ast.Load(), **place)
    hit = ast.Subscript(tally, ast.Constant(site, **place), ast.Load(), **place)
    return ast.Expr(ast.Call(hit, [], [], **place), **place)


def preamble_length(body: list[Any]) -> int:
    """How many statements must stay first: a docstring and `from __future__` imports."""
    count = 0
    for node in body:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_text or getattr(node, "module", None) == "__future__"):
            break
        count += 1
    return count


class Counters:
    def __init__(self, source: bytes, file: str, lines: list[int]) -> None:
        self._rows = source.splitlines()
        self._file = file
        self._lines = frozenset(lines)
        self._functions: list[Any] = []
        self._defined: list[tuple[bytes, str]] = []
        self.outline: list[Function] = []
        self.sites: list[str] = []

    def add_to(self, node: Any, classes: tuple[str, ...] | None) -> None:
        """`classes` is None inside a function."""
        if isinstance(node, FUNCTIONS):
            self._functions.append(node)
            if classes is not None:
                self.outline.append((first_line(node), node.end_lineno or 0, classes))
            classes = None
        elif isinstance(node, ast.ClassDef) and classes is not None:
            classes = (*classes, node.name)
        for name in ("body", "orelse", "finalbody"):
            if block := getattr(node, name, None):
                setattr(node, name, self._counted(block, classes))
        for case in getattr(node, "cases", ()):
            self.add_to(case, classes)
        for handler in getattr(node, "handlers", ()):
            site = self._site(handler, handler.lineno, self._header_end(handler), classes)
            self.add_to(handler, classes)
            if site and handler.type:
                either = [counter(site, handler).value, handler.type]
                handler.type = ast.BoolOp(ast.Or(), either, **place_of(handler))
            elif site:
                handler.body.insert(0, counter(site, handler))
        if isinstance(node, LOOPS):
            site = wire.site(wire.LOOP, node.lineno, node.lineno, self._file)
            node.body.insert(0, counter(site, node.body[0]))

    def add_to_users(self) -> None:
        """Count entries to functions that name something whose import-time definition changed."""
        for function in self._functions if self._defined else ():
            text = b"\n".join(self._rows[function.lineno - 1 : function.end_lineno])
            sites = [site for name, site in self._defined if name in text]
            start = preamble_length(function.body)
            at = function.body[min(start, len(function.body) - 1)]
            function.body[start:start] = [counter(site, at) for site in sites[:8]]

    def _counted(self, block: list[Any], classes: tuple[str, ...] | None) -> list[Any]:
        counted = block[: preamble_length(block)]
        leads_in = classes is None and self._holds_change(block[0], block[-1])
        for node in block[len(counted) :]:
            spans = [(first_line(node), self._header_end(node))]
            spans += [(c.pattern.lineno, c.body[0].lineno) for c in getattr(node, "cases", ())]
            sites = [self._site(node, first, last, classes) for first, last in spans]
            if not sites[0] and (leads_in or (classes is None and self._holds_change(node, node))):
                sites[0] = wire.site(wire.NEAR, node.lineno, node.lineno, self._file)
            leads_in = False
            counted += [counter(site, node) for site in sites if site]
            self.add_to(node, classes)
            counted.append(node)
        return counted

    def _holds_change(self, first: Any, last: Any) -> bool:
        return not self._lines.isdisjoint(range(first.lineno, last.end_lineno + 1))

    def _header_end(self, node: Any) -> int:
        """The last line that belongs to a statement itself, not to a block inside it."""
        if not hasattr(node, "body"):
            return int(getattr(node, "subject", node).end_lineno)
        inner = node.body[0]
        shares_line = self._rows[inner.lineno - 1][: inner.col_offset].strip()
        return int(inner.lineno if shares_line else first_line(inner) - 1)

    def _site(
        self, node: Any, first: int, last: int, classes: tuple[str, ...] | None
    ) -> str | None:
        if self._lines.isdisjoint(range(first, last + 1)):
            return None
        kind = wire.IN_FUNCTION if classes is None else wire.AT_IMPORT
        self.sites.append(wire.site(kind, first, last, self._file))
        target = getattr(node, "targets", [getattr(node, "target", node)])[0]
        name = getattr(target, "id", None) or getattr(target, "name", None)
        if kind == wire.AT_IMPORT and isinstance(name, str):
            self.sites.append(wire.site(wire.USES, first, last, self._file))
            self._defined.append((name.encode(), self.sites[-1]))
        return wire.site(kind, first, last, self._file)
