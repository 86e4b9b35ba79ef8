"""The lines that a mutant changes, before and after, with the edit picked out."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from hollow.model import MutantResult
from hollow.report.inert import clipped, visible

MAX_ROWS = 6  # on each side
_TOKEN = re.compile(r"\w+|[<>=!+\-*/%&|^]+|.", re.DOTALL)
# Line ends that a mutant holds inside brackets, only to keep later lines on their numbers.
_PADDING = re.compile(r"(?<!\n)\n[\r\n]*\)")


class Row(NamedTuple):
    """One line: `edit` is the part that differs, between `lead` and `tail`."""

    sign: str  # "-" for the original, "+" for the mutant
    lead: str
    edit: str
    tail: str

    def __str__(self) -> str:
        return f"{self.sign} {self.lead}{self.edit}{self.tail}"


def excerpt(result: MutantResult, width: int = 160) -> list[Row]:
    """Rows of visible text, each cut to `width` characters around its edit."""
    before, after = _changed_lines(result)
    code = [line for line in before + after if line.strip()]
    indent = min((len(line) - len(line.lstrip()) for line in code), default=0)
    old, new = (
        _TOKEN.findall("\n".join(line[indent:] for line in side if line.strip()))
        for side in (before, after)
    )
    start, end = _shared_ends(old, new)
    rows = _rows("-", old, start, end) + _rows("+", new, start, end)
    return [_fitted(row, width) for row in rows]


def as_diff(result: MutantResult) -> str:
    return "\n".join(map(str, excerpt(result)))


def hunk_lines(patch: str) -> list[str]:
    """A patch's lines from its first `@@` on."""
    _, marker, hunks = patch.replace("\ufeff", "").partition("\n@@")
    return visible(marker + hunks).strip("\n").split("\n") if marker else []


def _changed_lines(result: MutantResult) -> tuple[list[str], list[str]]:
    if hunks := hunk_lines(result.patch):
        before, after = (
            [line[1:].expandtabs(4) for line in hunks if line.startswith((" ", sign))]
            for sign in "-+"
        )
    else:
        before, after = (
            visible(code).expandtabs(4).split("\n") for code in (result.original, result.mutated)
        )
    if _PADDING.search(result.mutated) and not _PADDING.search(result.original):
        after = _PADDING.sub(")", "\n".join(after)).split("\n")
    start, end = _shared_ends(before, after)
    return before[start : len(before) - end], after[start : len(after) - end]


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items the two have in common at the start, and then at the end."""
    start = _shared_start(old, new)
    return start, _shared_start(old[start:][::-1], new[start:][::-1])


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new, strict=False)))


def _rows(sign: str, tokens: list[str], start: int, end: int) -> list[Row]:
    if not tokens:
        return []
    stop = len(tokens) - end
    lead, edit, tail = (
        "".join(part) for part in (tokens[:start], tokens[start:stop], tokens[stop:])
    )
    *above, lead = lead.split("\n")
    tail, *below = tail.split("\n")
    edited = [Row(sign, "", line, "") for line in edit.split("\n")]
    edited[0] = edited[0]._replace(lead=lead)
    edited[-1] = edited[-1]._replace(tail=tail)
    rows = [Row(sign, "", "", line) for line in above]
    rows += edited + [Row(sign, "", "", line) for line in below]
    if len(rows) > MAX_ROWS:
        rows[MAX_ROWS - 1 :] = [Row(sign, "", "", f"... {len(rows) - MAX_ROWS + 1} more lines")]
    return rows


def _fitted(row: Row, width: int) -> Row:
    if len(row.lead + row.edit + row.tail) <= width:
        return row
    room = max(width // 3, width - len(row.edit) - min(len(row.tail), width // 4))
    lead = row.lead if len(row.lead) <= room else "..." + row.lead[3 - room :]
    rest = clipped(row.edit + row.tail, width - len(lead))
    return Row(row.sign, lead, rest[: len(row.edit)], rest[len(row.edit) :])
