"""What an operator is, in any language: a pure function from a node to ranked rewrites."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum, auto
from types import ModuleType
from typing import Any, NamedTuple

LINE_END = re.compile(r"\r\n|\r|\n")
MOST_ITEMS = 20  # a long table is data: its first items and its last stand for the rest

Apply = Callable[..., Iterator[Any]]


class Rank(IntEnum):
    """The order of a statement's mutants."""

    EDGE = auto()  # differs on few inputs
    SUBTLE = auto()  # keeps the type, so that only an assertion notices
    PLAIN = auto()  # keeps the type, but changes nearly every result
    BRANCH = auto()  # takes a whole branch or step away
    COARSE = auto()  # often ends in an exception
    DOUBTFUL = auto()  # often equivalent to the original
    ENDLESS = auto()  # likely to hang, which is slow to find out and says nothing of assertions
    SPARE = auto()  # offered only when the changed lines have no other mutant


class Operator(NamedTuple):
    name: str
    summary: str
    nodes: tuple[Hashable, ...]
    examples: dict[str, list[str]]  # code, and all that this operator makes of it
    apply: Apply


def operator(
    *nodes: Hashable, summary: str, examples: dict[str, list[str]]
) -> Callable[[Apply], Operator]:
    """Make an operator, named after the function, for nodes of these kinds."""
    return lambda apply: Operator(apply.__name__.replace("_", "-"), summary, nodes, examples, apply)


def defined_in(*modules: ModuleType) -> list[Operator]:
    entries = (entry for module in modules for entry in vars(module).values())
    return [entry for entry in entries if isinstance(entry, Operator)]


def by_node(table: list[Operator]) -> dict[Hashable, list[Operator]]:
    found = defaultdict(list)
    for entry in table:
        for kind in entry.nodes:
            found[kind].append(entry)
    return dict(found)


def both_ways(pairs: str) -> dict[str, str]:
    halves = [pair.split("/") for pair in pairs.split()]
    return {one: other for pair in halves for one, other in (pair, pair[::-1])}


def lost_line_ends(original: str, replacement: str) -> list[str]:
    return LINE_END.findall(original)[len(LINE_END.findall(replacement)) :]
