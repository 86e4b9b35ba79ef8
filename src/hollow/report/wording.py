"""What every format says in the same words, and lists in the same order."""

import shlex
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Protocol

from hollow.model import Candidate, Finding, MutantResult, Report, Status, Suppressed

CHECK_THE_VALUE = "Check that this is the intended value, then assert it:"

_WITHOUT_WITNESS = {
    "not-covered": "No test ran this code.",
    "never-differed": "Tests ran this code, but with no input for which the edit matters.",
    "not-asserted": "The edit changed what the code does, and no test looked.",
    "flaky": "The tests gave different answers on the same code.",
    "runner": "The test runner itself failed.",
}
_BY_STATUS: dict[Status, str] = {
    "survived": "The tests pass with this edit.",
    "killed": "The tests fail with this edit.",
    "invalid": "The edit was stopped before any test could judge it.",
    "inconclusive": "The tests crash or hang with this edit, and no assertion fails.",
    "undetermined": "The tests gave no verdict on this edit.",
    "pending": "This mutant was not run.",
}
_LEVELS = ("fail", "review", "waived", "info")
_RISKS = ("high", "medium", "low")
_EVIDENCE = {
    "unknown": "",
    "not-run": "no test runs it",
    "ran": "a test runs it",
    "asserted": "a test asserts it",
}


class Placed(Protocol):
    @property
    def file(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...


def place(item: Placed) -> str:
    return f"{item.file}:{item.line}" if item.file and item.line else item.file or ""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def joined(separator: str, *parts: str | None) -> str:
    return separator.join(part for part in parts if part)


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def mutants(report: Report, status: Status) -> list[MutantResult]:
    """Those with this status, in the order of the source."""
    chosen = (result for result in report.mutants if result.status == status)
    return sorted(chosen, key=lambda result: (result.file, result.line, result.column))


def only_lists(report: Report) -> bool:
    """Whether this is the answer to `--list`, rather than a run."""
    return report.verdict != "error" and {each.status for each in report.mutants} == {"pending"}


def findings(report: Report) -> list[Finding]:
    return sorted(report.findings, key=lambda finding: _LEVELS.index(finding.level))


def candidates(report: Report) -> list[Candidate]:
    return sorted(report.candidates, key=lambda candidate: _RISKS.index(candidate.risk))


def reason(result: MutantResult) -> str:
    return "" if result.reason == "unknown" else result.reason or ""


def outcome(result: MutantResult) -> str:
    """Such as "survived (not-covered)"."""
    status = "not run" if result.status == "pending" else result.status
    return f"{status} ({reason(result)})" if reason(result) else status


def explanation(result: MutantResult) -> str:
    """One sentence on why a mutant has its status."""
    if result.witness:
        return result.witness.summary
    if result.killed_by:
        return f"Killed by {result.killed_by}."
    return _WITHOUT_WITNESS.get(result.reason or "", _BY_STATUS[result.status])


def assertion(result: MutantResult) -> str | None:
    return result.witness.assertion if result.witness else None


def statement(finding: Finding) -> str:
    """A finding's message, with its subject unless the message names it."""
    named = finding.subject is None or finding.subject in finding.message
    return finding.message if named else f"{finding.subject}: {finding.message}"


def advice(finding: Finding) -> str | None:
    waived = finding.level == "waived" and finding.hint
    return f"Waived because: {finding.hint}" if waived else finding.hint


def circumstances(candidate: Candidate) -> str:
    function = candidate.function and f"in {candidate.function}"
    return joined(", ", f"{candidate.risk} risk", function, _EVIDENCE[candidate.evidence])


def added_ignores(report: Report) -> list[tuple[str, str]]:
    """The place and the reason of each ignore comment that the change adds."""
    added = (each for each in report.suppressed if each.added)
    return [
        (where, f"{reason}{_operators(entries)}")
        for (where, reason), entries in grouped(added, lambda e: (place(e), e.reason)).items()
    ]


def _operators(entries: list[Suppressed]) -> str:
    names = sorted({each.operator for each in entries if each.operator})
    return f" ({', '.join(names)})" if names else ""


def unjudged(report: Report) -> dict[str, list[str]]:
    """For each reason, the files with their lines, such as "src/a.py:3,8"."""
    return {
        reason: [
            joined(":", file, ",".join(map(str, sorted({e.line for e in parts if e.line}))))
            for file, parts in grouped(entries, lambda each: each.file).items()
        ]
        for reason, entries in grouped(report.unjudged, lambda each: each.reason).items()
    }


def facts(report: Report) -> list[tuple[str, str]]:
    """Labelled one-line facts about the run."""
    statuses = Counter(result.status for result in report.mutants)
    tally = ", ".join(
        f"{statuses[status]} {'not run' if status == 'pending' else status}"
        for status in _BY_STATUS
        if statuses[status]
    )
    score = report.summary.score
    rules = Counter(each.rule for each in report.suppressed)
    scored = None if score is None else f"score {score:g}%"
    labelled = {
        "Mutants" if tally else "Edges": joined("; ", tally, scored),
        "Suppressed": ", ".join(f"{count} {rule}" for rule, count in rules.most_common()),
        "Runner": joined(", ", report.runner, "result from the cache" if report.cached else None),
    }
    return [(label, value) for label, value in labelled.items() if value]


def rerun(report: Report, result: MutantResult) -> str | None:
    return report.rerun and f"{report.rerun} --only {shlex.quote(result.id)}"


def show(result: MutantResult) -> str:
    return f"hollow show {shlex.quote(result.id)}"
