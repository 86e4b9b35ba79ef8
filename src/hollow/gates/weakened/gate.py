"""`hollow weakened`: compare the tests, and all that decides whether they count, with the base."""

import gc
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hollow.change.reader import Change, read_change
from hollow.change.roles import TEST_FOLDERS, TEST_NAMES
from hollow.change.sides import Sides, sides_of
from hollow.gates.request import Request, stamped
from hollow.gates.weakened import floors, pipelines, settings
from hollow.gates.weakened.kinds import GATE, counted, finding
from hollow.gates.weakened.tests import Comparison
from hollow.gates.weakened.waivers import waived
from hollow.languages.shapes import READ_LANGUAGES, Suites, Test, holds_tests, languages_of
from hollow.model import Finding, Report, Unjudged

SNAPSHOT = re.compile(r"(^|/)_*(snapshots?|goldens?)_*/|\.(snap|ambr|golden|approved)(\.\w+)?$")
NOT_DATA = re.compile(r"(^|/)(README|LICENSE|requirements|\.git|py\.typed)[^/]*$")


def weakened(request: Request, *, strict: bool) -> Report:
    return judge(read_change(request.config, outputs=request.outputs), strict=strict)


def judge(change: Change, *, strict: bool, proved: Sequence[Finding] = ()) -> Report:
    """The report on a change that is already read. `proved` is what `--prove` found."""
    started = time.perf_counter()
    sides = sides_of(change)
    found: list[Finding] = []
    unjudged: list[Unjudged] = []
    tests: dict[str, Test] = {}
    supplanted: dict[str, Test] = {}
    gc.disable()  # the trees live to the end, and scanning them again and again doubles the time
    try:
        for language in languages_of(sides.touched):
            suites = Suites(change, language, sides)
            sources = [
                path for path in sides.touched if change.roles.of(path)[:2] == ("source", language)
            ]
            comparison = Comparison(suites, sides, sources)
            found += comparison.findings()
            supplanted |= comparison.supplanted
            unjudged += suites.unread
            tests |= suites.new
    finally:
        gc.enable()
    found += [
        *_snapshots(change, sides),
        *pipelines.findings(sides),
        *floors.findings(sides),
        *settings.findings(sides),
        *proved,
    ]
    found = waived(found, change, sides, tests, supplanted)
    if strict:
        found = [replace(each, level="fail") if each.level == "review" else each for each in found]
    unjudged += _left_out(change, sides)
    levels = Counter[str](each.level for each in found)
    report = Report(
        gate=GATE,
        verdict="fail" if levels["fail"] else "pass",
        headline=_headline(levels, len(unjudged)),
        findings=found,
        unjudged=unjudged,
        timings={"compare": round(time.perf_counter() - started, 3)},
    )
    return stamped(report, change)


def _snapshots(change: Change, sides: Sides) -> Iterator[Finding]:
    """Stored expectations, and the data files that tests read."""
    for file in change.files:
        path = file.old_path
        if path not in sides.before.paths or path is None or NOT_DATA.search(path):
            continue
        is_data = file.role.kind == "other" and TEST_FOLDERS.intersection(path.split("/")[:-1])
        if is_data or (SNAPSHOT.search(path) and file.role.kind != "source"):
            if file.path not in sides.after.paths:
                yield finding("snapshot-changed", f"{path} was deleted.", path)
            elif sides.before.read(path) != sides.after.read(file.path):
                yield finding("snapshot-changed", f"{file.path} was changed.", file.path)


def _left_out(change: Change, sides: Sides) -> Iterator[Unjudged]:
    """The test files that were changed or deleted, and not compared."""
    for path in filter(sides.before.paths.__contains__, sides.touched):
        role = change.roles.of(path)
        if not holds_tests(change.roles, path):
            if role.kind == "out-of-scope" and TEST_NAMES.match(path.rpartition("/")[2]):
                yield Unjudged(file=path, kind="out-of-scope", reason=role.reason)
        elif role.language not in READ_LANGUAGES:
            reason = "hollow does not read tests in this language"
            yield Unjudged(file=path, kind="other-language", reason=reason)


def _headline(levels: Counter[str], unread: int) -> str:
    verdict = (
        f"Failed: {counted(levels['fail'], 'finding')} of weakened tests"
        if levels["fail"]
        else "Passed: no weakening found"
    )
    asides = {"to review": levels["review"], "waived": levels["waived"]}
    parts = [f"{count} {what}" for what, count in asides.items() if count]
    parts += [f"{counted(unread, 'file')} not judged"] if unread else []
    return "; ".join([verdict, *parts]) + "."
