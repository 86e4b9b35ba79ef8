"""`hollow check`."""

from functools import partial
from typing import Annotated

from typer import Option

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.check.gate import check as gate


@gate_command(
    **options.COMMANDS,
    **options.CHANGE,
    **options.SCOPE,
    max=options.Max,
    min_score=options.MinScore,
    **options.WORKERS,
    no_cache=options.NoCache,
)
def check(
    time_budget: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Stop after this long, with a report that never passes."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Also fail on what `weakened` raises for review.")
    ] = False,
    trust_base: options.TrustBase = False,
) -> Gate:
    """Run every gate that applies: weakened, mutate, verify and faultcheck."""
    return partial(gate, time_budget_s=time_budget, strict=strict, trust_base=trust_base)
