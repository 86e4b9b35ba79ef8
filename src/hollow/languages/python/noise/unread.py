"""Values that the code around them never looks at, or not closely enough to notice an edit."""

import re
from functools import lru_cache

import libcst as cst

from hollow.languages.python.inference import is_sort_key
from hollow.languages.python.names import dotted, resolved
from hollow.languages.python.noise.declarations import is_docstring
from hollow.languages.python.outline import Outline, Statement
from hollow.languages.python.syntax import Site

_READ = re.compile(r"(?<![\w.])\w+\b(?!\s*\+?=(?!=))")
_WORD = re.compile(r"\w+")
_INDIRECT_READS = {"locals", "vars", "eval", "exec", "currentframe", "_getframe"}
_VALUE_READ = re.compile(r"\.value\b|\._value|(?<!class )\b\w+(?=\()")
_PATH = re.compile(r"(?<![\w.])([\w.]+)(\()?")
_ENTERED = re.compile(r"\bwith ([\w., ]+):")
_AS_DATA = re.compile(
    r"(?:\bin |\b(?:len|callable|isinstance)\(|\*)([\w.]+)|(?<![\w.])([\w.]+)(?:\[| [-+*/<>])"
)
_CAN_BE_FALSE = (str, bytes, int, float, list, dict, set, tuple)
_ATTRIBUTES_OF_DATA = {name for kind in _CAN_BE_FALSE for name in dir(kind)} | set(
    "days seconds total_seconds quantize popleft appendleft most_common size shape empty".split()
)


@lru_cache(maxsize=8)
def readers(function: Statement) -> dict[str, list[Statement]]:
    """The statements of a function that read each name."""
    found: dict[str, list[Statement]] = {}
    for statement in function.descendants():
        for name in set(_READ.findall(statement.code)):
            found.setdefault(name, []).append(statement)
    return found


def is_unused_default(site: Site, _operator: str, header: Statement) -> bool:
    """A decorator, or a call in the default, may act on a parameter that the body ignores."""
    match site.above, site.node:
        case (
            cst.Param(cst.Name(name)),
            cst.BaseNumber() | cst.SimpleString() | cst.Name("None" | "True" | "False"),
        ):
            plain = all(d.bare in ("@staticmethod", "@classmethod") for d in header.decorators())
            is_own = not any(isinstance(outer.node, cst.Lambda) for outer in site.ancestors())
            return is_own and plain and _words(header).isdisjoint({name, *_INDIRECT_READS})
    return False


@lru_cache(maxsize=1)
def _words(function: Statement) -> set[str]:
    """Those in strings count, since an f-string reads names; those in docstrings do not."""
    body = list(function.descendants())
    return set(_WORD.findall(" ".join(inner.code for inner in body[is_docstring(body[0]) :])))


def is_enum_label(statement: Statement) -> bool:
    """`RED = "red"` in a plain enum, whose members equal nothing but themselves."""
    enum = statement.parent
    if not (enum and enum.keyword == "class" and "Enum" in enum.bare):
        return False
    match enum.node, statement.node:
        case cst.ClassDef(bases=[base]), cst.Assign([cst.AssignTarget(cst.Name(name))], value):
            spelled = isinstance(value, cst.SimpleString) and value.raw_value.upper() == name
            return (
                resolved(base.value, statement) == "enum.Enum"
                and (spelled or resolved(value, statement) == "enum.auto")
                and _value_reads(enum.outline).isdisjoint((".value", "._value", enum.name))
            )
    return False


@lru_cache(maxsize=1)
def _value_reads(outline: Outline) -> set[str]:
    """`.value` if the file asks for any, and the names that it calls, as in `Colour(text)`."""
    return set(_VALUE_READ.findall(outline.text.code))


def checks_plain_object(site: Site, operator: str, statement: Statement) -> bool:
    """Whether a None check is on something that its function uses as no number or collection."""
    if operator != "none-check" or not statement.owner:
        return False
    subject = site.node.left if isinstance(site.node, cst.Comparison) else site.node
    if isinstance(subject, cst.NamedExpr):
        subject = subject.target
    if not isinstance(subject, cst.Name | cst.Attribute):
        return False
    as_object, as_data = _uses(statement.owner)
    return dotted(subject) in as_object - as_data


@lru_cache(maxsize=8)
def _uses(function: Statement) -> tuple[set[str], set[str]]:
    """The names that are called, entered or asked for an attribute, and those used as data."""
    code = "\n".join(inner.bare for inner in function.descendants())
    as_object, as_data = set(), {"".join(found) for found in _AS_DATA.findall(code)}
    for entered in _ENTERED.findall(code):
        as_object.update(entered.split(", "))
    for path, call in _PATH.findall(code):
        if call:
            as_object.add(path)
        while "." in path:
            path, _, attribute = path.rpartition(".")
            (as_data if attribute in _ATTRIBUTES_OF_DATA else as_object).add(path)
    return as_object, as_data


def is_constant_sort_key(site: Site, operator: str, statement: Statement) -> bool:
    """In `key=lambda x: x.name if by_name else 0`, any other number keeps the order too."""
    choice = site.parent
    if operator != "off-by-one" or not (choice and isinstance(choice.node, cst.IfExp)):
        return False
    key = choice
    while key.parent and isinstance(key.above, cst.Element | cst.Tuple):
        key = key.parent
    if not is_sort_key(key, statement):
        return False
    if isinstance(key.above, cst.Lambda):
        varying = set(_WORD.findall(key.of(key.above.params).code))
    elif (function := statement.owner) and function.body == [statement]:
        varying = set(_WORD.findall(function.bare))
    else:
        return False
    flag = choice.node.test
    return isinstance(flag, cst.Name | cst.Attribute) and varying.isdisjoint(
        _WORD.findall(choice.of(flag).code)
    )
