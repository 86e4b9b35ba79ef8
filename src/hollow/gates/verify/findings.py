"""What the report says of each test, and the gate's verdict."""

from collections.abc import Iterator, Sequence
from typing import Literal

from hollow.errors import HollowError, some_of
from hollow.gates.mutate.verdict import refuse, summarised
from hollow.gates.verify.base import FAILS, PASSES, UNKNOWN
from hollow.gates.verify.subjects import Subject
from hollow.gates.weakened.kinds import counted, shortened
from hollow.model import Finding, MutantResult, Report, Unjudged

GATE = "verify"
Level = Literal["fail", "review", "waived", "info"]

WAIVE = "If it is meant to be so, put `hollow: allow REASON` in a comment on the test."
HINTS = {
    "no-assertion": f"Assert on what the code returns or does. {WAIVE}",
    "always-true": "Compare what the code gives with a value that is written out.",
    "type-only": f"Assert the value, and not only its type. {WAIVE}",
    "wrong-target": f"Call the real code, and mock only what it depends on. {WAIVE}",
    "detects-nothing": f"Assert on a result that depends on the code. {WAIVE}",
    "inconclusive": "Assert on a value that the code computes, or use `hollow verify --source`.",
    "no-regression": "Add a test that fails without the fix.",
}
ON_BASE = {FAILS: "fails-on-base", PASSES: "passes-on-base", UNKNOWN: "unknown-on-base"}


def about(subject: Subject, *, each_must_detect: bool) -> Iterator[Finding]:
    kind, predicate = _judgement(subject)
    level: Level = "fail" if each_must_detect or subject.vacuity else "review"
    level = "info" if kind == "detects" else "review" if kind == "inconclusive" else level
    yield _finding(subject, kind, level, predicate)
    for start, kind in ON_BASE.items():
        if subject.on_base and subject.on_base.startswith(start):
            yield _finding(subject, kind, "info", subject.on_base)


def left_out(subject: Subject) -> Unjudged:
    line = subject.test.line if subject.test else None
    reason = f"a test that {subject.left_out}"
    return Unjudged(file=subject.file, line=line, kind="test-not-run", reason=reason)


def edit_of(result: MutantResult) -> str:
    before, after = (shortened(code, 40) for code in (result.original, result.mutated))
    how = f"`{before}` changed to `{after}`" if before and after else result.operator
    return f"{how} at {result.file}:{result.line}"


def _judgement(subject: Subject) -> tuple[str, str]:
    if subject.evidence:
        return "detects", f"detects {edit_of(subject.evidence)}"
    if subject.notices_base:
        return "detects", "detects the change being undone"
    if subject.vacuity == "no-assertion":
        return "no-assertion", "has no assertion that can fail"
    if subject.shape and subject.vacuity:
        code = next(check.code for check in subject.shape.checks if check.flaw == "always-true")
        cause = "asserts only on literals, or what is true whatever the code does"
        return "always-true", f"{cause}: `{shortened(code, 60)}`"
    if subject.doubt:
        return "inconclusive", f"is inconclusive: {subject.doubt}"
    example = f" It passes with {edit_of(subject.example)}" if subject.example else ""
    if subject.checks_only_types:
        return "type-only", f"checks only a type, or that there is a value.{example}".rstrip(".")
    if not subject.executes_code:
        return "wrong-target", f"calls none of the code under test.{example}".rstrip(".")
    tried = counted(subject.sightings.total(), "mutant")
    return "detects-nothing", f"detects nothing in {tried} of the code that it uses.{example}"


def _finding(subject: Subject, kind: str, level: Level, predicate: str) -> Finding:
    return Finding(
        gate=GATE,
        kind=kind,
        level=level,
        message=f"{subject.id} {predicate}.",
        file=subject.file,
        line=subject.test.line if subject.test else None,
        subject=subject.id,
        hint=HINTS.get(kind),
    )


def no_regression(subjects: Sequence[Subject]) -> Iterator[Finding]:
    if all((subject.on_base or "").startswith(PASSES) for subject in subjects):
        message = (
            "No test fails on the base's source, so none shows that the change fixes anything."
        )
        kind = "no-regression"
        yield Finding(gate=GATE, kind=kind, level="fail", message=message, hint=HINTS[kind])


def nothing_to_verify(
    report: Report, subjects: Sequence[Subject], doubt: str, *, allowed: bool
) -> None:
    """`doubt` is one about the test command, which leads the hint."""
    cause = "none of the tests runs" if subjects else "the change adds or changes no test"
    if allowed:
        report.headline = f"Passed: nothing to verify, since {cause}."
        return
    reasons = some_of([f"{subject.id} {subject.left_out}" for subject in subjects])
    hint = f"{doubt}Name tests that the test command runs, check --base, or pass --allow-empty."
    refuse(report, HollowError("nothing-to-verify", f"Nothing to verify: {cause}.{reasons}", hint))


def conclude(
    report: Report,
    judged: Sequence[Subject],
    floor: float | None,
    *,
    each_must_detect: bool,
    regression: bool,
) -> None:
    report.summary = summary = summarised(report)
    if floor is None:
        summary.score = None  # of mutants that were picked for being detected
    failing = [finding for finding in report.findings if finding.level == "fail"]
    tests = counted(len(judged), "test")
    faults = []
    if rejected := {finding.subject for finding in failing if finding.subject}:
        faults.append(f"{len(rejected)} of {tests} rejected")
    if any(finding.kind == "no-regression" for finding in failing):
        faults.append("no test fails on the base's source")
    scored, unknown = summary.killed + summary.survived, summary.undetermined + summary.pending
    score = f"{summary.killed} of {counted(scored, 'mutant')} detected"
    score += f" (score {summary.score or 0:g}%, floor {floor or 0:g}%)"
    if floor is not None and 100 * (summary.killed + unknown) < floor * (scored + unknown):
        faults.append(score)
    doubts = [f.message for f in report.findings if (f.kind, f.level) == ("inconclusive", "review")]
    on_base = sum((subject.on_base or "").startswith(FAILS) for subject in judged)
    if faults:
        report.verdict, report.headline = "fail", f"Failed: {'; '.join(faults)}."
    elif doubts and each_must_detect:
        _inconclusive(report, f"{len(doubts)} of {tests} inconclusive:{some_of(doubts)}")
    elif floor is not None and (not scored or 100 * summary.killed < floor * (scored + unknown)):
        _inconclusive(report, "Inconclusive: too few mutants were either detected or missed.")
    elif regression and not on_base:
        _inconclusive(report, "Inconclusive: the tests could not be run on the base's source.")
    else:
        detecting = sum(subject.is_credited for subject in judged)
        parts = [f"{detecting} of {tests} can fail" if floor is None else score]
        parts += [f"{on_base} failing on the base's source"] * any(s.on_base for s in judged)
        if skipped := sum(item.kind == "test-not-run" for item in report.unjudged):
            parts.append(f"{skipped} not run")
        report.verdict, report.headline = "pass", f"Passed: {'; '.join(parts)}."


def _inconclusive(report: Report, cause: str) -> None:
    summary = report.summary
    refuse(report, HollowError("inconclusive", cause, HINTS["inconclusive"]))
    report.summary = summary
