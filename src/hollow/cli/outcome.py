"""Turn a gate's report, or its failure to make one, into output and an exit code."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import typer

from hollow import api
from hollow.errors import HollowError
from hollow.gates.request import Request, error_report
from hollow.model import EXIT_CODES, Report
from hollow.report.output import check_together, deliver, destination
from hollow.report.progress import progress


def run_gate(
    gate: Callable[[Request], Report],
    flags: dict[str, Any],
    *,
    as_json: bool,
    reports: list[str] | None,
    verbose: bool,
) -> NoReturn:
    """`flags` are the command line's settings."""
    destinations = [destination(spec) for spec in reports or ()]
    check_together(destinations, as_json=as_json)
    outputs = tuple(place.path.resolve() for place in destinations if place.path)
    try:
        with progress() as advance:
            options = flags | {"progress": advance}
            report = api.run(_command_name(), gate, Path.cwd(), options, outputs)
    except (Exception, KeyboardInterrupt) as error:
        # Delivered like any other, so that no report of an earlier run is left standing.
        report = error_report(_command_name(), error)
    deliver(report, as_json=as_json, destinations=destinations, verbose=verbose)
    raise typer.Exit(EXIT_CODES[report.verdict])


def report_failure(error: BaseException) -> int:
    """For a failure outside a gate, when the options may not even have been parsed."""
    if isinstance(error, typer.TyperException):
        cause = getattr(error, "format_message", error.__str__)()
        error = HollowError("usage", cause.replace(": Value error, ", ": "), _usage_hint(error))
    report = error_report(_command_name(), error)
    try:
        deliver(report, as_json="--json" in sys.argv, destinations=(), verbose=False)
    except HollowError as unwritable:  # stdout, which from now on leads nowhere
        return report_failure(unwritable)
    return EXIT_CODES["error"]


def _usage_hint(error: typer.TyperException) -> str:
    context = getattr(error, "ctx", None)
    command = context.command_path if context else "hollow"
    hints = [f"See `{command} --help`."]
    if str(error).startswith(("No such option", "Got unexpected extra")):
        if "--test-cmd" in sys.argv:
            hints.append('Quote a command of several words: --test-cmd "python -m pytest".')
        if command == "hollow mutate" and str(error).startswith("Got"):
            hints.append("To break a whole file, name it with --target FILE.")
    return " ".join(hints)


def _command_name() -> str:
    return next((word for word in sys.argv[1:] if not word.startswith("-")), "")
