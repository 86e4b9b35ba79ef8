"""The operator that breaks strings."""

import re
from itertools import takewhile

import libcst as cst

from hollow.languages import words
from hollow.languages.operators import Rank, operator
from hollow.languages.python.operators.rewrite import (
    Rewrites,
    splice,
)
from hollow.languages.python.outline import Statement
from hollow.languages.python.roles import called_with
from hollow.languages.python.syntax import Site

_OPEN_CLASS = re.compile(r"\[[^\]]*(?:A-Z|\\w)[^\]]*$")  # of a pattern, with an X in it already
_RANGES = re.compile(r"(?:\\[xuU][0-9a-fA-F]{2,8}-\\[xuU][0-9a-fA-F]{2,8}|a-z|A-Z|0-9)+")
_TAKE_NAMES = ("getattr", "encode", "decode", "open", "add_argument", "import_module", "strptime")


@operator(
    *(cst.SimpleString, cst.FormattedString),
    summary="Changes the text of a string.",
    examples={"x = 'on'": ["x = 'XXon'"], "x = b''": ["x = b'XX'"], "f'{a}!'": ["f'XX{a}!'"]},
)
def string_change(
    node: cst.SimpleString | cst.FormattedString, site: Site, _: Statement
) -> Rewrites:
    if "r" in node.prefix and _OPEN_CLASS.search(_text_before(site)):
        return
    if isinstance(site.above, cst.ConcatenatedString) and site.parent:
        first = site.above.left is node and not isinstance(site.parent.above, type(site.above))
        rank = Rank.PLAIN if first else Rank.SPARE
    else:
        rank = _rank_of_string(site)
    start = site.of(node.lpar[-1]).end if node.lpar else site.start
    opening = re.compile(r"(?:\s|#.*)*(\w*('''|\"\"\"|'|\"))").match(site.source, start)
    end = site.source.rindex(
        node.quote, start, site.of(node.rpar[0]).start if node.rpar else site.end
    )
    assert opening
    body = site.source[opening.end() : end]
    if "\n" in body or "\r" in body:
        yield splice(site, opening.start(1), opening.end(), f"{opening[1]}XX", rank)
    else:
        # Ranges go into a pattern's character class, which often has an X already.
        text = "" if _RANGES.fullmatch(body) else f"XX{body}"
        code = f"{opening[1]}{text}{node.quote}"
        yield splice(site, opening.start(1), end + len(node.quote), code, rank)


def _text_before(piece: Site) -> str:
    """The end of the code that a string is joined on to."""
    joins = takewhile(
        lambda outer: isinstance(outer.node, cst.BinaryOperation | cst.ConcatenatedString),
        piece.ancestors(),
    )
    start = min((outer.start for outer in joins), default=piece.start)
    return piece.source[max(start, piece.start - 200) : piece.start]


def _rank_of_string(site: Site) -> Rank:
    function = called_with(site)
    if function in ("strip", "lstrip", "rstrip"):
        return Rank.SPARE  # a set of characters, in which one more rarely matters
    if isinstance(site.above, cst.Index) or function in _TAKE_NAMES:
        return Rank.COARSE  # a key or a name, whose loss raises an exception
    return Rank.DOUBTFUL if words.is_prose(site.code) else Rank.PLAIN
