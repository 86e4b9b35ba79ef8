"""Run the checks in the lab: clean first, then with each fault."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from hollow.change.reader import Change
from hollow.config import Check
from hollow.errors import HollowError
from hollow.gates.faultcheck import guards, output
from hollow.gates.faultcheck.declarations import Declared
from hollow.gates.faultcheck.faults import Planted
from hollow.gates.faultcheck.findings import finding
from hollow.gates.faultcheck.reading import Reading, read, unclean
from hollow.gates.request import Request
from hollow.lab.lab import Lab
from hollow.lab.observation import Observation
from hollow.lab.process import Limits
from hollow.lab.trial import MEMORY_HEADROOM, Trial
from hollow.lab.worker import Worker
from hollow.model import Finding

# Only here does the probe see all that a command does.
ONE_PYTHON_PROCESS = re.compile(r"(\w+=\S* )*(\S*/)?(python[\d.]*|pytest)( .*)?")
SHELL_SYNTAX = re.compile(r"[;&|<>`\n]|\$\(")


class Run(Struct, frozen=True, eq=False):
    check: Check
    fault: Planted | None = None
    guard: Declared | None = None


class Runs:
    def __init__(
        self,
        request: Request,
        change: Change,
        checks: Sequence[Check],
        scripts: Sequence[Declared],
        faults: Sequence[Planted],
    ) -> None:
        self._request, self._change = request, change
        self._folder = request.config.folder_of("checks")
        self._clean = {check.id: Run(check) for check in checks}
        self._guards = [
            Run(guards.as_check(guard, change.snapshot.root, self._folder), guard=guard)
            for guard in scripts
        ]
        self._faults = faults
        self._seen: dict[Run, Observation] = {}
        self._code: dict[str, list[str]] = {}  # the lines that hold each marker

    def findings(self) -> Iterator[Finding]:
        clean = [*self._clean.values(), *self._guards]
        commands = " ; ".join(run.check.command for run in clean)
        sources = [fault.source for fault in self._faults]
        settings = self._request.config.settings
        with Lab(self._change, commands, self._folder, sources, settings) as self._lab:
            self._side_by_side("clean checks", clean)
            for run in clean:
                self._rule_out_collision(run)
                yield from self._objections(run)
            for run in self._clean.values():
                if cause := unclean(run.check, self._seen[run]):
                    raise _red(run.check, cause, self._seen[run])
            yield from self._try_faults()

    def _try_faults(self) -> Iterator[Finding]:
        runs = [
            Run(self._clean[name].check, fault)
            for fault in self._faults
            for name in dict.fromkeys(fault.fault.checks)
        ]
        readings = {
            run: Reading("inconclusive", f"was not run, as the fault is a syntax error: {error}")
            for run in runs
            if run.fault and (error := run.fault.syntax_error())
        }
        runnable = [run for run in runs if run not in readings]
        self._side_by_side("faults", runnable)
        for run in runnable:
            reading = self._read(run)
            certain = reading.outcome != "inconclusive" and self._is_self_contained(run)
            if self._seen[run].overlapped and not certain:
                self._alone(run)
                reading = self._read(run)
            readings[run] = reading
        self._demand_twins(readings)
        return (self._finding(run, readings[run]) for run in runs)

    def _demand_twins(self, readings: dict[Run, Reading]) -> None:
        """What lies outside the copy may have changed since the clean run, or been spoiled."""
        causes: dict[str, str | None] = {}
        for run, reading in readings.items():
            if reading.outcome == "detected" and not self._is_self_contained(run):
                name = run.check.id
                if name not in causes:
                    causes[name] = unclean(run.check, self._alone(Run(run.check)))
                if causes[name]:
                    cause = f"fails, but afterwards it also {causes[name]} with no fault"
                    readings[run] = Reading("inconclusive", cause)

    def _rule_out_collision(self, run: Run) -> None:
        if self._seen[run].overlapped and self._is_red(run):
            self._alone(run)
            self._lab.crew.serial |= not self._is_red(run)

    def _is_red(self, run: Run) -> bool:
        return (
            any(self._objections(run)) if run.guard else bool(unclean(run.check, self._seen[run]))
        )

    def _objections(self, run: Run) -> Iterator[Finding]:
        return guards.objections(run.guard, self._seen[run]) if run.guard else iter(())

    def _is_self_contained(self, run: Run) -> bool:
        """Whether nothing but the copy can have decided this run."""
        command = run.check.command.strip()
        if SHELL_SYNTAX.search(command) or not ONE_PYTHON_PROCESS.fullmatch(command):
            return False
        return all(
            seen.commands and not any(map(seen.reached_outward, [None, *seen.tests]))
            for seen in (self._seen[run], self._clean_run(run))
        )

    def _read(self, run: Run) -> Reading:
        marker, code = run.check.failure_marker, []
        if marker and run.fault:
            if marker not in self._code:
                self._code[marker] = output.code_with(marker, self._change.repository)
            code = self._code[marker] + output.lines_with(marker, run.fault.content)
        return read(run.check, self._seen[run], self._clean_run(run), code)

    def _finding(self, run: Run, reading: Reading) -> Finding:
        assert run.fault
        name, file, seen = run.fault.fault.id, run.fault.source.path, self._seen.get(run)
        message = f"With the fault {name}, the check {run.check.id} {reading.cause}."
        if seen and reading.outcome == "inconclusive":
            message += output.tail(seen.output)
        elif seen and seen.commands and seen.passed and file.endswith(".py") and not seen.ran(file):
            message += " It was not seen to load this file: does it import an installed copy?"
        return finding(reading.outcome, name, message, file, run.fault.line)

    def _clean_run(self, run: Run) -> Observation:
        return self._seen[self._clean[run.check.id]]

    def _side_by_side(self, stage: str, runs: Sequence[Run]) -> None:
        earlier, advance = len(self._seen), self._request.advance

        def task(run: Run, worker: Worker) -> None:
            self._observe(run, worker)
            advance(stage, len(self._seen) - earlier, len(runs))

        advance(stage, 0, len(runs))
        for run in runs:
            self._lab.crew.submit(partial(task, run))
        self._lab.crew.drain()

    def _alone(self, run: Run) -> Observation:
        with self._lab.crew.alone():
            return self._observe(run, self._lab.crew.worker(0))

    def _observe(self, run: Run, worker: Worker) -> Observation:
        limits = Limits((run.check.timeout_ms or self._request.config.settings.timeout_ms) / 1000)
        if run.fault:
            memory = 2 * self._clean_run(run).exit.peak_memory + MEMORY_HEADROOM
            limits = limits._replace(memory=memory)
        edits = (run.fault.edit,) if run.fault else ()
        trial = Trial(edits=edits, command=run.check.command, limits=limits)
        self._seen[run] = seen = self._lab.crew.run(worker, trial)
        return seen


def _red(check: Check, cause: str, seen: Observation) -> HollowError:
    return HollowError(
        "red-check",
        f"With no fault applied, the check {check.id} {cause}.{output.tail(seen.output)}",
        "Make it pass without printing its marker. If it does for you, it needs something that a "
        "copy of the repository lacks, such as an untracked file.",
    )
