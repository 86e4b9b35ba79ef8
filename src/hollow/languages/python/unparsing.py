"""A tree as text, to be read or searched and never run."""

import ast
from copy import deepcopy


def unparse(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except ValueError:
        # Python 3.11 cannot spell a no-break space, or its like, inside an f-string's braces.
        plain = deepcopy(node)
        for each in ast.walk(plain):
            if isinstance(each, ast.Constant) and isinstance(each.value, str):
                each.value = "".join(c if c.isprintable() else " " for c in each.value)
        return ast.unparse(plain)
