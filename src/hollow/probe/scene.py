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
    """A function with no changed line can do no other than it did in the baseline."""
    rows, changed = source.splitlines(), set(state.plan.watch[file])
    for first, last, _ in functions:
        if changed.isdisjoint(range(first, last + 1)):
            rows[first - 1 : last] = [b""] * (last - first + 1)
    text = b"\n".join(rows)
    if any(sign in text for sign in SIGNS):
        state.emit("preloadable", len(imports.outside_modules))
