"""Notice a changed file that sets the scene for the libraries which are imported after it.

Imported ahead of the project, they would meet another logging set-up or other warning filters, or
be there although the mutant no longer asks for them.
"""

from __future__ import annotations

from . import imports
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instrument import Function

SIGNS = (
    *(b"dictConfig", b"fileConfig", b"basicConfig", b"disable_existing_loggers", b"setLoggerClass"),
    *(b"simplefilter", b"filterwarnings", b"resetwarnings"),
    *(b"import_module(", b"__import__(", b"sys.path", b"sys.modules[", b"sys.meta_path"),
)


def note_loading(file: str, source: bytes, functions: list[Function]) -> None:
    """Functions with no changed line are passed over, so a set-up through one is missed."""
    rows, changed = source.splitlines(), set(state.plan.watch[file])
    for first, last, _ in functions:
        if changed.isdisjoint(range(first, last + 1)):
            rows[first - 1 : last] = [b""] * (last - first + 1)
    text = b"\n".join(rows)
    if any(sign in text for sign in SIGNS) or any(map(_imports_if, rows, rows[1:])):
        state.emit("preloadable", len(imports.outside_modules))


def _imports_if(row: bytes, following: bytes) -> bool:
    """Of the libraries that are imported on a condition, only `a.b` can be used without that."""
    is_condition = row.startswith(b"if ") and b"TYPE_CHECKING" not in row
    return is_condition and following.lstrip().startswith(b"import ") and b"." in following
