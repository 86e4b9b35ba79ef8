"""Waivers: `Hollow-Allow:` in a commit message, or `hollow: allow` in a comment that is new."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec.structs import replace

from hollow.change.reader import Change
from hollow.change.sides import Sides, commits_mentioning
from hollow.gates.weakened.kinds import FAILING, FOR_REVIEW, GATE, finding
from hollow.languages.shapes import Test
from hollow.model import Finding

TRAILER = re.compile(r"^[ \t]*Hollow-Allow:(.*(?:\n[ \t]+\S.*)*)", re.IGNORECASE | re.MULTILINE)
COMMENT = re.compile(r"""^[^"'\n]*(?:(["']).*\1[^"'\n]*)?(?:#|//)\s*hollow:\s*allow\b(.*)""")
LOOKS_LIKE_TARGET = re.compile(r"::|/|\w\.\w+$|^test_|^Test[A-Z]")
PUNCTUATION = " \t\n:,-()\"'`\N{EM DASH}\N{EN DASH}"


class Waiver(NamedTuple):
    reason: str
    origin: str  # as written
    target: str = ""  # a test, a file, a folder or a kind of finding
    files: frozenset[str] = frozenset()  # what it covers where it has no target
    line: int | None = None  # of a comment


def waived(
    findings: list[Finding],
    change: Change,
    sides: Sides,
    tests: Mapping[str, Test],
    supplanted: Mapping[str, Test],
) -> list[Finding]:
    """The findings with the waivers applied, and one more for each waiver that does nothing.

    `supplanted` has the old tests whose heir is only a guess, by the message of each finding.
    Such a test may as well have been deleted, so it is waived as a deletion is.
    """
    waivers = [*_trailers(change, findings), *_comments(sides)]
    idle, result = list(waivers), []
    for each in findings:
        covering = [one for one in waivers if one.reason and _covers(one, each, tests)]
        if old := supplanted.get(each.message):
            deleted = replace(each, kind="test-deleted", file=old.file, subject=old.id)
            covering = [one for one in covering if one.line is None]
            covering += [one for one in waivers if one.reason and _covers(one, deleted, {})]
        idle = [one for one in idle if one not in covering]
        result.append(replace(each, level="waived", hint=covering[0].reason) if covering else each)
    for waiver in idle:
        file = min(waiver.files) if waiver.line else None
        if waiver.reason:
            message = f"`{waiver.origin}` covers nothing."
            unused = Finding(gate=GATE, kind="waiver-unused", level="info", message=message)
            result.append(replace(unused, file=file, line=waiver.line))
        else:
            message = f"`{waiver.origin}` gives no reason, so it waives nothing."
            result.append(finding("waiver-without-reason", message, file, waiver.line))
    return result


def _trailers(change: Change, findings: list[Finding]) -> Iterator[Waiver]:
    for commit in commits_mentioning(change, "Hollow-Allow"):
        for match in TRAILER.finditer(commit.message):
            origin, words = " ".join(match[0].split()), match[1].split()
            first = words[0].strip(PUNCTUATION) if words else ""
            is_kind = first in FAILING or first in FOR_REVIEW
            if (
                is_kind
                or LOOKS_LIKE_TARGET.search(first)
                or any(_names(first, each) for each in findings)
            ):
                yield Waiver(_reason(" ".join(words[1:])), origin, first)
            else:
                yield Waiver(_reason(" ".join(words)), origin, files=commit.paths)


def _comments(sides: Sides) -> Iterator[Waiver]:
    """An old comment excused an old change, so only those that are new count."""
    for path in sides.touched:
        if (
            path in sides.after.paths
            and not path.endswith((".md", ".rst"))
            and b"hollow:" in sides.after.read(path)
        ):
            old = {
                match[2]
                for match in map(COMMENT.match, sides.before.text(path).split("\n"))
                if match
            }
            for number, line in enumerate(sides.after.text(path).split("\n"), 1):
                if "hollow:" in line and (match := COMMENT.match(line)) and match[2] not in old:
                    origin = f"hollow: allow{match[2]}".strip()
                    yield Waiver(_reason(match[2]), origin, files=frozenset([path]), line=number)


def _reason(text: str) -> str:
    reason = text.lstrip(" \t:,-\N{EM DASH}\N{EN DASH}").strip()
    return reason if re.search(r"\w", reason) else ""


def _covers(waiver: Waiver, found: Finding, tests: Mapping[str, Test]) -> bool:
    if waiver.target:
        return waiver.target == found.kind or _names(waiver.target, found)
    if waiver.line is None:
        return found.file in waiver.files
    test = tests.get(found.subject or "")
    if test and test.file in waiver.files and test.lines.start - 1 <= waiver.line < test.lines.stop:
        return True
    at_the_base = found.kind in ("test-deleted", "deleted-with-code")
    return (
        found.file in waiver.files
        and not at_the_base
        and found.line in (waiver.line, waiver.line + 1)
    )


def _names(target: str, found: Finding) -> bool:
    """Whether it names the finding's test or file, or a class or folder that holds it."""
    pattern = target.replace("\\", "/").removeprefix("./").rstrip("/").partition("[")[0]
    names = (name.replace("::", "/") for name in (found.subject, found.file) if name)
    glob = pattern.replace("::", "/")
    return bool(glob) and any(fnmatchcase(f"/{name}/", f"*/{glob}/*") for name in names)
