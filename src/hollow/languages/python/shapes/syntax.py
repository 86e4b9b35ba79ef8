"""Parse a file with `ast`, even one written for a newer Python than hollow runs on."""

import ast
import warnings
from functools import lru_cache

from hollow.errors import HollowError


@lru_cache(maxsize=4096)  # most files are the same on both sides of a change
def parse(path: str, content: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            try:
                return ast.parse(content, path)
            except SyntaxError as error:
                from hollow.languages.python.shapes.newer import in_older_syntax

                if (older := in_older_syntax(path, content)) is None:
                    raise error from None
                return ast.parse(older, path)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise HollowError(
                "syntax",
                f"{path} cannot be read as Python: {str(error) or 'it is too complex'}",
                "Correct it, or run hollow on a Python that can read it.",
            ) from None
