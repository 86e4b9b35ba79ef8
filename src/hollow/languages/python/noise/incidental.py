"""Details that may change freely: logs, the wording of messages, and tuning."""

import re
from functools import lru_cache
from itertools import chain

import libcst as cst

from hollow.languages import limits, words
from hollow.languages.python.names import dotted, last_name, resolved, targets_of
from hollow.languages.python.noise.unread import readers
from hollow.languages.python.outline import Outline, Statement
from hollow.languages.python.roles import called_with
from hollow.languages.python.syntax import Site

_LOGGER_MAKER = re.compile(r"([\w.]+)\s*(?::[^=]*)?=\s*[\w.]*\bget_?[lL]ogger\(")
_LOGGER_SETUP = ("setLevel", "addHandler", "basicConfig")
_TRANSLATORS = ("_", "gettext", "gettext_lazy", "ngettext", "pgettext", "dedent")
_EXCEPTION = re.compile(r"(Error|Exception|Warning)\b")
_COMPLAINS = re.compile(r"(^|[._])(warn|warning|error|fail|abort|exit|deprecated|stderr\.write)$")
_REPORT = re.compile(r"raise\b|(warnings\.)?warn\(")
_WAITS = ("sleep", "settimeout", "wait")


def is_logging(statement: Statement) -> bool:
    if statement.keyword in ("if", "elif", "for"):
        # A condition that calls something may do the work itself: `if not save(): log.error(...)`.
        calls = [s.node for s in statement.root.walk() if isinstance(s.node, cst.Call)]
        pure = ("isEnabledFor", "len", "isinstance", "items", "values", "enumerate", "get")
        if ":=" in statement.bare or any(last_name(call) not in pure for call in calls):
            return False
        clauses = chain([statement], statement.later_clauses())
        return all(is_logging(inner) for clause in clauses for inner in clause.body)
    if "(" not in statement.bare or statement.keyword:
        return False
    match statement.node:
        case cst.Expr(cst.Call() as call) | cst.Expr(cst.Await(cst.Call() as call)):
            receiver, _, method = resolved(call, statement).rpartition(".")
            logger = any(map(words.is_logger, receiver.split("."))) or dotted(call).rpartition(".")[
                0
            ] in _loggers(statement.outline)
            return logger and (method in words.LOG_LEVELS or method in _LOGGER_SETUP)
    return bool(_LOGGER_MAKER.match(statement.bare))


@lru_cache(maxsize=8)
def _loggers(outline: Outline) -> set[str]:
    made = (_LOGGER_MAKER.match(statement.bare) for statement in outline.statements)
    return {found[1] for found in made if found}


def words_message(site: Site, operator: str, statement: Statement) -> bool:
    match site.node, operator:
        case _, "string-change" if _is_separator(site) and _is_reported(statement):
            return True
        case cst.Arg(value), "drop-keyword":
            return _is_text(value) and _is_message(site.of(value), statement, shown=True)
        case _, "null-value" if site.parent is statement.root:
            return _is_text(site.node) and _is_reported(statement)
        case cst.Assign() | cst.AugAssign() as update, "remove-statement":
            return _is_text(update.value) and _is_reported(statement)
        case cst.AugAssign(value=value), _:
            return _is_text(value) and _is_reported(statement)
    steps = (site, *site.ancestors())
    return any(_is_text(step.node) and _is_message(step, statement) for step in steps)


def _is_separator(text: Site) -> bool:
    return isinstance(text.above, cst.Attribute) and text.above.attr.value == "join"


@lru_cache(maxsize=2 * limits.CHAIN.most)  # asked again for each link of a chain
def _is_text(node: cst.CSTNode) -> bool:
    match node:
        case cst.BinaryOperation(left, cst.Add() | cst.Modulo(), right):
            return _is_text(right) or _is_text(left)
        case cst.Call(cst.Attribute(template, cst.Name("format"))):
            return _is_text(template)
        case cst.Call(function, [first, *_]):
            return last_name(function) in _TRANSLATORS and _is_text(first.value)
        case cst.IfExp(body=one, orelse=other) | cst.BooleanOperation(one, _, other):
            return _is_text(one) and _is_text(other)
    return isinstance(node, cst.BaseString)


def _is_message(text: Site, statement: Statement, shown: bool = False) -> bool:
    """Whether a text is written for people. `shown` asks for help text alone."""
    is_prose = " " in text.code
    call = text.parent.above if text.parent else None
    match text.above:
        case cst.Arg(keyword=cst.Name(keyword)) if shown:
            return words.is_message(keyword) and not keyword.endswith(
                ("msg", "message", "messages")
            )
        case cst.Arg(keyword=cst.Name(keyword)) if words.is_message(keyword):
            return True
        case cst.Arg(keyword=keyword) if isinstance(call, cst.Call):
            if keyword and keyword.value == "description" and "Parser" in last_name(call):
                return True
            # A single word is a key in `self.make_error("null")`, a message in `Error("empty")`.
            sole = len(call.args) == 1 and not keyword and not last_name(call).islower()
            if not shown and (is_prose or sole) and _reports(text.of(call), statement):
                return True
            return not shown and is_prose and _is_passed_to_report(text, call, statement)
        case cst.Assert(msg=message):
            return message is text.node
        case cst.Assign() | cst.AnnAssign() | cst.AugAssign():
            return _is_reported(statement) or (is_prose and _is_catalogue(statement))
        case cst.DictElement(value=value):
            return value is text.node and is_prose and _is_catalogue(statement)
    return False


def _reports(call: Site, statement: Statement) -> bool:
    """Whether a call makes an exception or a warning."""
    name = resolved(call.node, statement)
    if isinstance(call.above, cst.Raise) or _EXCEPTION.search(name.rpartition(".")[2]):
        return True
    if name.endswith(".__init__"):
        return any(_EXCEPTION.search(s.bare) for s in statement.ancestors() if s.keyword == "class")
    return bool(_COMPLAINS.search(name))


def _is_passed_to_report(text: Site, call: cst.Call, statement: Statement) -> bool:
    """Whether a function of this file takes the text only to raise, warn or log it."""
    *receiver, name = dotted(call).split(".")
    helpers = _functions(statement.outline).get(name, [])
    if len(helpers) != 1 or receiver not in ([], ["self"], ["cls"]):
        return False
    [helper] = helpers
    assert isinstance(helper.node, cst.FunctionDef) and isinstance(text.above, cst.Arg)
    given = (*helper.node.params.posonly_params, *helper.node.params.params)
    names = [p.name.value for p in given if p.name.value not in ("self", "cls")]
    by_position = dict(zip(call.args, names, strict=False))
    parameter = dotted(text.above.keyword) or by_position.get(text.above, "")
    return _only_report(readers(helper).get(parameter, []))


@lru_cache(maxsize=8)
def _functions(outline: Outline) -> dict[str, list[Statement]]:
    functions: dict[str, list[Statement]] = {}
    for statement in outline.statements:
        if statement.keyword == "def":
            functions.setdefault(statement.name, []).append(statement)
    return functions


def _is_catalogue(statement: Statement) -> bool:
    """A constant or a class attribute that holds messages."""
    in_function = statement.owner and statement.owner.keyword == "def"
    names = map(last_name, targets_of(statement.node))
    return not in_function and any(map(words.is_message, names))


@lru_cache(maxsize=8)
def _is_reported(statement: Statement) -> bool:
    """Whether this assigns to a local that is only ever raised, warned or logged."""
    match targets_of(statement.node), statement.owner:
        case [cst.Name(name)], Statement(keyword="def") as function:
            users = readers(function).get(name, [])
            return _only_report([user for user in users if user.start > statement.start])
    return False


def _only_report(users: list[Statement]) -> bool:
    return bool(users) and all(_REPORT.match(user.bare) or is_logging(user) for user in users)


def sets_stack_level(site: Site, _operator: str, _statement: Statement) -> bool:
    return any(
        isinstance(step.node, cst.Arg) and dotted(step.node.keyword) == "stacklevel"
        for step in (site, *site.ancestors())
    )


def tunes(site: Site, operator: str, _statement: Statement) -> bool:
    if operator not in ("off-by-one", "arithmetic-swap", "null-value") or not _is_amount(site.node):
        return False
    while site.parent and (_is_amount(site.parent.node) or _lists(site.parent.node)):
        site = site.parent
    match site.above:
        case cst.Arg(keyword=cst.Name(name)) | cst.Param(name=cst.Name(name)):
            return words.is_tuning(name)
        case cst.Arg():
            return called_with(site) in _WAITS
        case cst.DictElement(key=cst.SimpleString(name)):
            return words.is_tuning(name)
        case cst.Assign() | cst.AnnAssign():
            return all(words.is_tuning(last_name(target)) for target in targets_of(site.above))
    return False


def _lists(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Element | cst.Tuple)


@lru_cache(maxsize=2 * limits.CHAIN.most)
def _is_amount(node: cst.CSTNode) -> bool:
    """A positive number, perhaps spelled as `64 * 1024`. 0 and -1 mean "none" or "for ever"."""
    match node:
        case cst.BinaryOperation(left, _, right):
            return _is_amount(left) and _is_amount(right)
        case cst.Integer(digits) | cst.Float(digits):
            return bool(digits.strip("0._"))
    return False


def is_cache(statement: Statement) -> bool:
    node = statement.node
    caches = ("functools.cache", "functools.lru_cache")
    return isinstance(node, cst.Decorator) and resolved(node.decorator, statement) in caches
