"""`hollow find`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.find.gate import find as gate

TOP_IN_TERMINAL = 20


@gate_command(
    base=Annotated[str | None, Option(metavar="REF", help="Look only at lines changed since REF.")],
    uncommitted=options.Uncommitted,
    min_score=options.MinScore,
    **options.SCOPE,
)
def find(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Files or folders.  [default: the current folder]"),
    ] = None,
    coverage: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="lcov, Cobertura, coverage.py or Istanbul data."),
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", min=0, help="List the N riskiest; 0 is all.  [default: 20 as text]"),
    ] = None,
    with_tested: Annotated[bool, Option("--tested", help="Also list tested edges.")] = False,
    as_json: bool = False,
    reports: list[str] | None = None,
    verbose: bool = False,
) -> Gate:
    """List risky edges that have no real test."""
    if top is None:
        top = 0 if as_json or reports or verbose else TOP_IN_TERMINAL
    return partial(
        gate, paths=paths or (), coverage=coverage or (), top=top, with_tested=with_tested
    )
