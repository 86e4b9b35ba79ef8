"""Record what one expression and the function around it do, so that two runs can be compared.

Nothing is evaluated twice: each recorder takes a value and hands it back.
"""

from __future__ import annotations

import ast
import builtins
import sys
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import FrameType
from typing import Any

from . import instrument, values
from .state import state

RECORDER = "__hollow_witness__"
MAX_VALUES = 400  # in one test
MAX_CALLS = 8  # that run the statement
EAGER_CALLS = 16  # whose arguments are shown before it is known whether they do
MAX_FIELDS = 50


def add_recorders(tree: Any) -> None:
    """The plan's spans say where: see `Watch` in the languages' protocol."""
    vars(builtins)[RECORDER] = _recorder
    _Rewriter(state.plan.witness or {}).visit(tree)


class Recorder:
    def __init__(self) -> None:
        self._test: object = None
        self._values = self._calls = self._entries = 0
        self._operands: dict[str, str] = {}
        self._open: dict[int, dict[str, Any]] = {}

    def operand(self, name: str, value: Any) -> Any:
        if self._values < MAX_VALUES:
            self._operands[name] = values.show(value, name).text[:200]
        return value

    def value(self, name: str, value: Any) -> Any:
        self._notice_test()
        self._values += 1
        if self._values <= MAX_VALUES:
            state.emit("value", state.test, tuple(values.show(value, name)), self._operands)
        elif self._values == MAX_VALUES + 1:
            state.emit("too-many-values")
        self._operands = {}
        return value

    def after(self, path: str) -> None:
        """The value of a name, or of a chain of plain attributes, once a statement is done."""
        frame = sys._getframe(1)
        first, *rest = path.split(".")
        found = frame.f_locals.get(first, frame.f_globals.get(first, Unset))
        for name in rest:
            found = values.fields(found).get(name, Unset)
        self.value(path, found)

    def enter(self) -> None:
        self._notice_test()
        self._entries += 1
        if self._calls < MAX_CALLS:
            frame = sys._getframe(1)
            given = _arguments(frame)
            shown = _shown(given, is_late=False) if self._entries <= EAGER_CALLS else None
            self._open[id(frame)] = {"given": given, "shown": shown, "results": [], "ran": False}

    def reached(self) -> None:
        if call := self._open.get(id(sys._getframe(1))):
            call["ran"] = True
            if call["shown"] is None:
                call["shown"] = _shown(call["given"], is_late=True)

    def result(self, verb: str, value: Any) -> Any:
        frame = sys._getframe(1)
        call = self._open.get(id(frame))
        if call and call["ran"] and len(call["results"]) < MAX_CALLS:
            value = sys.exc_info()[1] if verb == "raised" else value
            name = "" if verb == "raised" else frame.f_code.co_name
            call["results"].append((verb, tuple(values.show(value, name))))
        return value

    def leave(self) -> None:
        call = self._open.pop(id(sys._getframe(1)), None)
        if call and call["ran"]:
            self._calls += 1
            after = {}
            for name, value in call["given"].items():
                parts = {f"{name}.{key}": part for key, part in values.fields(value).items()}
                for path, part in list(parts.items())[:MAX_FIELDS] or [(name, value)]:
                    after[path] = tuple(values.show(part, path, depth=2))
                if isinstance(value, (list, dict, set)):
                    after[name] = tuple(values.show(value, name))
            state.emit("call", state.test, call["shown"], call["results"], after)

    def _notice_test(self) -> None:
        if self._test != state.test or self._test is None:
            values.learn_environment()
        if self._test != state.test:
            self._test, self._values, self._calls, self._entries = state.test, 0, 0, 0


class Unset:
    pass


_recorder = Recorder()


def _arguments(frame: FrameType) -> dict[str, Any]:
    code, local = frame.f_code, frame.f_locals
    stars = [s for s, flag in (("*", CO_VARARGS), ("**", CO_VARKEYWORDS)) if code.co_flags & flag]
    marks = [""] * code.co_argcount + ["="] * code.co_kwonlyargcount + stars
    return {mark + name: local.get(name) for mark, name in zip(marks, code.co_varnames)}


def _shown(given: dict[str, Any], *, is_late: bool) -> list[tuple[str, tuple[Any, ...]]]:
    """Late in a call, it may have changed a list that it was given."""
    shown = []
    for name, value in given.items():
        text, digest, is_literal = values.show(value, name)
        is_as_given = not is_late or value is None or type(value) in values.ATOMS
        shown.append((name, (text, digest, is_literal and is_as_given)))
    return shown


def _placed(new: Any, old: Any) -> Any:
    return ast.fix_missing_locations(ast.copy_location(new, old))


def _call(method: str, *arguments: Any) -> ast.Call:
    parts = [part if isinstance(part, ast.AST) else ast.Constant(part) for part in arguments]
    recorder = ast.Name(RECORDER, ast.Load())
    return ast.Call(ast.Attribute(recorder, method, ast.Load()), parts, [])  # type: ignore[arg-type]


def _span(node: Any) -> tuple[int, ...]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


class _Rewriter(ast.NodeTransformer):
    def __init__(self, watch: dict[str, Any]) -> None:
        self._watch = watch
        self._in_watched_function = False

    def visit(self, node: Any) -> Any:
        watch = self._watch
        is_function = isinstance(node, instrument.FUNCTIONS)
        may_skip = is_function or (isinstance(node, ast.stmt) and not self._in_watched_function)
        if may_skip and not instrument.first_line(node) <= watch["statement"][0] <= node.end_lineno:
            return node
        if is_function:
            outer, self._in_watched_function = (
                self._in_watched_function,
                node.lineno == watch["function"],
            )
            self.generic_visit(node)
            if self._in_watched_function:
                self._bracket(node)
            self._in_watched_function = outer
        else:
            self.generic_visit(node)
        if isinstance(node, (ast.Return, ast.Yield)) and self._in_watched_function:
            verb = "returned" if isinstance(node, ast.Return) else "yielded"
            node.value = node.value and _placed(_call("result", verb, node.value), node)
        if isinstance(node, ast.expr):
            return self._recorded(node)
        if isinstance(node, ast.stmt) and (node.lineno, node.col_offset) == watch["statement"]:
            if node.end_col_offset == node.col_offset and node.end_lineno == node.lineno:
                return node  # a counter, which borrows its statement's place
            after = [ast.Expr(_call("after", watch["target"]))] if watch["target"] else []
            added = [ast.Expr(_call("reached")), node, *after]
            return [_placed(part, node) for part in added]
        return node

    def _recorded(self, node: Any) -> Any:
        watch, span, wrapped = self._watch, _span(node), node
        if span in watch["operands"]:
            wrapped = _call("operand", watch["operands"][span], wrapped)
        if span == watch["expression"]:
            if watch["as_condition"]:
                wrapped = ast.IfExp(wrapped, ast.Constant(True), ast.Constant(False))
            wrapped = _call("value", watch["label"], wrapped)
        return node if wrapped is node else _placed(wrapped, node)

    def _bracket(self, function: Any) -> None:
        start = instrument.preamble_length(function.body)
        failed = [ast.Expr(_call("result", "raised", None)), ast.Raise(None, None)]
        handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, failed)
        body = ast.Try(function.body[start:], [handler], [], [ast.Expr(_call("leave"))])
        function.body[start:] = [ast.Expr(_call("enter")), body]
        ast.fix_missing_locations(function)
