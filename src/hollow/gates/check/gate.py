"""The recipe: read the change once, run each gate that applies, and merge their reports."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from msgspec.structs import replace

from hollow.change.reader import Change, read_change
from hollow.errors import HollowError
from hollow.evidence.receipts import record
from hollow.gates.check.merging import merged, out_of_time
from hollow.gates.faultcheck import gate as faultcheck
from hollow.gates.mutate.gate import mutate
from hollow.gates.mutate.guest import Guest
from hollow.gates.request import Request, error_report, stamped
from hollow.gates.trust import loosenings
from hollow.gates.verify.examination import Examination, Question
from hollow.gates.verify.labs import source_files
from hollow.gates.weakened import gate as weakened
from hollow.lab import deadline
from hollow.lab.focus import Focus
from hollow.lab.judge import Judge
from hollow.lab.process import Cancelled
from hollow.model import MutantResult, Report, Unjudged

# After these of `mutate`, `verify` could only say the same.
NO_BASELINE = frozenset({"flaky", "missing-command", "no-test-command", "red-baseline"})


def check(
    request: Request,
    *,
    time_budget_s: float | None = None,
    strict: bool = False,
    trust_base: bool = False,
) -> Report:
    """Leaves a receipt for each gate. `strict` is `weakened`'s, and `trust_base` `faultcheck`'s."""
    if time_budget_s is not None and not 0 < time_budget_s < math.inf:
        raise HollowError("usage", "The time budget must be above 0.", "Give it in seconds.")
    with deadline.time_limit(time_budget_s):
        change = read_change(request.config, outputs=request.outputs)
        reports = Gates(request, change, strict=strict, trust_base=trust_base).run()
    for report in reports:
        record(report, request.config, request.outputs)
    return stamped(merged(reports, change), change)


class Gates(Guest):
    """The test gates read while `mutate` waits for its baseline, and `verify` uses its lab."""

    def __init__(self, request: Request, change: Change, *, strict: bool, trust_base: bool) -> None:
        self._request, self._change = request, change
        self._strict, self._trust_base = strict, trust_base
        self._reports: dict[str, Report] = {}

    def run(self) -> list[Report]:
        request, change, trust_base = self._request, self._change, self._trust_base
        gates: dict[str, Callable[[], Report]] = {
            "mutate": self._mutate,
            "weakened": self._weakened,
            "verify": self._verify,
        }
        if faultcheck.applies(request.config):
            gates["faultcheck"] = partial(faultcheck.judge, request, change, trust_base=trust_base)
        for name, gate in gates.items():
            codes = {report.error.code for report in self._reports.values() if report.error}
            if not ("interrupted" in codes or (name == "verify" and codes & NO_BASELINE)):
                self._run(name, gate)
        return [self._reports[name] for name in gates if name in self._reports]

    def focus(self) -> Focus:
        has_tests = any(file.role.kind == "test" for file in self._change.files)
        return Focus(source_files=source_files(self._change) if has_tests else ())

    def while_waiting(self) -> None:
        self._run("weakened", self._weakened)
        with suppress(HollowError):  # `verify` will meet it again
            self._examination.read_ahead()

    def afterwards(self, judge: Judge, results: Sequence[MutantResult]) -> None:
        with suppress(HollowError, Cancelled):
            self._examination.borrow(judge, results)

    @cached_property
    def _examination(self) -> Examination:
        return Examination(self._request, self._change, Question(asks_base=False))

    def _run(self, name: str, gate: Callable[[], Report]) -> None:
        if name in self._reports:
            return
        try:
            report = gate()
        except Cancelled:
            report = out_of_time(name)
        except Exception as error:
            report = error_report(name, error)
        if report.summary.pending and report.verdict == "error" and deadline.is_past():
            report = out_of_time(name, report)
        self._reports[name] = report

    def _mutate(self) -> Report:
        config = self._request.config
        if not config.settings.has_tests and not self._needs_tests():
            report = Report(gate="mutate", verdict="pass", headline="Passed: nothing to mutate.")
            report.unjudged = [
                Unjudged(file=path, kind="no-test-command", reason="no test command is set")
                for path in self._sources()
            ]
            return stamped(report, self._change)
        lenient = replace(config, settings=replace(config.settings, allow_empty=True))
        return mutate(replace(self._request, config=lenient), change=self._change, guest=self)

    def _needs_tests(self) -> bool:
        """A project that declares checks and no test command is judged by its checks."""
        config = self._request.config
        by_checks = faultcheck.applies(config) and "mutate" not in config.settings.required
        return bool(self._sources()) and not by_checks

    def _sources(self) -> list[str]:
        return [file.path for file in self._change.files if file.role.kind == "source"]

    def _weakened(self) -> Report:
        report = weakened.judge(self._change, strict=self._strict)
        config = self._request.config
        if not self._trust_base or report.verdict != "pass" or faultcheck.applies(config):
            return report
        # No waiver excuses these, and `faultcheck`, which would say so, does not run.
        if found := loosenings(report.gate, config, self._change, trust_base=True):
            report.findings += found
            report.verdict, report.headline = "fail", "Failed: the settings are loosened."
        return report

    def _verify(self) -> Report:
        examination = self._examination
        # Skipped tests hold nothing up where `mutate` has judged the change.
        return examination.report(allow_empty=bool(self._sources()) or not examination.has_tests)
