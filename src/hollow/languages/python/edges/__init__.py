"""Python's `EdgeReader`, on the standard `ast` module."""

import ast
import sys
import warnings

from hollow.errors import HollowError
from hollow.languages.edges import Outline, load_pack, too_deep
from hollow.languages.python.edges.calls import calls_in
from hollow.languages.python.edges.shapes import edges_and_texts

PACK = load_pack(__name__)
LINE_COMMENT = "#"


def outline(path: str, content: bytes) -> Outline:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
        edges, texts = edges_and_texts(tree)
        return Outline(edges, calls_in(tree, PACK), texts)
    except (SyntaxError, ValueError) as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        line = getattr(error, "lineno", None)
        raise HollowError(
            "syntax",
            f"Python {version} cannot parse it{f' at line {line}' if line else ''}.",
            "If the syntax is newer, install hollow on the project's Python.",
        ) from None
    except RecursionError, MemoryError:
        raise too_deep() from None
