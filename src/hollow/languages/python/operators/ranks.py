"""How subtle an edit of a condition is, judged by the idiom that it stands in."""

import re
from itertools import islice, takewhile

import libcst as cst

from hollow.languages.operators import Rank
from hollow.languages.python.names import dotted, last_name
from hollow.languages.python.outline import Statement
from hollow.languages.python.roles import is_condition
from hollow.languages.python.syntax import Site

_LOOK_BACK = 8  # conditions
_CLOCKS = re.compile(r"\b(?:time|monotonic|perf_counter|random)\(\)")
_DATA = re.compile(
    r"(?:^|_)(?:get|value|default|count|index|offset|size|amount|price|total|number|limit)$"
)
_EMPTINESS = re.compile(r"not ([\w.]+)|len\(([\w.]+)\) == 0")
_RETURNS_NOTHING = re.compile(r"""continue|return( (None|0|\[\]|\{\}|\(\)|""|''|set\(\)))?""")
_CACHE = re.compile("cache|memo(?!ry)", re.I)
_TYPE_TEST = re.compile(r"(?:not )?isinstance\(([\w.]+),")


def of_boundary(node: cst.Comparison, site: Site, statement: Statement) -> Rank:
    same = _clamps(node, site, statement) or _edge_is_taken(node, site, statement)
    return Rank.DOUBTFUL if same or _CLOCKS.search(site.code) else Rank.EDGE


def _clamps(node: cst.Comparison, site: Site, statement: Statement) -> bool:
    """In `if a > b: a = b` and `a if a > b else b`, both ways give the same when `a == b`."""
    left, right = site.of(node.left).code, site.of(node.comparisons[0].comparator).code
    match site.above:
        case cst.IfExp(body=body, orelse=orelse):
            return {site.of(body).code, site.of(orelse).code} in ({left, right}, {left, f"-{left}"})
        case cst.If() if len(statement.body) == 1:
            then, otherwise = statement.body[0], statement.following
            if otherwise and otherwise.keyword == "else":
                otherwise = otherwise.body[0]
            returns = {then.code, otherwise and otherwise.code}
            assigns = (f"{left} = {right}", f"{right} = {left}", f"{left} = -{left}")
            return then.code in assigns or returns == {f"return {left}", f"return {right}"}
    return False


def _edge_is_taken(node: cst.Comparison, site: Site, statement: Statement) -> bool:
    """After `if n == 0: return`, no 0 gets as far as `if n > 0:`."""
    if len(node.comparisons) > 1:
        return False
    sides = [re.escape(site.of(side).code) for side in (node.left, node.comparisons[0].comparator)]
    takes = "|".join(f"{a} [<>=]= {b}" for a, b in (sides, sides[::-1]))
    guard = re.compile(rf"(?:el)?if (?:{takes})(?: < [^<>=a-z]+)?:")
    clauses = list(islice(statement.earlier_clauses(), _LOOK_BACK))
    first = clauses[-1] if clauses else statement
    above = reversed(first.siblings[max(0, first.index - _LOOK_BACK) : first.index])
    exits = takewhile(lambda header: header.keyword == "if" and header.leaves, above)
    return any(guard.fullmatch(header.code) for header in (*clauses, *exits))


def of_reversal(site: Site) -> Rank:
    """A reversed test is wrong wherever a fixed one is, so the fixed ones go first."""
    if isinstance(site.above, cst.If | cst.IfExp | cst.CompIf) and is_condition(site):
        return Rank.COARSE
    # Every input reaches the first part of a compound condition; fewest reach the last.
    is_first = isinstance(site.above, cst.BooleanOperation) and site.above.left is site.node
    return Rank.BRANCH if is_first else Rank.PLAIN


def of_logic_swap(node: cst.BooleanOperation, site: Site, statement: Statement) -> Rank:
    widens = isinstance(node.operator, cst.And)
    if _shields(node, site) or (widens and isinstance(site.above, cst.If) and _raises(statement)):
        return Rank.BRANCH
    last = node.right.expression if isinstance(node.right, cst.UnaryOperation) else node.right
    # Fewer inputs reach the inner one.
    return Rank.PLAIN if widens and isinstance(last, cst.BooleanOperation) else Rank.SUBTLE


def _raises(header: Statement) -> bool:
    return header.leaves and header.body[-1].bare.startswith("raise")


def _shields(node: cst.BooleanOperation, site: Site) -> bool:
    """In `a is not None and a.b`, the left side keeps the right from raising."""
    left = node.left.right if isinstance(node.left, cst.BooleanOperation) else node.left
    match left.expression if isinstance(left, cst.UnaryOperation) else left:
        case cst.Comparison(subject, [cst.ComparisonTarget(_, cst.Name("None"))]):
            pass
        case cst.Call(cst.Name("isinstance" | "hasattr"), [cst.Arg(subject), _]):
            pass
        case cst.Name() | cst.Attribute() as subject:
            pass
        case _:
            return False
    name = re.escape(site.of(subject).code)
    use = rf"(?<![\w.]){name}(?:[.\[(]| [<>])|(?:\bin |[<>]=? |\blen\(){name}\b"
    return bool(re.search(use, site.of(node.right).code))


def of_fixing(test: Site, header: Statement) -> tuple[Rank, Rank]:
    """For `False` and for `True`. Tests miss the rare case, so the edit that loses it leads."""
    if header.leaves:
        return Rank.DOUBTFUL if _is_shortcut(test, header) else Rank.PLAIN, Rank.BRANCH
    if _saves_work(test, header):
        return Rank.PLAIN, Rank.DOUBTFUL
    return (Rank.BRANCH, Rank.PLAIN) if _is_usual(test, header) else (Rank.PLAIN, Rank.BRANCH)


def _is_shortcut(test: Site, header: Statement) -> bool:
    """After `if not items: return []`, the rest would often give the same."""
    if empty := _EMPTINESS.fullmatch(test.code):
        then = header.body[0].code
        return bool(_RETURNS_NOTHING.fullmatch(then)) or then == f"return {empty[1] or empty[2]}"
    return bool(_CACHE.search(test.code))


def _saves_work(test: Site, header: Statement) -> bool:
    """`if items:` around an update, or a conversion that would do no harm to other types."""
    if found := _TYPE_TEST.match(test.code):
        first = next((inner for inner in header.descendants() if not inner.keyword), header)
        return first.bare.startswith(f"{found[1]} =")
    return isinstance(test.node, cst.Name | cst.Attribute) or bool(_CACHE.search(test.code))


def _is_usual(test: Site, header: Statement) -> bool:
    match test.node:
        case cst.Comparison(cst.Name(name), [cst.ComparisonTarget(cst.Is(), cst.Name("None"))]):
            return header.body[0].bare.startswith(f"{name} =")  # it fills in a default
        case cst.Comparison(_, [cst.ComparisonTarget(cst.IsNot())]):
            return True
        case cst.UnaryOperation(cst.Not(), cst.Call()):
            return True
    return False


def of_none_check(subject: cst.BaseExpression, declared: str) -> Rank:
    if dotted(subject).isupper():
        return Rank.SPARE  # a constant, which no input makes false
    is_number = re.search(r"^:\s*(Optional\[)?(int|float|bool)\b", declared)
    return Rank.SUBTLE if is_number or _DATA.search(last_name(subject)) else Rank.DOUBTFUL
