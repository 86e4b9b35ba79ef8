"""Match the names in a coverage file, often from another machine, to this project's files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from operator import eq
from pathlib import Path

from hollow.gates.find.coverage import Measured

EXACT = 1000
IS_ELSEWHERE = re.compile(r"/|[A-Za-z]:/|\.\./|file:").match


def by_project_file(
    measured: list[Measured], root: Path, files: Iterable[str], folders: list[Path]
) -> dict[str, list[Measured]]:
    """The records that fit each file best. A relative name may start from any of `folders`."""
    known = set(files)
    namesakes = defaultdict(list)
    for path in known:
        namesakes[posixpath.basename(path)].append(path)

    def fits(spelling: str) -> dict[str, int]:
        name = posixpath.normpath(spelling.replace("\\", "/"))
        for folder in folders:
            path = posixpath.normpath(posixpath.join(folder, name)).removeprefix(f"{root}/")
            if path in known:
                return {path: EXACT}
        return {path: _fit(name, path) for path in namesakes[posixpath.basename(name)]}

    best: dict[str, dict[int, list[Measured]]] = defaultdict(lambda: defaultdict(list))
    for record in measured:
        # A bare name is relative to the folders that the report gives, so those decide first.
        for spellings in (record.names[:-1], record.names[-1:]):
            scores = [pair for spelling in spellings for pair in fits(spelling).items()]
            if top := max((score for _, score in scores), default=0):
                winners = {path for path, score in scores if score == top}
                if len(winners) == 1:
                    best[winners.pop()][top].append(record)
                break
    return {path: records[max(records)] for path, records in best.items()}


def _fit(name: str, path: str) -> int:
    """Higher for a longer shared ending; 0 where it could be a namesake."""
    theirs, ours = name.split("/")[::-1], path.split("/")[::-1]
    shared = sum(takewhile(bool, map(eq, theirs, ours, strict=False)))
    if "site-packages" in theirs:
        fits = shared >= theirs.index("site-packages")
    elif IS_ELSEWHERE(name):
        # A container often holds one folder of the project at its top, as /app.
        fits = shared == len(ours) or shared > 1 or len(theirs) == 3
    else:
        fits = shared == len(theirs) or shared == len(ours) > 1
    return 2 * shared + (shared == len(ours)) if fits else 0
