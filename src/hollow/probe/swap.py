"""Give functions that are already loaded the code of another source."""

from __future__ import annotations
import __future__

import ast
import gc
from collections.abc import Iterator
from functools import partial
from importlib.util import decode_source
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from . import instrument, loading, wire, witness
from .state import state

CALLING_STYLE = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR

FRAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}

_live: dict[str, list[FunctionType]] = {}
_fixed: set[tuple[str, int]] = set()  # the file and first line of code that cannot be swapped
_replaced: list[tuple[FunctionType, CodeType]] = []


def live_functions(file: str) -> list[FunctionType]:
    """Every function object of a loaded file, closures and wrapped ones included."""
    if file in state.loaded and file not in _live:
        survey()
    return _live.get(file, [])


def survey() -> None:
    _live.update({loaded: [] for loaded in state.loaded})
    wholes = (whole for versions in loading.faithful.values() for whole in versions)
    ours = {id(code) for whole in wholes for code in _nested(whole)}
    for path, holders in _code_holders().items() if _live else ():
        if (name := loading.watched_file(path)) in _live:
            for holder, code in holders:
                # A paused generator keeps its code, and a decorator may have made its own.
                if type(holder) is FunctionType and id(code) in ours:
                    _live[name].append(holder)
                else:
                    _fixed.add((name, code.co_firstlineno))


def _code_holders() -> dict[str, list[tuple[Any, CodeType]]]:
    """The functions and the unfinished generators and coroutines, by their code's path."""
    by_path: dict[str, list[tuple[Any, CodeType]]] = {}
    gc.collect()  # once frozen, garbage would never warn of a leak
    gc.unfreeze()
    for found in gc.get_objects():
        kind = type(found)  # compared by identity, since a class may refuse to be hashed
        if kind is FunctionType:
            code = found.__code__
        elif kind is GeneratorType or kind is CoroutineType or kind is AsyncGeneratorType:
            if (frame := getattr(found, FRAMES[kind])) is None:
                continue
            code = frame.f_code
        else:
            continue
        by_path.setdefault(code.co_filename, []).append((found, code))
    gc.freeze()
    return by_path


def swap(file: str, line: int, source: bytes) -> bool:
    """Recompile the outermost function around `line`. False if that would not be faithful."""
    around = [entry for entry in loading.outlines[file] if entry[0] <= line <= entry[1]]
    if not around:
        return False
    first, last, _ = around[0]
    inside = (f for f in live_functions(file) if first <= f.__code__.co_firstlineno <= last)
    stale = [f for f in inside if f.__code__.co_name != "__annotate__"]  # they run no statement
    if not stale or not _fixed.isdisjoint((file, n) for n in range(first, last + 1)):
        return False
    try:
        whole, sites = _compiled_once(file, source, around[0], [f.__code__ for f in stale])
    except SyntaxError:
        return False
    elsewhere = [s for s in state.loaded[file] if not first <= wire.parse_site(s)[1] <= last]
    state.loaded[file] = elsewhere + sites
    loading.faithful[file].append(whole)
    codes = list(_nested(whole))
    for function in stale:
        twins = [code for code in codes if _shape(code) == _shape(function.__code__)]
        if len(twins) != 1:
            return False
        _replaced.append((function, function.__code__))
        function.__code__ = twins[0]
    return True


def toggle() -> bool:
    """Take the edits out, or put them back. False where they were imported from the disk."""
    _replaced.reverse()
    for index, (function, code) in enumerate(_replaced):
        _replaced[index], function.__code__ = (function, function.__code__), code
    return bool(_replaced)


def undo() -> None:
    toggle()
    _replaced.clear()


def _compiled_once(
    file: str, source: bytes, function: instrument.Function, live: list[CodeType]
) -> tuple[CodeType, list[str]]:
    """A kill is repeated, and a survivor confirmed, with the same code."""
    compiled = partial(_recompiled, file, source, function, live)
    variant = repr((function, sorted({repr(_shape(code)) for code in live}), state.plan.instrument))
    code, sites = (
        compiled() if state.plan.witness else loading.stored(file, source, variant, compiled)
    )
    loading.fix_file_name(code, live[0].co_filename)
    return code, sites


def _recompiled(
    file: str, source: bytes, function: instrument.Function, live: list[CodeType]
) -> tuple[CodeType, list[str]]:
    old, (first, last, classes) = live[0], function
    rows = decode_source(source).split("\n")[first - 1 : last]
    indented = rows[0].lstrip("\f")[:1].isspace()
    padding = "\n" * (first - 2) + "if 1:\n" if indented else "\n" * (first - 1)
    tree = instrument.parse(padding + "\n".join(rows) + "\n", old.co_filename)
    counters = instrument.Counters(source, file, state.plan.watch[file])
    if state.plan.instrument:
        counters.add_to(tree, ())
    if state.plan.witness:
        witness.add_recorders(tree)
    _keep_closures(tree, live)
    # The classes decide how private names are mangled, and whether super() has its cell.
    for name in reversed(classes):
        holder: Any = ast.parse(f"class {name}: pass").body[0]
        holder.body, tree.body = tree.body, [holder]
    flags = old.co_flags & __future__.annotations.compiler_flag
    return compile(tree, old.co_filename, "exec", flags, dont_inherit=True), counters.sites


def _keep_closures(tree: ast.AST, live: list[CodeType]) -> None:
    """A function's closure is fixed, even where the edit removes the last use of a variable."""
    free = {(code.co_firstlineno, code.co_name): code.co_freevars for code in live}
    for node in ast.walk(tree):
        if isinstance(node, instrument.FUNCTIONS):
            names = free.get((instrument.first_line(node), node.name), ())
            node.body += ast.parse("".join(f"if 0: {name}\n" for name in names)).body


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _shape(code: CodeType) -> tuple[object, ...]:
    return code.co_firstlineno, code.co_name, code.co_freevars, code.co_flags & CALLING_STYLE
