"""Operators that break statements, loops, handlers and match cases."""

import re

import libcst as cst

from hollow.languages.operators import Rank, operator
from hollow.languages.python.names import is_name, last_name, targets_of
from hollow.languages.python.operators.loops import is_step
from hollow.languages.python.operators.rewrite import (
    Rewrites,
    operand,
    remove,
    replace,
    splice,
)
from hollow.languages.python.outline import Statement
from hollow.languages.python.syntax import Site

_RESETS = re.compile(r"_*(reset|clear)(_|$)")


def ends(statement: Statement, *keywords: str) -> bool:
    """Whether nothing would run after this, up to the end of the enclosing block of such a kind."""
    while statement.parent:
        clauses = list(statement.later_clauses())
        if (clauses[-1] if clauses else statement).following and statement.keyword != "case":
            return False
        if statement.keyword == "try" and any(clause.keyword == "else" for clause in clauses):
            return False
        statement = statement.parent
        if statement.keyword in ("def", "class", "for", "while", "finally"):
            return statement.keyword in keywords
    return False


def is_inert(statement: Statement) -> bool:
    """Whether a statement without a mutant has no behaviour of its own to break."""
    match statement.node:
        case cst.Return(value=None):
            return ends(statement, "def")
        case cst.Expr(value=value):
            return isinstance(value, cst.Ellipsis | cst.Name | cst.BaseNumber | cst.BaseString)
        case cst.Del(target=target):
            return _drops_locals(target, statement)
    inert = (cst.Pass, cst.Global, cst.Nonlocal, cst.FunctionDef, cst.ClassDef)
    return isinstance(statement.node, inert) or statement.keyword in ("try", "else", "finally")


def _drops_locals(target: cst.BaseExpression, statement: Statement) -> bool:
    return isinstance(target, cst.Name) and bool(statement.owner) and not _is_shared(statement)


def _is_shared(statement: Statement) -> bool:
    body = statement.owner.body if statement.owner else []
    return any(re.match(r"(global|nonlocal)\b", other.bare) for other in body[:5])


@operator(
    *(cst.Expr, cst.Assign, cst.AnnAssign, cst.AugAssign),
    *(cst.Del, cst.Return, cst.Continue, cst.Break, cst.Assert),
    summary="Skips a statement.",
    examples={
        "items.append(a)": ["pass"],
        "self.total = a": ["pass"],
        "def f(a): a = g(a)": ["def f(a): pass"],
        "total = a": [],
        "def f(): g(); return": ["def f(): pass; return"],
    },
)
def remove_statement(node: cst.CSTNode, site: Site, statement: Statement) -> Rewrites:
    rank = Rank.BRANCH
    if is_inert(statement):
        return
    match node:
        case cst.AnnAssign(value=None):
            return
        case cst.Assign() | cst.AnnAssign():
            if not all(_is_update(target, site, statement) for target in targets_of(node)):
                return
            if statement.owner and statement.owner.name == "__init__":
                rank = Rank.COARSE
            elif statement.owner and _RESETS.match(statement.owner.name):
                rank = Rank.EDGE  # only a second use shows that it was forgotten
        case cst.Return(value=value):
            if (value and not is_name(value, "None")) or ends(statement, "def"):
                return
        case cst.Continue() if ends(statement, "for", "while"):
            return
        case cst.Assert(test=test):
            narrows = last_name(test) == "isinstance" or site.of(test).code.endswith("is not None")
            rank = Rank.SPARE if narrows else Rank.DOUBTFUL
    yield remove(site, rank)


def _is_update(target: cst.BaseExpression, site: Site, statement: Statement) -> bool:
    """Without its first assignment a name only raises NameError, which any test notices."""
    if not isinstance(target, cst.Name):
        return isinstance(target, cst.Attribute | cst.Subscript)
    owner, name = statement.owner, re.escape(target.value)
    if owner is None or owner.keyword != "def":
        return False
    if re.search(rf"[(,*]\s*{name}\s*[,:=)]", owner.bare):
        return True
    bound = re.compile(rf"{name}\s*(?::[^=]*)?=(?!=)|(?:global|nonlocal)\b.*\b{name}\b")
    # Only the blocks that enclose the statement are sure to have run before it.
    for step in (statement, *statement.ancestors()):
        if step is owner:
            break
        if any(bound.match(s.bare) for s in step.siblings[max(0, step.index - 200) : step.index]):
            return True
    return False


@operator(
    cst.Raise,
    summary="Skips a `raise`.",
    examples={"raise ValueError(a)": ["pass"]},
)
def remove_raise(_node: cst.Raise, site: Site, _: Statement) -> Rewrites:
    yield remove(site, Rank.SUBTLE)


@operator(
    *(cst.Break, cst.Continue),
    summary="Swaps `break` with `continue`.",
    examples={
        "for x in xs: break": ["for x in xs: continue"],
        "for x in xs: continue": ["for x in xs: break"],
    },
)
def break_continue(node: cst.Break | cst.Continue, site: Site, _: Statement) -> Rewrites:
    code = "continue" if isinstance(node, cst.Break) else "break"
    yield splice(site, site.start, site.end, code, Rank.SUBTLE)


@operator(
    cst.AugAssign,
    summary="Doubles the step by which a `while` loop nears its end.",
    examples={
        "while a < b: a += c": ["while a < b: a += 2 * c"],
        "while a < b: a += 1": [],
        "while a < b: d += c": [],
    },
)
def double_step(node: cst.AugAssign, site: Site, statement: Statement) -> Rewrites:
    # Its other mutants would all hang. A number has off-by-one.
    adds = isinstance(node.operator, cst.AddAssign | cst.SubtractAssign)
    if adds and not isinstance(node.value, cst.BaseNumber) and is_step(statement):
        step = site.of(node.value)
        yield replace(step, f"2 * {operand(step)}", Rank.SUBTLE)


@operator(
    *(cst.For, cst.CompFor, cst.Yield),
    summary="Gives a loop nothing to go through.",
    examples={
        "for x in xs: f(x)": ["for x in (): f(x)"],
        "[x for x in xs]": ["[x for x in ()]"],
        "def f(): yield from xs": ["def f(): yield from ()"],
    },
)
def empty_loop(node: cst.For | cst.CompFor | cst.Yield, site: Site, _: Statement) -> Rewrites:
    match node:
        case cst.Yield(value=cst.From(item=items)):
            yield replace(site.of(items), "()", Rank.BRANCH)
        case cst.For(iter=items) | cst.CompFor(iter=items):
            yield replace(site.of(items), "()", Rank.COARSE if node.asynchronous else Rank.BRANCH)


@operator(
    *(cst.ExceptHandler, cst.ExceptStarHandler),
    summary="Makes an exception handler catch nothing.",
    examples={
        "try: f()\nexcept KeyError: g()": ["try: f()\nexcept (): g()"],
        "try: f()\nexcept: g()": ["try: f()\nexcept (): g()"],
    },
)
def remove_handler(
    node: cst.ExceptHandler | cst.ExceptStarHandler, site: Site, statement: Statement
) -> Rewrites:
    if node.type:
        yield replace(site.of(node.type), "()", Rank.BRANCH)
    else:
        yield splice(site, site.start, site.start + len("except"), "except ()", Rank.BRANCH)


@operator(
    cst.With,
    summary="Runs the body of a `with` outside its context.",
    examples={"with atomic(): f()": ["if True: f()"], "with open(a) as b: f(b)": []},
)
def remove_context(node: cst.With, site: Site, _: Statement) -> Rewrites:
    if not any(item.asname for item in node.items):
        yield splice(site, site.start, site.end - 1, "if True", Rank.BRANCH, joint=" \\")


@operator(
    *(cst.MatchCase, cst.MatchOr),
    summary="Makes a `case`, or one of its alternatives, never match.",
    examples={
        "match a:\n case B(): f()": ["match a:\n case B() if False: f()"],
        "match a:\n case B.x | B.y if c: f()": [
            "match a:\n case B.x | B.y if False: f()",
            "match a:\n case B.y if c: f()",
            "match a:\n case B.x if c: f()",
        ],
    },
)
def remove_case(node: cst.MatchCase | cst.MatchOr, site: Site, statement: Statement) -> Rewrites:
    if isinstance(node, cst.MatchOr):
        options = [site.of(element.pattern) for element in node.patterns]
        for index, option in enumerate(options):
            start = options[index - 1].end if index else option.start
            end = option.end if index else options[1].start
            yield splice(option, start, end, "", Rank.SUBTLE, joint=" \\")
    elif node.guard:
        yield replace(site.of(node.guard), "False", Rank.BRANCH)
    elif statement.following or [inner.code for inner in statement.body] != ["pass"]:
        yield splice(site, site.end - 1, site.end, " if False:", Rank.BRANCH)
