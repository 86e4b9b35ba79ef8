"""Parse a file with `ast`, or say why it cannot be."""

import ast
import warnings
from functools import lru_cache

from hollow.errors import HollowError


@lru_cache(maxsize=4096)  # most files are the same on both sides of a change
def parse(path: str, content: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(content, path)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise HollowError(
                "syntax",
                f"{path} cannot be read as Python: {str(error) or 'it is too complex'}",
                "Correct it, or run hollow on a Python that can read it.",
            ) from None
