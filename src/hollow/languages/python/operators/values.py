"""Operators that break numbers, collections, arithmetic, and stored or returned values."""

import libcst as cst

from hollow.languages.operators import MOST_ITEMS, Rank, operator
from hollow.languages.python.inference import is_optional_setting, is_sequence, is_sort_key
from hollow.languages.python.names import is_name, targets_of
from hollow.languages.python.operators.loops import advances_iterator
from hollow.languages.python.operators.rewrite import (
    Rewrites,
    drop,
    hoist,
    regroup,
    replace,
    respell,
    splice,
)
from hollow.languages.python.outline import Statement
from hollow.languages.python.roles import called_with, is_target, limits_unused_splits
from hollow.languages.python.syntax import Site

_SAME_PRECEDENCE = {"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "//", "@": "*"}
_SAME_PRECEDENCE |= {"<<": ">>", ">>": "<<"}
_SWAPS = _SAME_PRECEDENCE | {"**": "*", "&": "|", "|": "&", "^": "&"}
_NEUTRAL = {"+": "0", "-": "0", "<<": "0", ">>": "0", "*": "1", "/": "1"}  # `a + 0` is `a - 0`
_LISTERS = (cst.ComparisonTarget, cst.ExceptHandler, cst.For, cst.Assign, cst.AnnAssign)
_LONGEST_SWAP = 60  # characters; a reader cannot spot the edit in more
_TAKE_ALTERNATIVES = ("isinstance", "issubclass", "startswith", "endswith")


@operator(
    *(cst.BinaryOperation, cst.AugAssign, cst.UnaryOperation),
    summary="Swaps an arithmetic or bitwise operator, or drops a sign.",
    examples={
        "a + b": ["a - b"],
        "a //= b": ["a *= b"],
        "a | b & c": ["a & (b & c)", "a | (b | c)"],
        "-a": ["a"],
        "a + '!'": ["'!' + a"],
        "a += '!'": ["a = '!'"],
        "a - {b}": ["a | {b}"],
        "a * 1": [],
    },
)
def arithmetic_swap(
    node: cst.BinaryOperation | cst.AugAssign | cst.UnaryOperation, site: Site, statement: Statement
) -> Rewrites:
    symbol = site.of(node.operator).code.removesuffix("=")
    match node:
        case cst.UnaryOperation(cst.Minus() | cst.BitInvert(), inner):
            if not isinstance(inner, cst.BaseNumber):
                yield hoist(site, inner, Rank.SUBTLE)
        case cst.AugAssign(target, _, value):
            if is_sequence(target, statement) or is_sequence(value, statement):
                # In a loop, only a second round shows that the earlier text is lost.
                loops = any(outer.keyword in ("for", "while") for outer in statement.ancestors())
                yield respell(site, node.operator, "=", Rank.SUBTLE if loops else Rank.BRANCH)
            elif site.of(value).code != _NEUTRAL.get(symbol):
                yield respell(site, node.operator, _SWAPS[symbol] + "=", Rank.SUBTLE)
        case cst.BinaryOperation():
            yield from _swap_binary(node, symbol, site, statement)


def _swap_binary(
    node: cst.BinaryOperation, symbol: str, site: Site, statement: Statement
) -> Rewrites:
    left, right = site.of(node.left), site.of(node.right)
    if is_sequence(node, statement):
        # Any other operator would only raise TypeError; a wrong order needs an assertion.
        if symbol == "+" and left.code != right.code:
            loose = site.parenthesised or isinstance(site.above, cst.BinaryOperation)
            rank = Rank.PLAIN if len(site.code) <= _LONGEST_SWAP else Rank.SPARE
            yield replace(site, f"{right.code} + {left.code}", rank, loose)
    elif symbol == "-" and isinstance(node.right, cst.BaseSet):
        yield regroup(site, left, "|", right, Rank.SUBTLE)
    elif symbol == "/" and isinstance(node.right, cst.BaseString):
        yield hoist(site, node.left, Rank.PLAIN)  # a path
    elif symbol not in _SAME_PRECEDENCE:
        yield regroup(site, left, _SWAPS[symbol], right, Rank.SUBTLE)
    elif right.code.removesuffix(".0") != _NEUTRAL.get(symbol):
        yield respell(site, node.operator, _SWAPS[symbol], Rank.SUBTLE)


@operator(
    *(cst.Integer, cst.Float, cst.Imaginary),
    summary="Adds one to a number.",
    examples={"LIMIT = 7": ["LIMIT = 8"], "a[-1]": ["a[-2]"], "0.5": ["1.5"], "0o644": ["0o645"]},
)
def off_by_one(
    node: cst.Integer | cst.Float | cst.Imaginary, site: Site, statement: Statement
) -> Rewrites:
    if len(node.value) > 100 or limits_unused_splits(site.parent):
        return
    value = node.evaluated_value
    # The next key of a mapping pattern may be its neighbour, which does not compile.
    if value + 1 == value or isinstance(site.above, cst.MatchMappingElement):
        return
    if isinstance(value, int):
        spell = {"0x": hex, "0o": oct, "0b": bin}.get(node.value[:2].lower(), str)
        code = spell(value + 1)
    else:
        code = f"{value.imag + 1}j" if isinstance(value, complex) else repr(round(value + 1, 12))
    # The next field of a record is missing, or of another type.
    rank = Rank.PLAIN if isinstance(site.above, cst.Index) else Rank.SUBTLE
    if node.value == "0" and isinstance(site.above, cst.Index):
        sorts = any(is_sort_key(outer, statement) for outer in site.ancestors())
        rank = Rank.EDGE if sorts else rank  # to sort by the next field only changes an order
    rank = Rank.DOUBTFUL if _is_arbitrary(site) else rank
    yield replace(site, f"({code})" if node.lpar else code, rank)


def _is_arbitrary(site: Site) -> bool:
    """A limit on splits, an exit code or a fallback, where the next number often does as well."""
    return called_with(site) in ("split", "rsplit", "exit", "get")


@operator(
    cst.Integer,
    summary="Drops a zero from a round limit that can be switched off with `None`.",
    examples={
        "LIMIT = 500\nif LIMIT is None: f()": ["LIMIT = 50\nif LIMIT is None: f()"],
        "LIMIT = 512\nif LIMIT is None: f()": [],
        "LIMIT = 500": [],
    },
)
def shrink_limit(node: cst.Integer, site: Site, statement: Statement) -> Rewrites:
    # The exact size of a safety cap is arbitrary, but what honest input needs is not.
    is_round = node.value.endswith("00") and node.value[0] != "0" and len(node.value) < 20
    if is_round and site.parent is statement.root and is_optional_setting(statement):
        yield replace(site, str(node.evaluated_value // 10), Rank.EDGE)


@operator(
    cst.Name,
    summary="Swaps `True` with `False`.",
    examples={"done = True": ["done = False"], "f(strict=False)": ["f(strict=True)"]},
)
def bool_flip(node: cst.Name, site: Site, _: Statement) -> Rewrites:
    if node.value in ("True", "False"):
        # Whoever writes `zip(a, b, strict=True)` has mostly made sure of the lengths.
        rank = Rank.DOUBTFUL if called_with(site) in ("zip", "print") else Rank.PLAIN
        yield replace(site, str(node.value == "False"), rank)


@operator(
    *(cst.List, cst.Tuple, cst.Set, cst.Dict),
    summary="Drops one item from a list, tuple, set or dictionary.",
    examples={
        "[a, b]": ["[b]", "[a]"],
        "x in (a, b)": ["x in (b,)", "x in (a,)"],
        "{a: b}": ["{}"],
    },
)
def array_literal_shrink(
    node: cst.List | cst.Tuple | cst.Set | cst.Dict, site: Site, statement: Statement
) -> Rewrites:
    items = node.elements
    if is_target(site) or (isinstance(node, cst.Tuple) and not node.lpar):
        return
    if isinstance(node, cst.Set) and len(items) == 1:
        yield replace(site, "set()", Rank.PLAIN)
        return
    # Most other tuples are records, which fail to unpack when they shrink.
    listing = isinstance(site.above, _LISTERS) or called_with(site) in _TAKE_ALTERNATIVES
    rank = Rank.PLAIN if listing or not isinstance(node, cst.Tuple) else Rank.COARSE
    if isinstance(node, cst.Tuple) and is_sort_key(site, statement):
        rank = Rank.EDGE  # only the order of some items changes
    for index, item in enumerate(items):
        far = MOST_ITEMS <= index < len(items) - 1
        if isinstance(node, cst.Tuple) and len(items) == 2 and index == 0:
            kept = site.of(items[1])
            if not kept.code.endswith(","):
                dropped = site.of(item)
                yield splice(dropped, dropped.start, kept.end, f"{kept.code},", rank)
                continue
        yield drop(items, index, site, Rank.SPARE if far else rank)


@operator(
    cst.Slice,
    summary="Drops one bound of a slice.",
    examples={"a[i:j]": ["a[:j]", "a[i:]"], "a[::-1]": ["a[::]"], "a[0:]": []},
)
def slice_bound(node: cst.Slice, site: Site, _: Statement) -> Rewrites:
    for bound, default in ((node.lower, "0"), (node.upper, "None"), (node.step, "1")):
        if bound and (part := site.of(bound)).code not in (default, "None"):
            yield splice(part, part.start, part.end, "", Rank.SUBTLE)


@operator(
    *(cst.Return, cst.Yield, cst.Lambda),
    summary="Returns or yields `None` in place of the value.",
    examples={
        "def f(): return a": ["def f(): return None"],
        "def f(): yield a": ["def f(): yield None"],
        "lambda: a": ["lambda: None"],
        "def f(): return None": [],
    },
)
def null_return(
    node: cst.Return | cst.Yield | cst.Lambda, site: Site, statement: Statement
) -> Rewrites:
    value = node.body if isinstance(node, cst.Lambda) else node.value
    # Callers rarely tell None from False, and bool-flip has a better mutant.
    if isinstance(value, cst.BaseExpression) and not is_name(value, "None", "False"):
        result = site.of(value)
        if advances_iterator(result, statement):  # without the call, it would never end
            yield replace(result, f"{result.code} and None", Rank.COARSE, loose=True)
        yield replace(result, "None", Rank.COARSE)


@operator(
    *(cst.Assign, cst.AnnAssign, cst.NamedExpr, cst.Param, cst.Match, cst.WithItem),
    *(cst.Arg, cst.Element, cst.DictElement, cst.FormattedStringExpression),
    summary="Stores or passes `None` in place of the value.",
    examples={
        "x = f(a)": ["x = None"],
        "def f(a=b): g(a)": ["def f(a=None): g(a)"],
        "x = None": [],
        "x = True": [],
    },
)
def null_value(node: cst.CSTNode, site: Site, _: Statement) -> Rewrites:
    rank = Rank.COARSE
    match node:
        case cst.Assign(value=value) | cst.NamedExpr(value=value) | cst.Match(subject=value):
            pass
        case cst.AnnAssign(value=cst.BaseExpression() as value):
            pass
        case cst.Param(default=cst.BaseExpression() as value):
            pass
        case cst.FormattedStringExpression(expression=value):
            rank = Rank.PLAIN
        case cst.WithItem(item=value) | cst.DictElement(value=value) | cst.Arg(value=value):
            rank = Rank.SPARE
        case cst.Element(value=value) if not is_target(site):
            rank = Rank.SPARE
        case _:
            return
    # None mostly acts as any other false value does, and the literal has a mutant of its own.
    if not is_name(value, "None", "False", "True"):
        is_false = site.of(value).code in ("0", '""', "''")
        yield replace(site.of(value), "None", Rank.SPARE if is_false else rank)


@operator(
    *(cst.Assign, cst.AnnAssign, cst.Return, cst.Param),
    summary="Stores or returns an object in place of `None`.",
    examples={"x = None": ["x = object()"], "def f(): return None": ["def f(): return object()"]},
)
def non_null(
    node: cst.Assign | cst.AnnAssign | cst.Return | cst.Param, site: Site, _: Statement
) -> Rewrites:
    value = node.default if isinstance(node, cst.Param) else node.value
    if value and is_name(value, "None"):
        placeholder = any(isinstance(target, cst.Attribute) for target in targets_of(node))
        yield replace(site.of(value), "object()", Rank.DOUBTFUL if placeholder else Rank.COARSE)
