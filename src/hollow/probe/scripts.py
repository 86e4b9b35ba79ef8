"""Count in a watched file that is run as a script, which no import's loader gets to see."""

from __future__ import annotations

import atexit
import sys
from _frozen_importlib_external import SourceFileLoader

from . import loading
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


def install() -> None:
    if state.plan.instrument and loading.watched_file(sys.argv[0]) and not sys.flags.inspect:
        vars(_run_instead)["__cantrace__"] = True  # or coverage.py would see nothing of it
        sys.addaudithook(_run_instead)


def _run_instead(event: str, arguments: tuple[Any, ...]) -> None:
    """Does what the interpreter is about to, and ends it."""
    if event != "cpython.run_file" or not (file := loading.watched_file(path := arguments[0])):
        return
    names = vars(sys.modules["__main__"])
    names.update(__file__=path, __loader__=SourceFileLoader("__main__", path))
    if sys.version_info < (3, 15):
        names["__cached__"] = None
    ending: list[BaseException] = []
    atexit.register(_die_if_interrupted, ending)  # the first to be registered runs last
    try:
        exec(loading.instrumented(file, path), names)
    except SystemExit:
        raise
    except BaseException as error:
        ending.append(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
    finally:
        _flush()
    for uncaught in ending:
        report = (type(uncaught), uncaught, uncaught.__traceback__)
        sys.audit("sys.excepthook", sys.excepthook, *report)
        sys.excepthook(*report)
    sys.exit(len(ending))


def _die_if_interrupted(ending: list[BaseException]) -> None:
    if ending and isinstance(ending[0], KeyboardInterrupt):
        import signal

        _flush()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)


def _flush() -> None:
    for stream in (sys.stderr, sys.stdout):
        try:  # noqa: SIM105 - every process loads this module, so it imports little
            stream.flush()
        except Exception:
            pass


def count_in_run_path(runpy: ModuleType) -> None:
    def compiled(source: bytes, path: str, mode: str, **options: Any) -> Any:
        if state.plan.instrument and (file := loading.watched_file(path)):
            return loading.instrumented(file, path)
        return compile(source, path, mode, dont_inherit=True, **options)

    vars(runpy)["compile"] = compiled
