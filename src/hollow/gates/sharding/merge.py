"""Put the shards of one run together, or say why they are not that."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

import hollow
from hollow.errors import HollowError, some_of
from hollow.evidence.project import checkout_of
from hollow.gates.mutate.memory import REUSED
from hollow.gates.mutate.verdict import conclude
from hollow.gates.request import Request
from hollow.lab import store
from hollow.model import MutantResult, Report, Shard, Unjudged

# With these errors every mutant was tried, and what that means depends on the other shards.
COMPLETE_ERRORS = ("all-invalid", "undetermined")
# Two shards may both try a spare mutant. Should they disagree, the later of these counts.
MILDEST_FIRST = ("invalid", "killed", "inconclusive", "undetermined", "survived")
HOW_TO_WRITE = "Write each with `hollow mutate --shard K/N --report json:PATH`."
MAX_SHARDS = 9999


class Part(NamedTuple):
    name: str
    report: Report
    shard: Shard


def merge(request: Request, files: Sequence[str]) -> Report:
    cwd = request.config.cwd
    report = merged([part_of(name, _read(cwd / name)) for name in files])
    with suppress(HollowError):  # outside a checkout, there is no `hollow show` to keep it for
        store.save(checkout_of(cwd), "last", report)
    return report


def report_in(content: bytes) -> Report:
    return msgspec.convert(json.loads(content), Report)  # msgspec refuses surrogate escapes


def part_of(name: str, report: Report) -> Part:
    """Refuses a report that is not of one whole shard."""
    error = report.error
    if report.verdict == "error" and not (error and error.code in COMPLETE_ERRORS):
        cause = error.message if error else report.headline
        hint = f"{error.hint if error else ''} Then run that shard again.".strip()
        raise HollowError("errored-shard", f"{name} could not judge: {cause}", hint)
    if report.shard is None or not 1 <= report.shard.index <= report.shard.count <= MAX_SHARDS:
        raise HollowError("not-a-shard", f"{name} is not the report of a shard.", HOW_TO_WRITE)
    tried = sum(mutant.status != "pending" for mutant in report.mutants)
    if report.narrowed == "--list" or not tried == len(report.mutants) == report.summary.total:
        raise HollowError(
            "partial-shard",
            f"{name} does not have a verdict for each of its mutants.",
            "Run that shard again, to the end and without --list.",
        )
    return Part(name, report, report.shard)


def merged(parts: Sequence[Part]) -> Report:
    if not parts:
        raise HollowError("usage", "No report was named.", HOW_TO_WRITE)
    parts = sorted(parts, key=lambda part: part.shard.index)
    _check_alike(parts)
    _check_complete(parts)
    reports = [part.report for part in parts]
    first, cached = reports[0], all(report.cached for report in reports if report.mutants)
    findings = [finding for report in reports for finding in report.findings]
    notes = dict.fromkeys(note for report in reports for note in report.notes)
    runners = {name for report in reports if report.runner for name in report.runner.split(", ")}
    reasons = (report.narrowed or "" for report in reports)
    stages = dict.fromkeys(stage for report in reports for stage in report.timings)
    whole = replace(
        first,
        shard=None,
        error=None,
        narrowed=next((why for why in reasons if not why.startswith("--shard")), None),
        runner=", ".join(sorted(runners)) or None,
        cached=cached and first.cached,
        mutants=_mutants(reports),
        findings=sorted(findings, key=lambda finding: (finding.file, finding.line)),
        unjudged=_unjudged([first, *(report for report in reports[1:] if report.mutants)]),
        notes=[note for note in notes if cached or note != REUSED],
        timings={stage: max(r.timings.get(stage, 0) for r in reports) for stage in stages},
    )
    if whole.mutants:  # without any, the first shard's answer is the whole run's
        conclude(whole, parts[0].shard.settings.get("min-score"))
    return whole


def _read(file: Path) -> Report:
    try:
        return report_in(file.read_bytes())
    except OSError as error:
        cause = f"Cannot read {file}: {error.strerror}."
    except (ValueError, RecursionError) as error:
        cause = f"{file} is not a JSON report of this hollow: {error}."
    raise HollowError("bad-shard", cause, HOW_TO_WRITE)


def _check_alike(parts: Sequence[Part]) -> None:
    first, expected = parts[0], _question(parts[0])
    for part in parts:
        if part.shard.version != hollow.__version__:
            cause = f"{part.name} is from hollow {part.shard.version}, not {hollow.__version__}."
            raise _mismatch(cause)
        asked = _question(part)
        for what in expected | asked:
            if expected.get(what) != asked.get(what):
                values = [f"{p.name}: {_question(p).get(what, 'default')}" for p in (first, part)]
                raise _mismatch(f"The shards differ in their {what}:{some_of(values)}")
        # One without mutants ran no baseline, which is what shows that a file has no tests.
        if part.report.mutants and part.shard.selected != first.shard.selected:
            raise _mismatch(f"{first.name} and {part.name} did not select the same mutants.")


def _question(part: Part) -> dict[str, Any]:
    facts = {"count": part.shard.count, "tree": part.report.tree, "base": part.report.base}
    return facts | {f"{name} setting": value for name, value in part.shard.settings.items()}


def _mismatch(cause: str) -> HollowError:
    hint = "Run every shard on the same commit, with the same hollow, options and environment."
    return HollowError("mismatched-shards", cause, hint)


def _check_complete(parts: Sequence[Part]) -> None:
    count, given = parts[0].shard.count, Counter(part.shard.index for part in parts)
    if again := [f"{p.shard.index}/{count}: {p.name}" for p in parts if given[p.shard.index] > 1]:
        cause = f"A shard is given more than once:{some_of(again)}"
        raise HollowError("repeated-shard", cause, "Name one report for each shard.")
    if absent := [f"{index}/{count}" for index in range(1, count + 1) if index not in given]:
        cause = f"{len(absent)} of {count} shards did not report:{some_of(absent)}"
        raise HollowError("missing-shard", cause, "Run them, and name every shard's report.")
    tried = {mutant.id for part in parts for mutant in part.report.mutants}
    if untried := [name for name in parts[0].shard.selected if name not in tried]:
        raise _mismatch(f"No shard tried these selected mutants:{some_of(untried)}")


def _mutants(reports: Sequence[Report]) -> list[MutantResult]:
    results = [mutant for report in reports for mutant in report.mutants]
    results.sort(key=lambda mutant: MILDEST_FIRST.index(mutant.status))
    by_id = {mutant.id: mutant for mutant in results}
    return sorted(by_id.values(), key=lambda m: (m.file, m.line, m.column, m.id))


def _unjudged(reports: Sequence[Report]) -> list[Unjudged]:
    """A shard lists its own invalid statements, and all beyond the cap that gave it no spare."""
    beyond = reduce(
        and_,
        (Counter((i.file, i.line) for i in r.unjudged if i.kind == "over-cap") for r in reports),
    )
    kept = []
    for item in reports[0].unjudged:
        if item.kind == "over-cap":
            beyond[item.file, item.line] -= 1
            kept += [item] * (beyond[item.file, item.line] >= 0)
        elif item.kind != "invalid":
            kept.append(item)
    invalid = [item for report in reports for item in report.unjudged if item.kind == "invalid"]
    return kept + sorted(invalid, key=lambda item: (item.file, item.line))
