"""One run over a scope: select while the baseline runs, try the mutants, fill in the report."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from hollow.change.reader import Change
from hollow.change.roles import language_of
from hollow.errors import HollowError, some_of
from hollow.gates.mutate.diagnosis import Diagnostician
from hollow.gates.mutate.guest import Guest
from hollow.gates.mutate.labs import Labs
from hollow.gates.mutate.results import describe
from hollow.gates.mutate.scope import Scope
from hollow.gates.mutate.selection import Selection
from hollow.gates.mutate.survey import survey
from hollow.gates.mutate.trials import Trials
from hollow.gates.mutate.verdict import conclude, refuse, summarised
from hollow.gates.request import Request, timed
from hollow.lab.dependencies import inputs_of
from hollow.lab.inputs import Inputs
from hollow.lab.judge import Judge
from hollow.lab.proof import Unproven
from hollow.lab.reach import Hints
from hollow.lab.reading import Outcome
from hollow.model import Finding, Mutant, MutantResult, Report, Unjudged

MAX_COVERED_BY = 200
UNCOMPILABLE = Outcome("invalid", "syntax", detail="It does not compile.")


class Run:
    def __init__(
        self, report: Report, request: Request, change: Change, scope: Scope, only: Sequence[str]
    ) -> None:
        self._report = report
        self._request = request
        self._settings = request.config.settings
        self._change = change
        self._scope = scope
        self._only = only
        self._sources = {source.path: source for source in scope.sources}
        self._judges: dict[str, Judge] = {}  # by file
        self._diagnosticians: dict[Judge, Diagnostician] = {}
        self._unjudged = report.unjudged

    def list_mutants(self) -> None:
        selection, trials = self._select(set())
        self._fill(selection, trials)
        self._report.summary = summarised(self._report)
        self._report.headline = f"Listed {len(trials.outcomes)} mutants; none was run."

    def judge(self, hints: Callable[[], Hints], guest: Guest | None = None) -> Inputs | None:
        """Returns what the answer depended on, if it may be reused."""
        with suppress(Unproven):
            return self._judge(hints, guest or Guest(), careful=False)
        return self._judge(hints, guest or Guest(), careful=True)

    def _judge(self, hints: Callable[[], Hints], guest: Guest, *, careful: bool) -> Inputs | None:
        report = self._report
        with Labs(self._change, self._request.config, self._scope.sources, guest) as labs:
            with timed(report, "copying"):
                self._request.advance("baseline", 0, 0)
                if not report.shard:  # which may turn out to have no mutant
                    labs.start_first_baseline()
            with timed(report, "choosing mutants beside the baseline"):
                selection, trials = self._select(labs.untested)
            if not trials.outcomes:
                self._nothing_to_break(selection, trials)
                return None
            with timed(report, "waiting for the baseline"):
                files = {statement.first.file for statement in selection.statements}
                labs.appoint(files, list(trials.outcomes), hints(), careful=careful)
            if files & labs.untested:  # their share of the cap goes to the others
                selection, trials = self._select(labs.untested)
            self._judges = labs.judges
            try:
                with timed(report, "trying mutants"):
                    trials.run(
                        labs.judges, lambda m: self._diagnostician(m).examine(m, trials.may_survive)
                    )
            except KeyboardInterrupt as interrupt:
                self._fill(selection, trials)
                refuse(report, interrupt)
                return None
            first, *others = dict.fromkeys(labs.judges.values())
            report.timings |= self._parts_of_trying([first, *others])
            self._fill(selection, trials)
            conclude(report, self._settings.min_score)
            for judge in (first, *others):
                guest.afterwards(judge, report.mutants)
            return None if others else inputs_of(first, self._change.snapshot)

    def _parts_of_trying(self, judges: Sequence[Judge]) -> dict[str, float]:
        parts = Counter({"witnesses": sum(d.added_s for d in self._diagnosticians.values())})
        for judge in judges:
            parts.update(judge.rig.crew.spending.seconds)
        return {kind: round(seconds, 3) for kind, seconds in parts.most_common() if seconds}

    def _diagnostician(self, mutant: Mutant) -> Diagnostician:
        judge = self._judges[mutant.file]
        if judge not in self._diagnosticians:
            self._diagnosticians[judge] = Diagnostician(
                judge, self._sources, thorough=bool(self._only)
            )
        return self._diagnosticians[judge]

    def _select(self, untested: set[str]) -> tuple[Selection, Trials]:
        settings, only = self._settings, self._only
        found = survey(self._scope.sources, settings, only)
        skipped = {file[0].first.file for file in found.files if file} & untested
        self._report.suppressed = found.suppressed
        self._report.unjudged = [*self._unjudged, *found.unjudged, *map(_untested, sorted(skipped))]
        files = [file for file in found.files if file and file[0].first.file not in skipped]
        if skipped and (not files or only or skipped & self._scope.named_targets):
            raise HollowError(
                "no-test-command",
                f"No test command runs these files:{some_of(sorted(skipped))}",
                f'Give one, as in --test-cmd-for "{language_of(min(skipped))}=COMMAND".',
            )
        selection = Selection(files, 0 if only else settings.max)
        second_chances = settings.max is None and not only
        advance, shard = self._request.advance, self._report.shard
        trials = Trials(selection, settings, advance, second_chances=second_chances, shard=shard)
        if shard:
            shard.selected = [mutant.id for mutant in selection.picks]
        if unknown := sorted(set(only) - {mutant.id for mutant in selection.picks}):
            raise HollowError(
                "unknown-mutant",
                f"This change has no such mutant:{some_of(unknown)}",
                "Give the whole id. If its code has changed since, `--list --max 0` shows the new.",
            )
        bare = self._scope.named_targets - {mutant.file for mutant in selection.picks}
        if bare and not only:
            raise HollowError(
                "empty-target",
                f"These targets got no mutant:{some_of(sorted(bare))}",
                "Raise --max or widen --operators, or name a file with code to break.",
            )
        return selection, trials

    def _nothing_to_break(self, selection: Selection, trials: Trials) -> None:
        report = self._report
        self._fill(selection, trials)
        report.summary = summarised(report)
        report.headline = "Passed: the source changed, but there is nothing in it to break."
        if report.mutants or selection.picks:
            conclude(report, None)
        elif any(item.kind == "operators" for item in report.unjudged):
            cause = "None of the chosen operators applies to the change."
            refuse(report, HollowError("nothing-to-mutate", cause, "Widen --operators."))

    def _fill(self, selection: Selection, trials: Trials) -> None:
        report, outcomes = self._report, dict(trials.outcomes)
        judged = {selection.statement_of(m) for m in outcomes if outcomes[m].status != "invalid"}
        for statement in sorted(selection.statements, key=lambda s: (s.first.file, s.first.line)):
            first, tried = statement.first, statement.picked or statement.uncompilable
            if tried and statement not in trials.statements:
                continue  # another shard's
            outcomes |= dict.fromkeys(statement.uncompilable, UNCOMPILABLE)
            if not (statement in judged or self._only or statement.is_equivalent):
                kind, reason = (
                    ("invalid", "every mutant is invalid")
                    if tried
                    else ("over-cap", "beyond --max")
                )
                report.unjudged.append(
                    Unjudged(file=first.file, line=first.line, kind=kind, reason=reason)
                )
            elif trials.only_exceptions(statement):
                report.findings.append(_only_exceptions(first))
        report.unjudged.sort(key=lambda item: item.kind == "invalid")  # where `merge` puts them
        runners = sorted({judge.rig.runner for judge in self._judges.values()})
        report.runner = ", ".join(runners) or None
        ordered = sorted(outcomes, key=lambda m: (m.file, m.edit.start, m.id))
        report.mutants = [self._result(mutant, outcomes[mutant]) for mutant in ordered]

    def _result(self, mutant: Mutant, outcome: Outcome) -> MutantResult:
        result = describe(mutant, self._sources[mutant.file])
        result.status, result.reason = outcome.status, outcome.reason
        result.killed_by, result.detail = outcome.killed_by, outcome.detail
        result.timed_out = outcome.reason == "timeout"
        if judge := self._judges.get(mutant.file):
            result.covered_by = judge.coverage.of(mutant).tests[:MAX_COVERED_BY]
            if outcome.status == "survived":
                reason, result.witness = self._diagnostician(mutant).of(mutant)
                result.reason = outcome.reason or reason
        return result


def _untested(file: str) -> Unjudged:
    reason = f"no test command runs this {language_of(file)} code; give one with --test-cmd-for"
    return Unjudged(file=file, kind="no-test-command", reason=reason)


def _only_exceptions(mutant: Mutant) -> Finding:
    return Finding(
        gate="mutate",
        kind="only-exceptions",
        level="info",
        file=mutant.file,
        line=mutant.line,
        message="It runs, but its mutants died only by exceptions: no assertion caught one.",
    )
