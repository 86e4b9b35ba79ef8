"""Load watched files with counters in them, bypassing their bytecode caches, and compile
all else only once for the whole lab."""

from __future__ import annotations

import _imp
import _thread
import builtins
import marshal
import os
import sys
from _frozen_importlib_external import SourceFileLoader

from . import instrument, scene, wire
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, TypeVar

    Compiled = TypeVar("Compiled", bound=tuple[Any, ...])

outlines: dict[str, list[instrument.Function]] = {}  # of the watched files loaded so far
faithful: dict[str, list[CodeType]] = {}  # all that we have compiled of them


def install() -> None:
    vars(builtins)[wire.BROKE] = _Importing
    get_code, source_to_code = SourceFileLoader.get_code, SourceFileLoader.source_to_code

    def get_watched_code(loader: Any, name: str) -> CodeType | None:
        file = watched_file(loader.path)
        # A loader that compiles in its own way, as typeguard's does, must be left to it.
        is_plain = type(loader).source_to_code is SourceFileLoader.source_to_code
        if file is None or not (state.plan.instrument and is_plain):
            return get_code(loader, name)
        return instrumented(file, loader.path)

    def compile_once(loader: Any, data: Any, path: Any, *rest: Any, **options: Any) -> Any:
        def compiled() -> CodeType:
            return source_to_code(loader, data, path, *rest, **options)

        is_plain = type(data) is bytes and type(path) is str and not options
        return (is_plain and shared(path, "", compiled, data)) or compiled()

    SourceFileLoader.get_code = get_watched_code  # type: ignore[method-assign,assignment]
    SourceFileLoader.source_to_code = compile_once  # type: ignore[method-assign,assignment]


def watched_file(path: object, root: str = "") -> str | None:
    """The name of the watched file at `path` in the copy, or under another root."""
    if not isinstance(path, str):
        return None
    name = path.rpartition("/")[2]
    if not any(file.endswith(name) for file in state.plan.watch):
        return None
    real, prefix = os.path.realpath(path), (root or state.plan.copy) + "/"
    file = real[len(prefix) :]
    return file if real.startswith(prefix) and file in state.plan.watch else None


def fix_file_name(code: CodeType, path: str) -> None:
    """What the import system does to bytecode that was compiled somewhere else."""
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]


def stored(
    file: str, source: bytes, variant: str, compile_it: Callable[[], Compiled], if_over_s: float = 0
) -> Compiled:
    """What any process of the lab has compiled from the same source in the same way."""
    digest = _imp.source_hash(sys.flags.optimize, ascii((file, variant)).encode() + source).hex()
    path = f"{state.plan.lab}/code/{sys.implementation.cache_tag}-{digest}"
    try:
        compiled: Compiled = marshal.loads(state.read(path))
        return compiled
    except OSError:
        started = state.now()
    compiled = compile_it()
    if state.now() - started < if_over_s:
        return compiled
    try:  # noqa: SIM105 - every process loads this module, so it imports little
        state.write(path, marshal.dumps(compiled))
    except OSError:
        pass  # the next process compiles it again
    return compiled


def shared(
    path: str, variant: str, compile_it: Callable[[], CodeType], source: bytes | None = None
) -> CodeType | None:
    """Stands in for a bytecode cache that is missing, or that Python may not write. None for
    code that the compiler has a word to say about, which a test may be waiting for."""
    catch_warnings = getattr(sys.modules.get("warnings"), "catch_warnings", None)
    if not (state.plan.instrument and catch_warnings) or _thread._count():
        return None

    def in_silence() -> tuple[CodeType]:
        with catch_warnings():
            sys.modules["warnings"].simplefilter("error")
            return (compile_it(),)

    try:
        (code,) = stored("", state.read(path) if source is None else source, variant, in_silence)
    except Exception:
        return None
    fix_file_name(code, path)
    return code


def instrumented(file: str, path: str) -> CodeType:
    if state.before_loading:
        state.before_loading()
    plan = state.plan
    source = plan.originals.get(file) or state.read(path)
    witnessed = bool(plan.witness) and file == plan.edited[0][0]

    def compiled() -> tuple[CodeType, list[instrument.Function], list[str]]:
        return instrument.module(source, path, file, plan.watch[file], witnessed=witnessed)

    unmarked = source.rstrip().removesuffix(wire.NEUTRAL_COMMENT).rstrip()
    try:
        code, outline, sites = compiled() if witnessed else stored(file, unmarked, "", compiled)
    except SyntaxError:
        state.emit("broke", file)
        raise
    if plan.record and not state.has_tested:
        scene.note_loading(file, source, outline)
    fix_file_name(code, path)
    faithful.setdefault(file, []).append(code)
    outlines[file], state.loaded[file] = outline, sites
    state.emit("loaded", file, sites)
    return code


class _Importing:
    """Around the body of a watched module."""

    def __init__(self, file: str) -> None:
        self._file = file

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, *_: object) -> None:
        if kind and sys._getframe(1).f_globals.get("__name__") != "__main__":
            state.emit("broke", self._file)
