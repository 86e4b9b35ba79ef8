"""From the mutants' verdicts to the gate's."""

import math
from collections import Counter
from collections.abc import Iterable

from hollow.errors import HollowError, some_of
from hollow.gates.request import problem_of
from hollow.model import Report, Status, Summary


def summarised(report: Report) -> Summary:
    counts = Counter[str](result.status for result in report.mutants)
    scored = counts["killed"] + counts["survived"]
    return Summary(
        total=len(report.mutants),
        **counts,
        suppressed=len(report.suppressed),
        score=math.floor(1000 * counts["killed"] / scored) / 10 if scored else None,
    )


def falls_short(statuses: Iterable[Status], min_score: float | None) -> bool:
    """Mutants without a verdict are given the benefit of the doubt to fail, and none to pass."""
    counts = Counter(statuses)
    at_best = counts["killed"] + counts["undetermined"] + counts["pending"]
    floor = 100 if min_score is None else min_score
    return 100 * at_best < floor * (at_best + counts["survived"])


def conclude(report: Report, min_score: float | None) -> None:
    """Fill in the summary, verdict and headline of a report whose mutants have been tried."""
    report.summary = summary = summarised(report)
    scored = summary.killed + summary.survived
    unknown = summary.undetermined + summary.pending
    score = "" if min_score is None else f" (score {summary.score}%, floor {min_score:g}%)"
    tally = f"{summary.survived} of {_mutants(scored)} survived{score}."
    if falls_short((result.status for result in report.mutants), min_score):
        report.verdict, report.headline = "fail", f"Failed: {tally}"
    elif summary.pending:
        refuse(
            report,
            HollowError(
                "partial", f"{_mutants(summary.pending)} did not run.", "Run it again to the end."
            ),
        )
    elif unknown:
        refuse(report, _without_verdict(report, "undetermined", "could not be judged"))
    elif not scored and report.shard and report.shard.selected:
        report.verdict, report.headline = "pass", "Passed: this shard has no valid mutant."
    elif not scored:
        refuse(report, _without_verdict(report, "invalid", "are invalid, and there is no other"))
    elif summary.survived:
        report.verdict, report.headline = "pass", f"Passed: {tally}"
    else:
        report.verdict, report.headline = "pass", f"Passed: {_mutants(scored)} tried, all killed."


def refuse(report: Report, error: BaseException) -> None:
    report.summary = summarised(report)
    report.error = problem = problem_of(error)
    report.verdict, report.headline = "error", problem.headline


def _without_verdict(report: Report, status: str, cause: str) -> HollowError:
    found = [f"{m.file}:{m.line}: {m.detail}" for m in report.mutants if m.status == status]
    # hollow: ignore[string-change] wording
    hints = {
        "undetermined": "Make the tests pass reliably, or deselect the flaky ones.",
        "invalid": "Take checkers out of the test command, or widen --operators.",
    }
    code = "all-invalid" if status == "invalid" else status
    return HollowError(code, f"{_mutants(len(found))} {cause}:{some_of(found)}", hints[status])


def _mutants(count: int) -> str:
    return f"{count} mutant{'s' * (count != 1)}"
